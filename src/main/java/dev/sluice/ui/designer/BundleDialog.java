package dev.sluice.ui.designer;

import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.chip;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.span;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.checkbox.Checkbox;
import com.vaadin.flow.component.html.Anchor;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.spring.annotation.SpringComponent;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.publish.ApplyResult;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.CurrentUser;
import dev.sluice.ui.kit.FilePicker;
import dev.sluice.ui.kit.Icon;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.memory.Spool;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** Imports a bundle: it says what the file would add and replace, and then applies all of it or none. */
@SpringComponent
record BundleDialog(CurrentUser currentUser, Drafts drafts, Catalog catalog, Publisher publisher) {

    private static final Map<String, String> ICONS = Map.of("flows", "workflow", "classes", "table-2", "models", "cpu");

    void open(Runnable imported) {
        var picker = new FilePicker(Bundle.MAX_MB);
        Div contents = div("stack");
        var publish = new Checkbox("Publish its flows at once", false);
        var drop = new Checkbox("Drop the stored values that don't fit, and the tests that it doesn't list");
        drop.setVisible(false);
        var force = new Checkbox("Publish anyway");
        force.setVisible(false);
        var keepLive = new Checkbox("Keep the live models and classes, and import the rest");
        keepLive.setVisible(false);
        publish.setHelperText("Unticked, its flows become drafts, and nothing that is live changes.");
        var modal = new Modal(
                "Import a bundle",
                caption("A JSON file of flows, classes and models, such as one that Export gave."),
                picker,
                contents,
                publish,
                drop,
                force,
                keepLive);
        Supplier<JsonNode> bundle = () -> picker.read((_, content) -> Json.parse(Spool.of(content)));
        picker.onPicked(() -> {
            contents.removeAll();
            Map<String, Collection<String>> taken = Map.of(
                    "flows", Named.names(drafts.list(currentUser.get())),
                    "classes", Named.names(catalog.snapshot().schema().classes()),
                    "models", catalog.snapshot().models().keySet());
            modal.attempt(() -> contents.add(contents(
                    bundle.get(),
                    (list, name) -> requireNonNull(taken.get(list)).contains(name)
                            ? chip("warning", "replace", "Is here already")
                            : caption("New"))));
        });
        modal.withAction("Import", () -> {
                    try {
                        ApplyResult applied = publisher.apply(
                                currentUser.get(),
                                bundle.get(),
                                new Publisher.Options(
                                        publish.getValue(),
                                        drop.getValue(),
                                        force.getValue(),
                                        keepLive.getValue() && !publish.getValue()));
                        imported.run();
                        report(applied);
                    } catch (Failure refused) {
                        keepLive.setVisible(keepLive.getValue() || refused.has(Problem.Code.NEEDS_KEEP_LIVE));
                        drop.setVisible(drop.getValue() || refused.has(Problem.Code.NEEDS_DROP));
                        force.setVisible(force.getValue() || refused.has(Problem.Code.NEEDS_FORCE));
                        // There is no form to point at, so each problem says its place.
                        throw new Failure(refused.code(), refused.getMessage());
                    }
                })
                .open();
    }

    private static void report(ApplyResult applied) {
        Div changes = div("list");
        applied.changes().stream()
                .limit(100)
                .forEach(change -> changes.add(div(
                        "entry",
                        new Icon(requireNonNull(ICONS.get(change.kind().list()))),
                        span("clip grow", change.name()),
                        caption(
                                switch (change.op()) {
                                    case CREATE -> change.kind() == BundlePart.FLOW ? "Published" : "Added";
                                    case UPDATE -> change.kind() == BundlePart.FLOW ? "Published" : "Changed";
                                    case DRAFT -> "Saved as a draft";
                                }))));
        var modal = new Modal(
                "Imported", applied.changes().isEmpty() ? caption("No model, class or flow was changed.") : changes);
        applied.warnings().stream()
                .limit(20)
                .forEach(warning -> modal.body()
                        .add(Components.notice("warning", "triangle-exclamation-point", warning.toString())));
        modal.closable().open();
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
        return Components.download(
                label, name + ".json", out -> out.write((Json.pretty(bundle.get()) + "\n").getBytes(UTF_8)));
    }
}
