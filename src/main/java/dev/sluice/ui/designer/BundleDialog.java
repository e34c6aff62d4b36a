package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Kit.caption;
import static dev.sluice.ui.kit.Kit.chip;
import static dev.sluice.ui.kit.Kit.div;
import static dev.sluice.ui.kit.Kit.span;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Anchor;
import com.vaadin.flow.component.html.Div;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.Publisher;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.FilePicker;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Kit;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** Imports a bundle: it says what the file would add and replace, and then applies all of it or none. */
final class BundleDialog {

    private static final Map<String, String> ICONS = Map.of("flows", "workflow", "classes", "table-2", "models", "cpu");

    private BundleDialog() {}

    static void open(Backend backend, Runnable imported) {
        var picker = new FilePicker(Bundle.MAX_MB);
        Div contents = div("stack");
        var publish = new Checkbox("Publish its flows at once", false);
        var drop = new Checkbox("Drop the stored values that don't fit");
        drop.setVisible(false);
        var force = new Checkbox("Publish anyway");
        force.setVisible(false);
        var modal = new Modal(
                "Import a bundle",
                caption("A JSON file of flows, classes and models, such as one that Export gave."),
                picker,
                contents,
                publish,
                drop,
                force);
        Supplier<JsonNode> bundle = () -> picker.read((_, content) -> Json.parse(content.readAllBytes()));
        picker.onPicked(() -> {
            contents.removeAll();
            Map<String, Collection<String>> taken = Map.of(
                    "flows", Named.names(backend.drafts().list(backend.caller())),
                    "classes", Named.names(backend.library().schema().classes()),
                    "models", backend.library().models().keySet());
            modal.attempt(() -> contents.add(contents(
                    bundle.get(),
                    (list, name) -> requireNonNull(taken.get(list)).contains(name)
                            ? chip("warning", "replace", "Replaces the one here")
                            : caption("New"))));
        });
        modal.offering("Import", () -> {
                    try {
                        List<Problem> warnings = backend.publisher()
                                .apply(
                                        backend.caller(),
                                        bundle.get(),
                                        new Publisher.Options(publish.getValue(), drop.getValue(), force.getValue()))
                                .warnings();
                        imported.run();
                        Kit.tell("Imported");
                        Modal.warn("Imported, with warnings", warnings);
                    } catch (Failure refused) {
                        drop.setVisible(drop.getValue() || Publisher.needsDrop(refused));
                        force.setVisible(force.getValue() || Publisher.needsForce(refused));
                        // There is no form to point at, so each problem says its place.
                        throw new Failure(refused.code(), refused.getMessage());
                    }
                })
                .open();
    }

    /** @param remark is given the key of a bundle's list, and a name in that list */
    static Div contents(JsonNode bundle, BiFunction<String, String, Component> remark) {
        Div entries = div("list");
        for (String list : List.of("flows", "classes", "models")) {
            bundle.path(list)
                    .valueStream()
                    .limit(100)
                    .map(part -> part.path("name").stringValue(""))
                    .forEach(name -> entries.add(div(
                            "entry",
                            new Icon(requireNonNull(ICONS.get(list))),
                            span("clip grow", name),
                            remark.apply(list, name))));
        }
        return entries;
    }

    static Anchor download(String label, String name, Supplier<JsonNode> bundle) {
        return Kit.download(
                label, name + ".json", out -> out.write((Json.pretty(bundle.get()) + "\n").getBytes(UTF_8)));
    }
}
