package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.router.RouterLink;
import dev.sluice.data.Conflicts;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.ui.form.ValueFields;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.ui.runs.RunsView;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.ValueType;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Shows one object, and adds, changes or deletes it as far as the caller may. */
final class ObjectDialog {
    private ObjectDialog() {}

    /** @param object empty for a new one */
    static void open(Supplier<DirectObjects> objects, ReferenceLabels labels, JsonNode object, Runnable changed) {
        DataClass dataClass = objects.get().dataClass();
        String id = object.path("id").stringValue("");
        Stream<Property> fileName = dataClass.isFile() ? Stream.of(ObjectClass.FILE_NAME) : Stream.empty();
        var fields = new ValueFields(
                Stream.concat(fileName, dataClass.definition().properties().stream())
                        .toList(),
                object,
                Property::required,
                labels.references());
        var modal = new Modal(id.isEmpty() ? "New " + dataClass.name() : dataClass.name(), fields);
        ObjectNode read = object.asObject().deepCopy();

        if (!id.isEmpty()) {
            RouterLink runs = RunsView.link("Runs that changed it", "object", UUID.fromString(id));
            modal.body().add(Components.value("Id", "", id), runs);
            DirectObjects mine = objects.get();
            if (mine.may(Grant.Operation.DELETE, id))
                modal.getFooter()
                        .add(button(
                                "Delete",
                                "trash",
                                () -> Modal.confirm(
                                        "Delete this %s?".formatted(dataClass.name()),
                                        "This can't be undone.",
                                        "Delete",
                                        () -> {
                                            unlessChanged(
                                                    read,
                                                    () -> objects.get()
                                                            .delete(
                                                                    id,
                                                                    read.deepCopy()
                                                                            .retain(Named.names(dataClass
                                                                                    .definition()
                                                                                    .properties()))));
                                            changed.run();
                                            modal.close();
                                        })));
            if (dataClass.isFile())
                modal.getFooter()
                        .add(Components.download(
                                "Download",
                                object.path("name").stringValue(),
                                out -> mine.content(id).content().sendTo(out)));
            modal.getFooter().add(div("grow"));
            if (!mine.may(Grant.Operation.UPDATE, id)) {
                fields.setReadOnly();
                modal.closable().open();
                return;
            }
        }
        modal.withAction("Save", () -> {
                    ObjectNode values = fields.values();
                    // Only what was changed here, so that someone else's change to the rest stays.
                    object.forEachEntry((name, value) -> {
                        if (Json.same(value, values.path(name))) values.remove(name);
                    });
                    if (!id.isEmpty())
                        unlessChanged(
                                read,
                                () -> objects.get()
                                        .update(id, values, read.deepCopy().retain(values.propertyNames())));
                    else objects.get().create(values, ValueType.Spelling.TEXT_TOO);
                    changed.run();
                })
                .open();
    }

    /** The dialog stays open with what was typed. Once the person has been told the present values, they may go ahead. */
    private static void unlessChanged(ObjectNode read, Supplier<Object> write) {
        try {
            var _ = write.get();
        } catch (Failure failure) {
            JsonNode present = Conflicts.in(failure).stream()
                    .findFirst()
                    .orElseThrow(() -> failure)
                    .current();
            read.setAll(present.asObject());
            throw Failure.conflict(
                    "Nothing was changed, as someone else has changed this object meanwhile: %s. Press the button again to go ahead anyway."
                            .formatted(present.propertyStream()
                                    .map(now -> "%s is now %s".formatted(now.getKey(), Json.quoted(now.getValue())))
                                    .collect(joining(", "))));
        }
    }
}
