package dev.sluice.data.sheet;

import dev.sluice.data.classes.Property;
import dev.sluice.value.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;

/** Writes rows as CSV or a workbook, one at a time. Text never becomes a formula. */
public final class SheetWriter {
    private SheetWriter() {}

    /** @param rows is given what takes each row */
    public static void write(
            OutputStream out,
            SheetExport.Format format,
            List<Property> columns,
            Consumer<Consumer<List<JsonNode>>> rows)
            throws IOException {
        if (format == SheetExport.Format.XLSX) {
            var workbook = new XlsxWriter(out, columns);
            rows.accept(workbook::add);
            workbook.finish();
            return;
        }

        var csv = new CsvWriter(out, ',', true);
        csv.add(columns.stream()
                .map(column -> CellEscape.addBeforeFormula(column.name()))
                .toList());
        rows.accept(row -> csv.add(row.stream()
                .map(value -> Json.isAbsent(value) ? "" : CellEscape.addBeforeFormula(Json.spliced(value)))
                .toList()));
        csv.finish();
    }
}
