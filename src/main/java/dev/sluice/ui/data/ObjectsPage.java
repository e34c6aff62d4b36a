package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Kit.button;
import static dev.sluice.ui.kit.Kit.div;
import static dev.sluice.ui.kit.Kit.iconButton;
import static dev.sluice.ui.kit.Kit.primary;
import static dev.sluice.ui.kit.Kit.span;
import static java.util.Objects.requireNonNullElse;

import com.vaadin.flow.component.grid.ColumnTextAlign;
import com.vaadin.flow.component.grid.Grid;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H1;
import com.vaadin.flow.data.provider.SortDirection;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.ui.form.ValueFields;
import dev.sluice.ui.kit.Backend;
import dev.sluice.ui.kit.Kit;
import dev.sluice.ui.kit.Modal;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** One class's objects, as far as the caller's grants reach. */
final class ObjectsPage extends Div {
    private final Backend backend;
    private final ClassTable table;
    private final Grid<JsonNode> grid = new Grid<>();

    /** @param classChanged is given the class's name, once it has been changed or deleted */
    ObjectsPage(Backend backend, ClassTable table, Consumer<String> classChanged) {
        this.backend = backend;
        this.table = table;
        Div bar = div(
                "bar",
                new H1(table.name()),
                span("caption clip grow", requireNonNullElse(table.definition().description(), "")));
        if (table.isEditedBy(backend.caller()))
            bar.add(button("Edit class", "pencil", () -> ClassDialog.open(backend, table, classChanged)));
        if (!backend.caller().onlyViews()) bar.add(primary("New object", "plus", () -> edit(Json.object())));

        grid.setClassName("objects");
        grid.setSelectionMode(Grid.SelectionMode.NONE);
        grid.setEmptyStateText("No objects that you may see.");
        for (Property property : Stream.concat(
                        table.definition().properties().stream(), Stream.of(ObjectClass.CREATED_AT))
                .toList()) {
            Grid.Column<JsonNode> column = grid.addColumn(
                            object -> Texts.shorten(Json.spliced(object.path(property.name())), 80))
                    .setHeader(property.name())
                    .setAutoWidth(true)
                    .setResizable(true);
            if (property.valueType().hasOrder()) column.setSortProperty(property.name());
            if (property.type().isNumber()) column.setTextAlign(ColumnTextAlign.END);
        }
        grid.addComponentColumn(object -> iconButton("Open", "pencil", () -> edit(object)))
                .setWidth("52px")
                .setFlexGrow(0)
                .setFrozenToEnd(true);
        grid.addItemDoubleClickListener(click -> edit(click.getItem()));
        grid.setItems(query -> {
            ArrayNode sort = Json.array();
            query.getSortOrders()
                    .forEach(order -> sort.addObject()
                            .put("property", order.getSorted())
                            .put("descending", order.getDirection() == SortDirection.DESCENDING));
            return objects().range(Json.array(), sort, query.getOffset(), query.getLimit()).stream();
        });
        setClassName("screen");
        add(bar, grid);
    }

    private DirectObjects objects() {
        return backend.data().directly(backend.caller(), backend.library().schema(), table.name());
    }

    private void edit(JsonNode object) {
        String id = object.path("id").stringValue("");
        var fields =
                new ValueFields(table.definition().properties(), object, property -> ((Property) property).required());
        var modal = new Modal(id.isEmpty() ? "New " + table.name() : table.name(), fields);
        if (!id.isEmpty()) {
            modal.body().add(Kit.value("Id", "", id));
            modal.getFooter()
                    .add(
                            button(
                                    "Delete",
                                    "trash",
                                    () -> Modal.confirm(
                                            "Delete this %s?".formatted(table.name()),
                                            "This can't be undone.",
                                            "Delete",
                                            () -> {
                                                objects().delete(id);
                                                grid.getDataProvider().refreshAll();
                                                modal.close();
                                            })),
                            div("grow"));
        }
        modal.offering("Save", () -> {
                    ObjectNode values = fields.values();
                    // Only what was changed here, so that someone else's change to the rest stays.
                    object.forEachEntry((name, value) -> {
                        if (Json.same(value, values.path(name))) values.remove(name);
                    });
                    if (id.isEmpty()) objects().create(values, ValueType.Spelling.TEXT_TOO);
                    else objects().update(id, values);
                    grid.getDataProvider().refreshAll();
                })
                .open();
    }
}
