package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.div;

import com.vaadin.flow.component.UI;
import com.vaadin.flow.component.grid.Grid;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.select.Select;
import com.vaadin.flow.data.binder.Binder;
import com.vaadin.flow.dom.Element;
import dev.sluice.data.AppliedChanges;
import dev.sluice.data.Conflicts;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.ui.form.ValueField;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Changes one value where it stands in the grid. Enter or leaving it saves it, and Esc leaves it as it was. */
final class CellEditing {
    private record Cell(
            Grid.Column<JsonNode> column, Property property, JsonNode object, ValueField field, Div editor) {}

    private final ObjectGrid grid;
    private final ClassAccess access;
    private final Supplier<DirectObjects> objects;
    private final ReferenceLabels labels;
    private final Map<Grid.Column<JsonNode>, Property> properties = new HashMap<>();
    private final ObjectWork checking;
    private final ObjectWork saving;
    private @Nullable Cell open;
    private boolean isSaving;

    CellEditing(ObjectGrid grid, ClassAccess access, Supplier<DirectObjects> objects, ReferenceLabels labels) {
        this.grid = grid;
        this.access = access;
        checking = new ObjectWork(access.dataClass(), grid);
        // A refusal is told even if the person has gone on to another page.
        saving = new ObjectWork(access.dataClass(), UI.getCurrent());
        this.objects = objects;
        this.labels = labels;
        grid.getEditor().setBinder(new Binder<>());
        grid.getEditor().setBuffered(true);
        grid.addItemDoubleClickListener(click -> edit(click.getItem(), click.getColumn()));
    }

    /** Vaadin edits a row at a time, so the row's other cells are given their text again. */
    void watch(Grid.Column<JsonNode> column, Property property, Function<JsonNode, String> text) {
        properties.put(column, property);
        if (access.whyFixed(property).isEmpty())
            column.setEditorComponent(object ->
                    open != null && open.column().equals(column) ? open.editor() : new Span(text.apply(object)));
    }

    private void edit(JsonNode object, Grid.@Nullable Column<JsonNode> column) {
        Property property = properties.get(column);
        if (column == null || property == null) return;
        if (open != null) save(open);
        if (isSaving) return;
        Optional<String> whyNot = object.has(property.name())
                ? access.whyFixed(property)
                : Optional.of("You may not read the %s of this object.".formatted(property.name()));
        if (whyNot.isPresent()) {
            Components.toast(whyNot.get());
            return;
        }
        DirectObjects mine = objects.get();
        checking.run(() -> mine.may(Grant.Operation.UPDATE, ObjectClass.idOf(object)), may -> {
            if (!may) throw Failure.permission("You may read this object, but not change it.");
            openEditor(object, column, property);
        });
    }

    private void openEditor(JsonNode object, Grid.Column<JsonNode> column, Property property) {
        ValueField field = ValueField.of(property, "", object.path(property.name()), labels.references());
        var cell = new Cell(column, property, object, field, div("cell-editor", field.control()));
        Element editor = cell.editor().getElement();
        editor.addEventListener("keydown", _ -> close()).setFilter("event.key === 'Escape'");
        editor.addEventListener("keydown", _ -> save(cell))
                .setFilter(Modal.ENTER)
                .preventDefault();
        editor.addEventListener("focusout", _ -> save(cell))
                .setFilter("!element.contains(event.relatedTarget) && !element.querySelector('[opened]')");
        if (field.control() instanceof Select<?> select) select.addValueChangeListener(_ -> save(cell));
        open = cell;
        grid.getEditor().editItem(object);
        field.control().getElement().executeJs("setTimeout(() => { this.focus(); this.inputElement?.select?.() }, 50)");
    }

    /** A refusal is thrown before the editor closes, so what was typed stays. */
    private void save(Cell cell) {
        if (!cell.equals(open) || isSaving) return;
        String name = cell.property().name();
        JsonNode value = cell.field().value().get();
        JsonNode was = cell.object().path(name);
        if (Json.same(value, was)) {
            close();
            return;
        }
        DirectObjects mine = objects.get();
        isSaving = access.dataClass().isExternal();
        saving.run(
                () -> mine.update(
                        ObjectClass.idOf(cell.object()),
                        Json.object().set(name, value),
                        Json.object().set(name, was)),
                _ -> {
                    isSaving = false;
                    close();
                    grid.readAgain();
                },
                failure -> {
                    isSaving = false;
                    List<AppliedChanges.Conflict> conflicts = Conflicts.in(failure);
                    if (conflicts.isEmpty()) throw failure;
                    // Saving again could only conflict again, so the cell shows the present value instead.
                    close();
                    grid.readAgain();
                    throw Failure.conflict("%s was not saved: someone has changed this %s to %s meanwhile."
                            .formatted(
                                    Json.quoted(value),
                                    name,
                                    Json.quoted(conflicts.getFirst().current().path(name))));
                });
    }

    private void close() {
        open = null;
        grid.getEditor().cancel();
        grid.getElement().executeJs("setTimeout(() => document.activeElement === document.body && this.focus())");
    }
}
