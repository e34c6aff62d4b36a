package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.grid.ColumnTextAlign;
import com.vaadin.flow.component.grid.Grid;
import com.vaadin.flow.component.grid.GridSortOrder;
import com.vaadin.flow.data.provider.SortDirection;
import dev.sluice.data.Criteria;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** A class's objects in rows, which are read as they come into view. */
final class ObjectGrid extends Grid<JsonNode> {
    private final DataClass dataClass;
    private final ReferenceLabels labels;
    private final CellEditing editing;
    private final boolean mayUpdate;

    ObjectGrid(
            Supplier<DirectObjects> objects,
            ReferenceLabels labels,
            Supplier<Criteria> criteria,
            Consumer<JsonNode> open) {
        this.labels = labels;
        DirectObjects mine = objects.get();
        dataClass = mine.dataClass();
        mayUpdate = mine.may(Grant.Operation.UPDATE);
        editing = new CellEditing(this, objects, labels);
        setClassName("objects");
        setSelectionMode(mine.may(Grant.Operation.DELETE) ? SelectionMode.MULTI : SelectionMode.NONE);
        Stream.of(dataClass.definition().fileFacts(), dataClass.definition().properties())
                .flatMap(List::stream)
                .forEach(this::addColumnFor);
        addComponentColumn(object ->
                        new TimeLabel(Instant.parse(object.path("createdAt").stringValue()), "caption"))
                .setKey("createdAt")
                .setHeader("createdAt")
                .setSortProperty("createdAt")
                .setWidth("130px")
                .setFlexGrow(0);
        addComponentColumn(object -> iconButton("Open", mayUpdate ? "pencil" : "eye", () -> open.accept(object)))
                .setHeader(span("unseen", "Open"))
                .setWidth("52px")
                .setFlexGrow(0)
                .setFrozenToEnd(true);
        setItems(query -> {
                    List<JsonNode> found = objects.get().range(criteria.get(), query.getOffset(), query.getLimit());
                    labels.load(dataClass, found);
                    return found.stream();
                })
                .setIdentifierProvider(ObjectClass::idOf);
        sort(criteria.get()
                .sort()
                .valueStream()
                .flatMap(key -> Stream.ofNullable(
                                getColumnByKey(key.path("property").stringValue()))
                        .map(column -> new GridSortOrder<>(
                                column,
                                key.path("descending").asBoolean(false)
                                        ? SortDirection.DESCENDING
                                        : SortDirection.ASCENDING)))
                .toList());
    }

    /** The listener is given the sort that a click on a heading asks for. */
    void onSort(Consumer<JsonNode> listener) {
        addSortListener(change -> {
            ArrayNode sort = Json.array();
            change.getSortOrder()
                    .forEach(order -> sort.addObject()
                            .put("property", order.getSorted().getKey())
                            .put("descending", order.getDirection() == SortDirection.DESCENDING));
            if (change.isFromClient()) listener.accept(sort);
        });
    }

    List<String> selectedIds() {
        return getSelectedItems().stream().map(ObjectClass::idOf).toList();
    }

    /** Nothing stays selected, as it may no longer be among the rows. */
    void reload() {
        deselectAll();
        getDataProvider().refreshAll();
    }

    private void addColumnFor(Property property) {
        Function<JsonNode, String> text =
                object -> Texts.shorten(labels.shown(property, object.path(property.name())), 80);
        Column<JsonNode> column = addColumn(text::apply)
                .setKey(property.name())
                .setHeader(property.name())
                .setAutoWidth(true)
                .setResizable(true);
        if (mayUpdate && dataClass.isWritable(property.name())) editing.allow(column, property, text);
        if (property.valueType().hasOrder()) column.setSortProperty(property.name());
        if (property.type().isNumber()) column.setTextAlign(ColumnTextAlign.END);
    }
}
