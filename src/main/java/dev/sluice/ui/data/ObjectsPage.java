package dev.sluice.ui.data;

import static dev.sluice.ui.kit.Components.button;
import static dev.sluice.ui.kit.Components.caption;
import static dev.sluice.ui.kit.Components.div;
import static dev.sluice.ui.kit.Components.iconButton;
import static dev.sluice.ui.kit.Components.primary;
import static dev.sluice.ui.kit.Components.span;

import com.vaadin.flow.component.Component;
import com.vaadin.flow.component.grid.ColumnTextAlign;
import com.vaadin.flow.component.grid.Grid;
import com.vaadin.flow.component.html.Div;
import com.vaadin.flow.component.html.H2;
import com.vaadin.flow.component.html.Span;
import com.vaadin.flow.component.textfield.TextField;
import com.vaadin.flow.data.provider.SortDirection;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sheet.CsvExport;
import dev.sluice.ui.kit.Components;
import dev.sluice.ui.kit.TimeLabel;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** One class's objects, limited to those that the caller's grants allow. */
final class ObjectsPage extends Div {
    private final DataView.Services services;
    private final DataClass dataClass;
    private final Grid<JsonNode> grid = new Grid<>();
    private final Span count = caption("");
    private final ReferenceLabels labels;
    private final FilterPanel filter;
    private final CellEditing editing;
    private String fullText = "";

    /** @param classChanged is given the class's name, once it has been changed or deleted */
    ObjectsPage(DataView.Services services, DataClass dataClass, Consumer<String> classChanged) {
        this.services = services;
        this.dataClass = dataClass;
        labels = services.labels().create();
        editing = new CellEditing(grid, this::objects, labels);
        filter = new FilterPanel(dataClass, services.catalog().snapshot().schema(), this::objects, this::refresh);
        Div bar = div("bar", new H2(dataClass.name()), count, div("grow"));
        if (dataClass.isFile() && dataClass.isEditedBy(services.caller()))
            bar.add(button(
                    "Knowledge", "book-open", () -> services.knowledgeDialog().open(dataClass.name())));
        if (!dataClass.searchable().isEmpty() && objects().mayRead()) bar.add(search());
        if (objects().mayRead())
            bar.add(button("Filter", "list-filter", () -> filter.setVisible(!filter.isVisible())), exportLink());
        if (!services.caller().onlyViews())
            bar.add(
                    dataClass.isFile()
                            ? button("Upload several", "upload", () -> FilesDialog.open(objects(), this::refresh))
                            : button(
                                    "Import",
                                    "upload",
                                    () -> new ImportDialog(services, objects(), this::refresh, classChanged).open()));
        if (dataClass.isEditedBy(services.caller()))
            bar.add(
                    iconButton(
                            "Share",
                            "users",
                            () -> services.shareDialog()
                                    .open(
                                            dataClass.name(),
                                            () -> services.catalog()
                                                    .snapshot()
                                                    .schema()
                                                    .find(dataClass.name()),
                                            "change the class and use it in flows. Who reaches its objects is up to its permissions.",
                                            sharing -> {
                                                services.publisher()
                                                        .shareClass(services.caller(), dataClass.name(), sharing);
                                                classChanged.accept(dataClass.name());
                                            })),
                    button("Edit class", "pencil", () -> ClassDialog.open(services, dataClass, classChanged)));
        if (!services.caller().onlyViews())
            bar.add(primary(dataClass.isFile() ? "Upload a file" : "New object", "plus", () -> edit(Json.object())));

        grid.setClassName("objects");
        grid.setSelectionMode(Grid.SelectionMode.NONE);
        grid.setEmptyStateText(
                dataClass.isFile()
                        ? "No files to show. Upload some."
                        : "No objects to show. Add one, or import a spreadsheet.");
        Stream.of(dataClass.definition().fileFacts(), dataClass.definition().properties())
                .flatMap(List::stream)
                .forEach(this::addColumn);
        grid.addComponentColumn(object ->
                        new TimeLabel(Instant.parse(object.path("createdAt").stringValue()), "caption"))
                .setHeader("createdAt")
                .setSortProperty("createdAt")
                .setWidth("130px")
                .setFlexGrow(0);
        grid.addComponentColumn(object -> iconButton("Open", "pencil", () -> edit(object)))
                .setHeader(span("unseen", "Open"))
                .setWidth("52px")
                .setFlexGrow(0)
                .setFrozenToEnd(true);

        grid.setItems(query -> {
                    ArrayNode sort = Json.array();
                    query.getSortOrders()
                            .forEach(order -> sort.addObject()
                                    .put("property", order.getSorted())
                                    .put("descending", order.getDirection() == SortDirection.DESCENDING));
                    List<JsonNode> found = objects()
                            .range(
                                    new DirectObjects.Criteria(filter.conditions(), sort, fullText),
                                    query.getOffset(),
                                    query.getLimit());
                    labels.load(dataClass, found);
                    return found.stream();
                })
                .setIdentifierProvider(object -> object.path("id").stringValue());
        setClassName("screen");
        add(bar);
        if (objects().mayRead()) add(filter, grid);
        else
            add(
                    Components.empty(
                            "lock",
                            "You may not read these objects",
                            "None of your roles has a direct grant to read them. The class's editors can add one to its permissions."));
        showCount();
    }

    private void addColumn(Property property) {
        Function<JsonNode, String> text =
                object -> Texts.shorten(labels.shown(property, object.path(property.name())), 80);
        Grid.Column<JsonNode> column = grid.addColumn(text::apply)
                .setHeader(property.name())
                .setAutoWidth(true)
                .setResizable(true);
        if (dataClass.isWritable(property.name()) && !services.caller().onlyViews())
            editing.allow(column, property, text);
        if (property.valueType().hasOrder()) column.setSortProperty(property.name());
        if (property.type().isNumber()) column.setTextAlign(ColumnTextAlign.END);
    }

    private TextField search() {
        return Components.search(
                "Search", "Search " + String.join(", ", Named.names(dataClass.searchable())), "", text -> {
                    fullText = text;
                    refresh();
                });
    }

    private Component exportLink() {
        DirectObjects objects = objects();
        return Components.download("Export", dataClass.name() + ".csv", out -> CsvExport.to(out, objects));
    }

    private DirectObjects objects() {
        return services.data()
                .directly(services.caller(), services.catalog().snapshot().schema(), dataClass.name());
    }

    private void refresh() {
        showCount();
        grid.getDataProvider().refreshAll();
    }

    private void showCount() {
        if (!objects().mayRead()) return;
        count.setText(Texts.count(
                objects().count(new DirectObjects.Criteria(filter.conditions(), Json.array(), fullText)),
                dataClass.isFile() ? "file" : "object"));
    }

    private void edit(JsonNode object) {
        ObjectDialog.open(this::objects, labels, object, this::refresh);
    }
}
