package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;

import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.ui.form.Form;
import dev.sluice.ui.form.UnsavedDocument;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.Problem;
import dev.sluice.value.Unreadable;
import dev.sluice.value.shape.Places;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Adds or changes a class. Saving applies it like any bundle, so stored values are dropped only after a confirmation. */
final class ClassDialog extends UnsavedDocument {
    private static final String PLACE = "/classes/0";

    private final Form form = new Form(
            this,
            made -> made.sections(
                    ObjectClass.class,
                    PLACE,
                    setting -> !Set.of("editors", "viewers").contains(setting.key())));

    private ClassDialog(DataView.Services services, JsonNode definition) {
        super(Bundle.of("classes", definition), services.catalog().snapshot().schema(), () -> {});
    }

    /** @param dataClass null for a new class */
    static void open(DataView.Services services, @Nullable DataClass dataClass, Consumer<String> changed) {
        open(services, dataClass, List.of(), changed);
    }

    /** @param proposed further properties, which are saved only with the rest */
    static void open(
            DataView.Services services,
            @Nullable DataClass dataClass,
            List<JsonNode> proposed,
            Consumer<String> changed) {
        ObjectNode definition = dataClass == null
                ? Json.object()
                : services.catalog()
                        .snapshot()
                        .unreadable(BundlePart.CLASS, dataClass.name())
                        .map(Unreadable::document)
                        .filter(JsonNode::isObject)
                        .map(JsonNode::deepCopy)
                        .orElseGet(() -> ShapeWriter.write(dataClass.definition()))
                        .asObject();
        // With renamedFrom on the class and its properties, typing another name is a rename that keeps the values.
        if (dataClass != null) definition.put("renamedFrom", dataClass.name());
        definition
                .path("properties")
                .valueStream()
                .filter(JsonNode::isObject)
                .forEach(property -> property.asObject().set("renamedFrom", property.get("name")));
        proposed.forEach(property -> JsonEdits.append(definition, "/properties", property));
        var dialog = new ClassDialog(services, definition);
        dialog.form.rebuild();
        Modal modal = new Modal(dataClass == null ? "New class" : "Edit " + dataClass.name(), dialog.form).wide();
        modal.offering(Problem.Code.NEEDS_DROP, "Delete those values and save")
                .offering(Problem.Code.NEEDS_FORCE, "Save anyway");
        if (dataClass != null) {
            modal.getFooter()
                    .add(
                            button(
                                    "Delete",
                                    "trash",
                                    () -> Modal.confirm(
                                            "Delete %s?".formatted(dataClass.name()),
                                            "The class and all of its objects go for good.",
                                            "Delete",
                                            () -> {
                                                services.publisher()
                                                        .deleteClass(services.caller(), dataClass.name(), true);
                                                modal.close();
                                                changed.accept("");
                                            })),
                            div("grow"));
        }
        modal.withAction("Save", () -> {
                    String name = definition.path("name").stringValue("");
                    if (dataClass == null
                            && services.catalog().snapshot().schema().find(name).isPresent())
                        throw Failure.conflict("There is already a class called %s.".formatted(name));
                    try {
                        Modal.warn(
                                "Saved. Look at these flows",
                                services.publisher()
                                        .apply(
                                                services.caller(),
                                                dialog.document(),
                                                Publisher.Options.publishing(
                                                        modal.hasAccepted(Problem.Code.NEEDS_DROP),
                                                        modal.hasAccepted(Problem.Code.NEEDS_FORCE)))
                                        .warnings());
                    } catch (Failure refused) {

                        dialog.show(refused.problems());
                        dialog.form.refresh();
                        throw new Places(Bundle.class, dialog.document()).inWords(refused);
                    }
                    changed.accept(name);
                })
                .open();
    }

    @Override
    public Optional<ObjectClass> subjectAt(String place) {
        return Optional.of(new ShapeReader().read(ObjectClass.class, document().at(PLACE)));
    }
}
