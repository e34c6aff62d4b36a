package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Paragraph;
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
import dev.sluice.value.Problem;
import dev.sluice.value.ValueType;
import java.util.UUID;
import java.util.function.Function;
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
        var read = new Seen(object.asObject(), object.asObject().deepCopy());
        if (!id.isEmpty()) {
            RouterLink runs = RunsView.link("Runs that changed it", "object", UUID.fromString(id));
            Div links = div("row wrap", runs, div("grow"));
            modal.body().add(Components.value("Id", "", id), links);
            DirectObjects mine = objects.get();
            if (mine.may(Grant.Operation.DELETE, id))
                modal.getFooter()
                        .add(button(
                                "Delete",
                                "trash",
                                () -> confirmDelete(objects, object.asObject(), () -> {
                                    changed.run();
                                    modal.close();
                                })));
            if (dataClass.isFile())
                links.add(Components.download(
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
        modal.offering(Problem.Code.NEEDS_FORCE, "Save over their change")
                .withAction("Save", () -> {
                    ObjectNode values = fields.values();
                    // Only what was changed here, so that someone else's change to the rest stays.
                    object.forEachEntry((name, value) -> {
                        if (Json.same(value, values.path(name))) values.remove(name);
                    });
                    if (!id.isEmpty())
                        unlessChanged(
                                modal,
                                read,
                                seen -> objects.get().update(id, values, seen.retain(values.propertyNames())));
                    else objects.get().create(values, ValueType.Spelling.TEXT_TOO);
                    changed.run();
                })
                .open();
    }

    private static void confirmDelete(Supplier<DirectObjects> objects, ObjectNode object, Runnable deleted) {
        DataClass dataClass = objects.get().dataClass();
        var read = new Seen(object, object.deepCopy());
        var modal = new Modal("Delete this %s?".formatted(dataClass.name()), new Paragraph("This can't be undone."));
        modal.offering(Problem.Code.NEEDS_FORCE, "Delete it anyway")
                .withAction("Delete", () -> {
                    unlessChanged(
                            modal,
                            read,
                            seen -> objects.get()
                                    .delete(
                                            object.path("id").stringValue(),
                                            seen.retain(Named.names(
                                                    dataClass.definition().properties()))));
                    deleted.run();
                })
                .open();
    }

    /** @param told the object with the changes that a refusal has named */
    private record Seen(ObjectNode opened, ObjectNode told) {}

    /** The person may overrule the changes that they have been told of, and no later ones. */
    private static void unlessChanged(Modal modal, Seen read, Function<ObjectNode, Object> write) {
        try {
            var _ = write.apply((modal.hasAccepted(Problem.Code.NEEDS_FORCE) ? read.told() : read.opened()).deepCopy());
        } catch (Failure failure) {
            JsonNode present = Conflicts.in(failure).stream()
                    .findFirst()
                    .orElseThrow(() -> failure)
                    .current();
            read.told().setAll(present.asObject());
            throw Failure.unlessForced("Nothing was changed, as someone else has changed this object meanwhile: %s."
                    .formatted(present.propertyStream()
                            .map(now -> "%s is now %s".formatted(now.getKey(), Json.quoted(now.getValue())))
                            .collect(joining(", "))));
        }
    }
}
