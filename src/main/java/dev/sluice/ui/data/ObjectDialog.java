package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.div;
import static java.util.stream.Collectors.joining;

import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Paragraph;
import dev.sluice.data.Conflicts;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.ObjectKey;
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
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Shows one object, and adds, changes or deletes it as far as the caller may. */
record ObjectDialog(ClassAccess access, Supplier<DirectObjects> objects, ReferenceLabels labels, Runnable changed) {
    /** @param told the object with the changes that a refusal has named */
    private record Seen(ObjectNode opened, ObjectNode told) {}

    void openNew() {
        DataClass dataClass = access.dataClass();
        ValueFields fields = fields(
                access.listedFor(Grant.Operation.CREATE).stream().filter(property -> !property.readOnly()),
                Json.object());
        var modal = new Modal("New " + dataClass.name(), fields);
        modal.withAction("Save", () -> {
                    DirectObjects mine = objects.get();
                    ObjectNode values = fields.values();
                    ObjectWork.finish(
                            dataClass,
                            modal,
                            "Saving",
                            () -> mine.create(values, ValueType.Spelling.TEXT_TOO),
                            _ -> changed.run());
                })
                .open();
    }

    /** @param work finds out what the caller may do with this very object */
    void open(JsonNode object, ObjectWork work) {
        DirectObjects mine = objects.get();
        work.run(
                () -> Stream.of(Grant.Operation.UPDATE, Grant.Operation.DELETE)
                        .filter(operation -> access.may(operation) && mine.may(operation, ObjectClass.idOf(object)))
                        .toList(),
                allowed -> show(object.asObject(), allowed));
    }

    private ValueFields fields(Stream<Property> properties, JsonNode object) {
        Stream<Property> fileName = access.dataClass().isFile() ? Stream.of(ObjectClass.FILE_NAME) : Stream.empty();
        return new ValueFields(
                Stream.concat(fileName, properties).toList(), object, Property::required, labels.references());
    }

    private void show(ObjectNode object, List<Grant.Operation> allowed) {
        DataClass dataClass = access.dataClass();
        String id = ObjectClass.idOf(object);
        List<Property> shown = access.listedFor(Grant.Operation.READ).stream()
                .filter(property -> object.has(property.name()))
                .toList();
        ValueFields fields = fields(shown.stream(), object);
        var modal = new Modal(dataClass.name(), fields);
        if (access.hasKey()) modal.body().add(Components.value("Id", "", id), links(object));
        if (allowed.contains(Grant.Operation.DELETE))
            modal.getFooter().add(button("Delete", "trash", () -> confirmDelete(object, Named.names(shown), modal)));
        modal.getFooter().add(div("grow"));
        shown.forEach(property -> access.whyFixed(property)
                .filter(_ -> allowed.contains(Grant.Operation.UPDATE))
                .ifPresent(why -> fields.setReadOnly(property.name(), why)));
        boolean hasField = dataClass.isFile()
                || shown.stream().anyMatch(property -> access.whyFixed(property).isEmpty());
        if (!allowed.contains(Grant.Operation.UPDATE) || !hasField) {
            fields.setReadOnly();
            access.whyReadOnly().ifPresent(why -> modal.body().addComponentAsFirst(Components.notice("", "lock", why)));
            modal.closable().open();
            return;
        }
        var read = new Seen(object, object.deepCopy());
        modal.offering(Problem.Code.NEEDS_FORCE, "Save over their change")
                .withAction("Save", () -> {
                    ObjectNode values = fields.values();
                    // Only what was changed here, so that someone else's change to the rest stays.
                    object.forEachEntry((name, value) -> {
                        if (Json.same(value, values.path(name))) values.remove(name);
                    });
                    DirectObjects mine = objects.get();
                    unlessChanged(
                            modal,
                            "Saving",
                            read,
                            seen -> mine.update(id, values, seen.retain(values.propertyNames())),
                            changed);
                })
                .open();
    }

    private Div links(JsonNode object) {
        String id = ObjectClass.idOf(object);
        Div links = div(
                "row wrap",
                RunsView.link(
                        "Runs that changed it", new ObjectKey(access.dataClass().name(), id)),
                div("grow"));
        DirectObjects mine = objects.get();
        if (access.dataClass().isFile())
            links.add(Components.download(
                    "Download",
                    object.path("name").stringValue(),
                    out -> mine.content(id).content().sendTo(out)));
        return links;
    }

    private void confirmDelete(ObjectNode object, List<String> shown, Modal editor) {
        var read = new Seen(object, object.deepCopy());
        var modal = new Modal(
                "Delete this %s?".formatted(access.dataClass().name()), new Paragraph("This can't be undone."));
        modal.offering(Problem.Code.NEEDS_FORCE, "Delete it anyway")
                .withAction("Delete", () -> {
                    DirectObjects mine = objects.get();
                    unlessChanged(
                            modal,
                            "Deleting",
                            read,
                            seen -> mine.delete(ObjectClass.idOf(object), seen.retain(shown)),
                            () -> {
                                changed.run();
                                editor.close();
                            });
                })
                .open();
    }

    /** The person may overrule the changes that they have been told of, and no later ones. */
    private void unlessChanged(
            Modal modal, String progress, Seen read, Function<ObjectNode, Object> write, Runnable done) {
        ObjectNode seen = (modal.hasAccepted(Problem.Code.NEEDS_FORCE) ? read.told() : read.opened()).deepCopy();
        ObjectWork.finish(
                access.dataClass(),
                modal,
                progress,
                () -> {
                    try {
                        return write.apply(seen);
                    } catch (Failure failure) {
                        JsonNode present = Conflicts.in(failure).stream()
                                .findFirst()
                                .orElseThrow(() -> failure)
                                .current();
                        read.told().setAll(present.asObject());
                        throw Failure.unlessForced(
                                "Nothing was changed, as someone else has changed this object meanwhile: %s."
                                        .formatted(present.propertyStream()
                                                .map(now -> "%s is now %s"
                                                        .formatted(now.getKey(), Json.quoted(now.getValue())))
                                                .collect(joining(", "))));
                    }
                },
                _ -> done.run());
    }
}
