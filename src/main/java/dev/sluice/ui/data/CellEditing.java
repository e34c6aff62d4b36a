package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Kit.div;
import static dev.sluice.ui.kit.Kit.iconButton;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.grid.Grid;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.data.binder.Binder;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.Property;
import dev.sluice.ui.form.ValueField;
import dev.sluice.value.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Changes one value where it stands in the grid. Enter saves it, and Esc leaves it as it was. */
final class CellEditing {
    private final Grid<JsonNode> grid;
    private final Supplier<DirectObjects> objects;
    private final Labels labels;
    private final Map<Grid.Column<JsonNode>, Property> properties = new HashMap<>();
    private Runnable save = () -> {};

    CellEditing(Grid<JsonNode> grid, Supplier<DirectObjects> objects, Labels labels) {
        this.grid = grid;
        this.objects = objects;
        this.labels = labels;
        grid.getEditor().setBinder(new Binder<>());
        grid.getEditor().setBuffered(true);
        grid.addItemDoubleClickListener(click -> edit(click.getItem(), click.getColumn()));
    }

    void allow(Grid.Column<JsonNode> column, Property property) {
        properties.put(column, property);
    }

    private void edit(JsonNode object, Grid.@Nullable Column<JsonNode> column) {
        Property property = properties.get(column);
        if (column == null || property == null) return;
        if (grid.getEditor().isOpen()) save.run();
        JsonNode before = object.path(property.name());
        ValueField field = ValueField.of(property, "", before, labels.references());
        Runnable cancel = () -> {
            grid.getEditor().cancel();
            column.setEditorComponent((Component) null);
        };
        // A refusal is thrown before the editor closes, so what was typed stays.
        save = () -> {
            JsonNode value = field.value().get();
            if (!Json.same(value, before))
                objects.get()
                        .update(object.path("id").stringValue(), Json.object().set(property.name(), value));
            cancel.run();
            grid.getDataProvider().refreshAll();
        };
        Div cell = div(
                "row cell-editor",
                field.control(),
                iconButton("Save " + property.name(), "check", save),
                iconButton("Cancel", "x", cancel));
        cell.getElement().addEventListener("keydown", _ -> cancel.run()).setFilter("event.key === 'Escape'");
        cell.getElement()
                .addEventListener("keydown", _ -> save.run())
                .setFilter(
                        "event.key === 'Enter' && !event.shiftKey && !event.isComposing && event.target.matches('textarea')")
                .preventDefault();
        column.setEditorComponent(cell);
        grid.getEditor().editItem(object);
        field.control().getElement().executeJs("setTimeout(() => { this.focus(); this.inputElement?.select?.() }, 50)");
    }
}
