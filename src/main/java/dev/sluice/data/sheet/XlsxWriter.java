package dev.sluice.data.sheet;

import dev.sluice.data.classes.Property;
import dev.sluice.data.text.XlsxEscape;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.output.CloseShieldOutputStream;
import org.dhatim.fastexcel.RichText;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import tools.jackson.databind.JsonNode;

/** Writes a workbook of one sheet, a few rows at a time. Text is never a formula or a number there. */
final class XlsxWriter {
    // Excel's own limits.
    private static final int MAX_ROWS = 1_048_576;
    private static final int MAX_COLUMNS = 16_384;
    private static final int MAX_CHARACTERS = 32_767;
    private static final int MAX_DIGITS = 15;
    private static final int MAX_EXPONENT = 300;

    /** Excel counts a 29 February 1900, and has no days before that year. */
    private static final LocalDate FIRST_DATE = LocalDate.of(1900, 3, 1);

    private static final Pattern DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");
    private static final int CELLS_AT_A_TIME = 10_000;
    private static final int WIDEST = 60;

    private final Workbook workbook;
    private final Worksheet sheet;
    private final List<Property> columns;
    private final int[] widths;
    private int row;
    private int unwritten;

    /** @param columns text in one whose type is date is written as a date, if it is one */
    XlsxWriter(OutputStream out, List<Property> columns) {
        if (columns.size() > MAX_COLUMNS)
            throw Failure.limit("A workbook can have at most %s.".formatted(Texts.count(MAX_COLUMNS, "column")));
        this.columns = columns;
        widths = new int[columns.size()];
        workbook = new Workbook(CloseShieldOutputStream.wrap(out), "Sluice", null);
        sheet = workbook.newWorksheet("Sheet1");
        sheet.freezePane(0, 1);
        for (int i = 0; i < columns.size(); i++) {
            putText(i, columns.get(i).name());
            sheet.style(0, i).bold().set();
        }
    }

    void add(List<JsonNode> values) {
        if (++row == MAX_ROWS)
            throw Failure.limit("A workbook can have at most %s. Use CSV.".formatted(Texts.count(MAX_ROWS - 1, "row")));
        for (int i = 0; i < values.size(); i++) if (!Json.isAbsent(values.get(i))) put(i, values.get(i));
        unwritten += values.size();
        if (unwritten >= CELLS_AT_A_TIME) Uncheck.run(this::flush);
    }

    private void put(int column, JsonNode value) {
        Property property = columns.get(column);
        String text = Json.spliced(value);
        Optional<LocalDate> date = property.type() == Type.DATE ? date(text) : Optional.empty();
        if (value.isBoolean()) sheet.value(row, column, value.booleanValue());
        else if (value.isNumber() && fits(value.decimalValue())) {
            sheet.value(row, column, value.decimalValue());
            Integer scale = property.scale();
            if (scale != null && scale > 0)
                sheet.style(row, column).format("0." + "0".repeat(scale)).set();
        } else if (date.isPresent()) {
            sheet.value(row, column, date.get());
            sheet.style(row, column).format("yyyy-mm-dd").set();
        } else if (!text.isEmpty()) putText(column, CellEscape.addBeforeApostrophe(text, property));
        widths[column] = Math.max(widths[column], text.length());
    }

    /** Excel would round any other, so that is written as text. */
    private static boolean fits(BigDecimal number) {
        BigDecimal plain = number.stripTrailingZeros();
        return plain.precision() <= MAX_DIGITS && Math.abs(plain.scale()) < MAX_EXPONENT;
    }

    static Optional<LocalDate> date(String text) {
        return DATE.matcher(text).matches()
                ? DateParser.read(text, ImportHints.Dates.DMY)
                        .map(moment -> moment.at().toLocalDate())
                        .filter(date -> !date.isBefore(FIRST_DATE))
                : Optional.empty();
    }

    /** In its cell, as the workbook's shared texts would all be held in memory. */
    private void putText(int column, String text) {
        if (text.length() > MAX_CHARACTERS)
            throw Failure.limit("Row %d, column %s has more than the %s that a workbook's cell can have. Use CSV."
                    .formatted(
                            row + 1,
                            Json.quoted(columns.get(column).name()),
                            Texts.count(MAX_CHARACTERS, "character")));
        // Only rich text is marked to keep the spaces at its ends.
        if (text.equals(text.strip())) sheet.inlineString(row, column, XlsxEscape.add(text));
        else
            sheet.inlineString(
                    row,
                    column,
                    RichText.builder().run(XlsxEscape.add(text)).end().build());
        widths[column] = Math.max(widths[column], text.length());
        unwritten += text.length() / 100;
    }

    /** The widths go before the rows, so they are those of the first few. */
    private void flush() throws IOException {
        for (int i = 0; i < widths.length; i++) sheet.width(i, Math.clamp(widths[i] + 3L, 10, WIDEST));
        sheet.flush();
        unwritten = 0;
    }

    void finish() throws IOException {
        flush();
        workbook.finish();
    }
}
