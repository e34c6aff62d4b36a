package dev.sluice.ui.form;

import com.vaadin.flow.component.AbstractSinglePropertyField;
import com.vaadin.flow.component.Tag;
import dev.sluice.script.Template;
import dev.sluice.ui.kit.Assets;
import dev.sluice.ui.kit.Background;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Text with {@code {{ bindings }}} in it, or code. frontend/src/binding/editor.ts is the other end. */
@Tag("sluice-binding")
final class BindingField extends AbstractSinglePropertyField<BindingField, String> {
    /** As the browser finds them, which is close enough for marking one. */
    private static final Pattern PILL = Pattern.compile("\\{\\{\\s*+(.{1,2000}?)\\s*}}(?!})");

    enum Mode {
        LINE,
        LINES,
        CODE
    }

    private final Spot spot;
    private final Mode mode;
    private @Nullable Background sampling;

    BindingField(Spot spot, Mode mode, String placeholder) {
        super("value", "", false);
        this.spot = spot;
        this.mode = mode;
        getElement()
                .setAttribute("label", spot.label())
                .setAttribute("mode", mode.name().toLowerCase(Locale.ROOT))
                .setAttribute("placeholder", placeholder)
                .setPropertyList("names", Completions.of(spot.names(), Map.of()));
        getElement().addEventListener("focusin", _ -> showLastRun());
        addAttachListener(attach -> Assets.loadDesigner(attach.getUI()));
        spot.form().onRefresh(this::markBroken);
    }

    private void markBroken() {
        Map<String, String> broken = new HashMap<>();
        if (mode != Mode.CODE && spot.edited().hasProblemAt(spot.place())) {
            List<String> names = spot.names();
            PILL.matcher(getValue()).results().limit(100).forEach(pill -> {
                var problems = new Problems();
                Template.check(Json.of(pill.group()), "", names, problems);
                problems.list().forEach(problem -> broken.put(pill.group(1), problem.message()));
            });
        }
        getElement().setPropertyMap("broken", broken);
    }

    /** Off the session's lock, as it reads a run's journal and may run JavaScript. */
    void showLastRun() {
        if (sampling != null) sampling.stop();
        Supplier<Optional<Sample>> load = spot.edited().sampleAt(spot.place());
        List<String> names = spot.names();
        JsonNode template = spot.value();
        boolean previewed =
                mode != Mode.CODE && getValue().contains("{{") && !spot.edited().hasProblemAt(spot.place());
        sampling = Background.start(
                this,
                background -> load.get().ifPresent(sample -> {
                    List<Completions.Completion> completions = Completions.of(names, sample.values());
                    String preview = previewed && sample.covers(template, names) ? sample.preview(template) : "";
                    background.show(
                            () -> getElement().setProperty("preview", preview).setPropertyList("names", completions));
                }));
    }
}
