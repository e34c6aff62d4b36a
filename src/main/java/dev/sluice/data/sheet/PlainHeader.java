package dev.sluice.data.sheet;

import dev.sluice.data.sheet.Sheet.Line;
import dev.sluice.data.text.Cell;
import dev.sluice.data.text.Cell.CellType;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The header of a table that is read without a class, so that only the shape of the rows tells which it is, and by which separator.
 *
 * @param next the first few rows under it
 * @param hasColumns false where the separator is not in it, or is more likely to be the decimal mark of a single column
 * @param doubt why it may be another row, or empty
 */
record PlainHeader(Sheet sheet, Line line, List<Line> next, boolean hasColumns, String doubt) {
    private static final Pattern NUMBER = Pattern.compile("[-+]?\\d[\\d.,]*");

    /** Texts have commas far more often than the other separators, so that one loses a tie. */
    private static final Comparator<PlainHeader> LIKELIEST_LAST = Comparator.comparing(PlainHeader::hasColumns)
            .thenComparingLong(PlainHeader::rowsThatFit)
            .thenComparing(header -> header.hasColumns != header.sheet.usesDecimalPoint());

    /** @param row its number if that has been said, or 0 for a table that has none */
    static Optional<PlainHeader> find(List<Sheet> sheets, @Nullable Integer row) throws IOException {
        List<PlainHeader> found = new ArrayList<>();
        for (Sheet sheet : sheets) (row == null ? guess(sheet) : at(sheet, row)).ifPresent(found::add);
        List<String> names =
                found.stream().map(header -> header.sheet.name()).distinct().toList();
        if (names.size() > 1)
            throw ImportHints.needed(
                    Problem.Code.NEEDS_SHEET,
                    "Several sheets have rows: %s.".formatted(String.join(", ", names)),
                    "Say which with sheet.");
        Optional<PlainHeader> best = found.stream().max(LIKELIEST_LAST);
        if (best.isEmpty() && row != null && row > 0)
            throw Failure.validation("Row %d is empty, so it can't be the header.".formatted(row));
        if (best.isPresent() && !best.get().doubt.isEmpty())
            throw ImportHints.needed(
                    Problem.Code.GENERAL,
                    best.get().doubt,
                    "Say which row is the header with header, or header=0 if none is.");
        return best;
    }

    private static Optional<PlainHeader> at(Sheet sheet, int row) throws IOException {
        List<Line> top = HeaderRow.topOf(sheet, row);
        if (top.isEmpty()) return Optional.empty();
        boolean hasColumns = top.getFirst().cells().size() > 1;
        if (row > 0)
            return Optional.of(new PlainHeader(sheet, top.getFirst(), top.subList(1, top.size()), hasColumns, ""))
                    .filter(header -> header.line.number() == row);
        return Optional.of(new PlainHeader(
                sheet,
                new Line(0, Collections.nCopies(top.getFirst().cells().size(), Cell.EMPTY)),
                top,
                hasColumns,
                ""));
    }

    private static Optional<PlainHeader> guess(Sheet sheet) throws IOException {
        List<Line> top = HeaderRow.topOf(sheet, 0);
        if (top.isEmpty()) return Optional.empty();
        long usual = top.stream().mapToLong(PlainHeader::filled).sorted().toArray()[top.size() / 2];
        int at = 0;
        while (2 * filled(top.get(at)) <= usual && !isOverAnIndex(top.get(at), usual)) at++;
        Line line = top.get(at);
        String doubt = "";
        if (isAllNumbers(line)) doubt = "Row %d has only numbers, so it is hardly the header.".formatted(line.number());
        else if (at > 0 && !isRemark(top.get(at - 1), line))
            doubt = "Row %d and row %d could each be the header."
                    .formatted(top.get(at - 1).number(), line.number());
        boolean hasColumns = line.cells().size() > 1
                && !(isAllNumbers(line) && top.getFirst().cells().size() == 1);
        return Optional.of(new PlainHeader(sheet, line, top.subList(at + 1, top.size()), hasColumns, doubt));
    }

    private static long filled(Line line) {
        return line.cells().stream().filter(cell -> !cell.text().isBlank()).count();
    }

    /** A first column that numbers the rows often has no name. */
    private static boolean isOverAnIndex(Line line, long columns) {
        return columns == 2 && line.at(0).isEmpty() && !line.at(1).isEmpty();
    }

    /** A title, something like "Date:" with its value, or anything with an empty row under it. */
    private static boolean isRemark(Line above, Line header) {
        return filled(above) == 1 || above.at(0).text().endsWith(":") || above.number() + 1 < header.number();
    }

    private static boolean isAllNumbers(Line line) {
        return line.cells().stream()
                .allMatch(cell -> cell.isEmpty()
                        || cell.type() == CellType.NUMBER
                        || NUMBER.matcher(cell.text()).matches());
    }

    private long rowsThatFit() {
        int width = line.cells().size();
        return next.stream()
                .filter(row -> row.cells().size() <= width && (row.cells().size() > 1 || width == 1))
                .count();
    }

    /** A workbook leaves out a row's empty cells at the end, so its header may be shorter than its rows. */
    int width() {
        return sheet instanceof CsvSheet
                ? line.cells().size()
                : Stream.concat(Stream.of(line), next.stream())
                        .mapToInt(row -> row.cells().size())
                        .max()
                        .orElseThrow();
    }

    /** Whether a column that has no name has values, which are then put under its letter. */
    boolean hasValuesIn(int column) {
        return line.number() == 0
                || next.stream().anyMatch(row -> !row.at(column).text().isBlank());
    }
}
