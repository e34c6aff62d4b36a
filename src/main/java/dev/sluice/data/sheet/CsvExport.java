package dev.sluice.data.sheet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.data.BulkAccess;
import dev.sluice.data.Criteria;
import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.commons.csv.QuoteMode;
import org.apache.commons.io.function.Uncheck;
import tools.jackson.databind.JsonNode;

/** Writes a class's objects as CSV that imports again unchanged. A file's row also has its name, type and size. */
public final class CsvExport {
    private CsvExport() {}

    /** @param matchBy for a reference, the unique property to name its object by, as for an import */
    public static void to(OutputStream out, DirectObjects objects, Criteria criteria, Map<String, String> matchBy)
            throws IOException {
        ObjectClass definition = objects.dataClass().definition();
        List<Property> properties = Stream.concat(
                        definition.fileFacts().stream(),
                        objects.properties(objects.dataClass(), Grant.Operation.READ).stream())
                .toList();
        List<ReferenceColumn> references = ReferenceColumn.allOf(objects, matchBy);
        var text = new BufferedWriter(new OutputStreamWriter(out, UTF_8));
        // Without this mark, Excel takes the file for the local code page.
        text.write('\uFEFF');
        var csv = new CSVPrinter(text, CSVFormat.RFC4180);
        var quoting = new CSVPrinter(
                text, CSVFormat.RFC4180.builder().setQuoteMode(QuoteMode.ALL).get());
        csv.printRecord(Named.names(properties));
        Consumer<JsonNode> print = object -> {
            List<String> cells = properties.stream()
                    .map(property -> cell(property, object.path(property.name())))
                    .collect(Collectors.toCollection(ArrayList::new));
            // An import would take a row of empty cells for a blank one.
            if (!cells.isEmpty() && cells.stream().allMatch(String::isEmpty)) cells.set(0, CellEscape.UNSET);
            // Only quotes keep every kind of space at a cell's ends.
            CSVPrinter printer = cells.stream().allMatch(cell -> cell.equals(cell.strip())) ? csv : quoting;
            Uncheck.run(() -> printer.printRecord(cells));
        };
        objects.forEachPage(criteria, (page, data) -> {
            references.forEach(column -> putNames(column, page, data));
            page.forEach(print);
        });
        csv.flush();
    }

    /** An object that has no name to be found by keeps its id. */
    private static void putNames(ReferenceColumn column, List<JsonNode> page, BulkAccess data) {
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
