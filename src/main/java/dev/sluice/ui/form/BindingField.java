package dev.sluice.ui.form;

import com.vaadin.flow.component.AbstractSinglePropertyField;
import com.vaadin.flow.component.Tag;
import dev.sluice.script.Template;
import dev.sluice.ui.kit.Assets;
import dev.sluice.ui.kit.BackgroundTask;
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

    private final FieldContext context;
    private final Mode mode;
    private @Nullable BackgroundTask sampling;

    BindingField(FieldContext context, Mode mode, String placeholder) {
        super("value", "", false);
        this.context = context;
        this.mode = mode;
        getElement()
                .setAttribute("label", context.label())
                .setAttribute("mode", mode.name().toLowerCase(Locale.ROOT))
                .setAttribute("placeholder", placeholder)
                .setPropertyList("names", Completions.of(context.names(), Map.of()));
        getElement().addEventListener("focusin", _ -> showLastRun());
        addAttachListener(attach -> Assets.loadDesigner(attach.getUI()));
        context.form().onRefresh(this::markBroken);
    }

    private void markBroken() {
        Map<String, String> broken = new HashMap<>();
        if (mode != Mode.CODE && context.edited().hasProblemAt(context.place())) {
            List<String> names = context.names();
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
        Supplier<Optional<LastRunValues>> load = context.edited().lastRunValuesAt(context.place());
        List<String> names = context.names();
        JsonNode template = context.value();
        boolean previewed = mode != Mode.CODE
                && getValue().contains("{{")
                && !context.edited().hasProblemAt(context.place());
        sampling = BackgroundTask.start(
                this,
                background -> load.get().ifPresent(sample -> {
                    List<Completions.Completion> completions = Completions.of(names, sample.values());
                    String preview = previewed && sample.covers(template, names) ? sample.preview(template) : "";
                    background.show(
                            () -> getElement().setProperty("preview", preview).setPropertyList("names", completions));
                }));
    }
}
