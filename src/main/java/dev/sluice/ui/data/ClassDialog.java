package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;

import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.publish.Publisher;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.CatalogSnapshot;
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
import java.util.function.Predicate;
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
        if (dataClass == null)
            editor(services, null, Json.object(), proposed, changed).open();
        else
            Modal.edit(
                    () -> stored(services.catalog().snapshot(), dataClass.name()),
                    was -> editor(services, dataClass, was, proposed, changed));
    }

    private static Optional<JsonNode> stored(CatalogSnapshot catalog, String name) {
        return catalog.unreadable(BundlePart.CLASS, name)
                .map(Unreadable::document)
                .filter(JsonNode::isObject)
                .or(() -> catalog.schema().find(name).map(found -> ShapeWriter.write(found.definition())));
    }

    private static Modal editor(
            DataView.Services services,
            @Nullable DataClass dataClass,
            JsonNode was,
            List<JsonNode> proposed,
            Consumer<String> changed) {
        ObjectNode definition = was.deepCopy().asObject();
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
        return modal.withAction("Save", () -> {
            String name = definition.path("name").stringValue("");
            Predicate<CatalogSnapshot> isAsRead = now -> {
                if (dataClass != null) return stored(now, dataClass.name()).equals(Optional.of(was));
                if (now.schema().find(name).isEmpty()) return true;
                throw Failure.conflict("There is already a class called %s.".formatted(name));
            };
            var places = new Places(Bundle.class, dialog.document());
            try {
                Modal.warn(
                        "Saved. Look at these flows",
                        services
                                .publisher()
                                .apply(
                                        services.caller(),
                                        dialog.document(),
                                        Publisher.Options.publishing(
                                                modal.hasAccepted(Problem.Code.NEEDS_DROP),
                                                modal.hasAccepted(Problem.Code.NEEDS_FORCE)),
                                        isAsRead)
                                .warnings()
                                .stream()
                                .map(warning -> new Problem("", places.message(warning)))
                                .toList());
            } catch (Failure refused) {

                dialog.show(refused.problems());
                dialog.form.refresh();
                throw places.inWords(refused);
            }
            changed.accept(name);
        });
    }

    @Override
    public Optional<ObjectClass> subjectAt(String place) {
        return Optional.of(new ShapeReader().read(ObjectClass.class, document().at(PLACE)));
    }
}
