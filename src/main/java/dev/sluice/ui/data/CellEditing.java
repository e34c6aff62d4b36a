package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.div;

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
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Changes one value where it stands in the grid. Enter or leaving it saves it, and Esc leaves it as it was. */
final class CellEditing {
    private record Cell(
            Grid.Column<JsonNode> column, Property property, JsonNode object, ValueField field, Div editor) {}

    private final Grid<JsonNode> grid;
    private final Supplier<DirectObjects> objects;
    private final ReferenceLabels labels;
    private final Map<Grid.Column<JsonNode>, Property> properties = new HashMap<>();
    private @Nullable Cell open;

    CellEditing(Grid<JsonNode> grid, Supplier<DirectObjects> objects, ReferenceLabels labels) {
        this.grid = grid;
        this.objects = objects;
        this.labels = labels;
        grid.getEditor().setBinder(new Binder<>());
        grid.getEditor().setBuffered(true);
        grid.addItemDoubleClickListener(click -> edit(click.getItem(), click.getColumn()));
    }

    /** Vaadin edits a row at a time, so the row's other cells are given their text again. */
    void allow(Grid.Column<JsonNode> column, Property property, Function<JsonNode, String> text) {
        properties.put(column, property);
        column.setEditorComponent(
                object -> open != null && open.column().equals(column) ? open.editor() : new Span(text.apply(object)));
    }

    private void edit(JsonNode object, Grid.@Nullable Column<JsonNode> column) {
        Property property = properties.get(column);
        if (column == null || property == null) return;
        if (open != null) save(open);
        if (!objects.get().may(Grant.Operation.UPDATE, ObjectClass.idOf(object)))
            throw Failure.permission("You may read this object, but not change it.");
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
        if (!cell.equals(open)) return;
        String name = cell.property().name();
        JsonNode value = cell.field().value().get();
        try {
            if (!Json.same(value, cell.object().path(name)))
                objects.get()
                        .update(
                                cell.object().path("id").stringValue(),
                                Json.object().set(name, value),
                                Json.object().set(name, cell.object().path(name)));
        } catch (Failure failure) {
            List<AppliedChanges.Conflict> conflicts = Conflicts.in(failure);
            if (conflicts.isEmpty()) throw failure;
            // Saving again could only conflict again, so the cell shows the present value instead.
            close();
            grid.getDataProvider().refreshAll();
            throw Failure.conflict("%s was not saved: someone has changed this %s to %s meanwhile."
                    .formatted(
                            Json.quoted(value),
                            name,
                            Json.quoted(conflicts.getFirst().current().path(name))));
        }
        close();
        grid.getDataProvider().refreshAll();
    }

    private void close() {
        open = null;
        grid.getEditor().cancel();
        grid.getElement().executeJs("setTimeout(() => document.activeElement === document.body && this.focus())");
    }
}
