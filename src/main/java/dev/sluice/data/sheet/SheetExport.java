package dev.sluice.data.sheet;

import dev.sluice.data.Criteria;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.ValueReader;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.SchemaName;
import dev.sluice.value.Type;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Writes a class's objects as CSV that imports again unchanged, or as a workbook. A file's row also has its name, type and size. */
public final class SheetExport {
    @SchemaName("ExportFormat")
    public enum Format {
        CSV("text/csv;charset=UTF-8"),
        XLSX(SheetFile.WORKBOOK);

        public final String mediaType;

        Format(String mediaType) {
            this.mediaType = mediaType;
        }

        public static Format ofFile(String name) {
            return Stream.of(values())
                    .filter(format -> name.toLowerCase(Locale.ROOT).endsWith("." + format))
                    .findFirst()
                    .orElseThrow(() -> Failure.validation(
                            "An export is a .csv or .xlsx file, and %s is neither.".formatted(Json.quoted(name))));
        }

        /** Also the ending of its files. */
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    private final List<Property> properties;
    private final List<ReferenceColumn> references;
    private final Consumer<BiConsumer<List<JsonNode>, ValueReader>> pages;
    private long count;

    /**
     * @param matchBy for a reference, the unique property to name its object by, as for an import
     * @param pages is given what takes each page
     */
    public SheetExport(
            DirectObjects objects,
            List<String> columns,
            Map<String, String> matchBy,
            Consumer<BiConsumer<List<JsonNode>, ValueReader>> pages) {
        DataClass from = objects.dataClass();
        List<Property> readable = objects.properties(from, Grant.Operation.READ);
        properties = columns.stream()
                .map(name -> Named.find(from.allProperties(), name).orElseThrow())
                .toList();
        for (Property column : properties)
            if (from.definition().properties().contains(column) && !readable.contains(column))
                throw Failure.permission("You may not read the %s of a %s.".formatted(column.name(), from.name()));
        references = ReferenceColumn.allOf(objects, matchBy).stream()
                .filter(column -> properties.contains(column.property()))
                .toList();
        this.pages = pages;
    }

    public static List<Property> readableColumns(DirectObjects objects) {
        DataClass from = objects.dataClass();
        return Stream.concat(
                        from.definition().fileFacts().stream(), objects.properties(from, Grant.Operation.READ).stream())
                .toList();
    }

    public static void to(
            OutputStream out, Format format, DirectObjects objects, Criteria criteria, Map<String, String> matchBy)
            throws IOException {
        new SheetExport(
                        objects,
                        Named.names(readableColumns(objects)),
                        matchBy,
                        reader -> objects.forEachPage(criteria, reader))
                .write(out, format, true);
    }

    /** Gives the number of rows. */
    public long write(OutputStream out, Format format, boolean withByteOrderMark) throws IOException {
        if (format == Format.XLSX) {
            var workbook = new XlsxWriter(out, properties);
            forEachObject(object -> workbook.add(properties.stream()
                    .map(property -> object.path(property.name()))
                    .toList()));
            workbook.finish();
            return count;
        }
        var csv = new CsvWriter(out, ',', withByteOrderMark);
        csv.add(Named.names(properties));
        forEachObject(object -> csv.add(cells(properties, object)));
        csv.finish();
        return count;
    }

    private void forEachObject(Consumer<JsonNode> write) {
        pages.accept((page, data) -> {
            references.forEach(column -> putNames(column, page, data));
            page.forEach(write);
            count += page.size();
        });
    }

    private static List<String> cells(List<Property> properties, JsonNode object) {
        List<String> cells = properties.stream()
                .map(property -> cell(property, object.path(property.name())))
                .collect(Collectors.toCollection(ArrayList::new));
        // An import would take a row of empty cells for a blank one.
        if (!cells.isEmpty() && cells.stream().allMatch(String::isEmpty)) cells.set(0, CellEscape.UNSET);
        return cells;
    }

    /** An object that has no name to be found by keeps its id. */
    private static void putNames(ReferenceColumn column, List<JsonNode> page, ValueReader data) {
        Map<String, String> names =
                column.namesOf(data, page.stream().flatMap(column::textsIn).collect(Collectors.toSet()));
        for (JsonNode object : page)
            object.asObject().set(column.property().name(), column.replaced(object, id -> names.getOrDefault(id, id)));
    }

    private static String cell(Property property, JsonNode value) {
        if (Json.isAbsent(value)) return property.defaultValue() == null ? "" : CellEscape.UNSET;
        if (property.type() == Type.JSON || property.list()) return Json.text(value);
        return value.isString() ? CellEscape.add(value.stringValue(), property) : Json.spliced(value);
    }
}
