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
import dev.sluice.ui.kit.LoadingPanel;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** A class's objects in rows, which are read as they come into view. */
final class ObjectGrid extends Grid<JsonNode> {
    private final ReferenceLabels labels;
    private final Supplier<Criteria> criteria;
    private final CellEditing editing;
    private final @Nullable ExternalRows external;
    private String ifNone = "";

    /** @param status says when a connected database's rows are being read, or why they can't be */
    ObjectGrid(
            ClassAccess access,
            Supplier<DirectObjects> objects,
            ReferenceLabels labels,
            Supplier<Criteria> criteria,
            LoadingPanel status,
            Runnable retry,
            Consumer<JsonNode> open) {
        this.labels = labels;
        this.criteria = criteria;
        DataClass dataClass = access.dataClass();
        editing = new CellEditing(this, access, objects, labels);
        setClassName("objects");
        setSelectionMode(access.may(Grant.Operation.DELETE) ? SelectionMode.MULTI : SelectionMode.NONE);
        if (access.showsId()) addColumnFor(dataClass.definition().id()).setFlexGrow(0);
        Stream.of(dataClass.definition().fileFacts(), access.listedFor(Grant.Operation.READ))
                .flatMap(List::stream)
                .forEach(this::addColumnFor);
        if (!dataClass.isExternal())
            addComponentColumn(object ->
                            new TimeLabel(Instant.parse(object.path("createdAt").stringValue()), "caption"))
                    .setKey("createdAt")
                    .setHeader("createdAt")
                    .setSortProperty("createdAt")
                    .setWidth("130px")
                    .setFlexGrow(0);
        addComponentColumn(object -> iconButton(
                        "Open", access.may(Grant.Operation.UPDATE) ? "pencil" : "eye", () -> open.accept(object)))
                .setHeader(span("unseen", "Open"))
                .setWidth("52px")
                .setFlexGrow(0)
                .setFrozenToEnd(true);
        external = dataClass.isExternal() ? new ExternalRows(this, access, objects, labels, status, retry) : null;
        if (external == null)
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

    /**
     * Nothing stays selected, as it may no longer be among the rows.
     *
     * @param ifNone what it says if there are none
     */
    void reload(String ifNone) {
        this.ifNone = ifNone;
        deselectAll();
        readAgain();
    }

    void readAgain() {
        if (external != null) external.load(criteria.get(), ifNone);
        else {
            setEmptyStateText(ifNone);
            getDataProvider().refreshAll();
        }
    }

    private Column<JsonNode> addColumnFor(Property property) {
        String name = property.name();
        // An object lacks a property that the caller's grants give them only of other objects.
        Function<JsonNode, String> text =
                object -> object.has(name) ? Texts.shorten(labels.shown(property, object.path(name)), 80) : "hidden";
        Column<JsonNode> column = addColumn(text::apply)
                .setKey(name)
                .setHeader(name)
                .setPartNameGenerator(object -> object.has(name) ? null : "hidden-value")
                .setAutoWidth(true)
                .setResizable(true);
        editing.watch(column, property, text);
        if (property.valueType().hasOrder()) column.setSortProperty(name);
        if (property.type().isNumber()) column.setTextAlign(ColumnTextAlign.END);
        return column;
    }
}
