package dev.sluice.data.sheet;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.DirectObjects;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sheet.Sheet.Line;
import dev.sluice.data.text.Cell;
import dev.sluice.data.text.Cell.CellType;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.node.ObjectNode;

/** The rows under a header, as values. The file is read twice, first to learn how it writes numbers and dates. */
final class SheetRows {
    /** @param values without those of empty cells. A reference is still the text that names its object */
    record Row(long number, ObjectNode values) {}

    private final HeaderRow header;
    private final ImportHints hints;
    private final CellParser cells;
    private final boolean[] ignored;
    private final Set<String> forms;
    private Line last;
    private long rowCount;
    private long shortRows;

    /** @param untyped the properties whose values are text, or whatever else a workbook says that they are */
    SheetRows(HeaderRow header, ImportHints hints, Optional<ZoneId> zone, Set<String> untyped) {
        this.header = header;
        this.hints = hints;
        cells = new CellParser(
                hints, hints.zone().or(() -> zone), header.sheet().usesDecimalPoint(), untyped);
        ignored = new boolean[header.columns().size()];
        for (int i = 0; i < ignored.length; i++) ignored[i] = header.isIgnored(i, hints);
        forms = header.forms();
        last = header.line();
    }

    static SheetRows of(List<Sheet> sheets, DirectObjects objects, ImportHints hints) throws IOException {
        return new SheetRows(HeaderRow.find(sheets, objects.dataClass(), hints), hints, objects.zone(), Set.of());
    }

    HeaderRow header() {
        return header;
    }

    /** Those that have a column. */
    List<Property> properties() {
        return IntStream.range(0, ignored.length)
                .filter(i -> !ignored[i])
                .boxed()
                .flatMap(i -> header.columns().get(i).stream())
                .toList();
    }

    /** Known after {@link #scan}. */
    long count() {
        return Math.max(0, rowCount - requireNonNullElse(hints.footer(), 0));
    }

    /** The caller closes it. */
    Stream<Line> lines() throws IOException {
        return header.rows().limit(count());
    }

    /** The first pass over a file whose header is to name that class's properties. */
    void scan(DataClass dataClass) throws IOException {
        header.check(dataClass, "property", hints);
        scan();
    }

    /**
     * Those that can be read, until there are problems enough. Call {@link #scan} first, and close it. Whoever keeps a row counts its memory.
     */
    Stream<Row> rows(RowProblems problems) throws IOException {
        return lines().takeWhile(_ -> !problems.isFull())
                .map(line -> Memory.scoped(() -> read(line, problems)))
                .flatMap(Optional::stream);
    }

    /** The first pass over the file. */
    void scan() throws IOException {
        try (Stream<Line> rows = header.rows()) {
            rows.forEach(this::observe);
        } catch (UncheckedIOException e) {
            if (e.getCause() instanceof RowSize.TooLong tooLong)
                throw new Failure(
                        Failure.TOO_LARGE,
                        "The row after row %d is too long, or has a quote that is not closed. %s"
                                .formatted(last.number(), tooLong.getMessage()));
            throw Failure.validation(
                    "The row after row %d has a quote that is not closed, or has text behind it. Inside quotes, write a quote as two."
                            .formatted(last.number()));
        }
        if (hints.footer() == null && rowCount > 0) requireNoFooter();
    }

    /** A total or a remark under a table would pass for an object wherever its first column is text. */
    private void requireNoFooter() {
        String first = last.cells().stream()
                .filter(cell -> !cell.isEmpty())
                .findFirst()
                .orElseThrow()
                .text();
        boolean isTotal =
                header.columns().size() > 1 && CellEscape.TOTAL.matcher(first).matches();
        if (!isTotal && !(isShort(last) && shortRows == 1 && rowCount > 1)) return;
        String why = isTotal
                ? "looks like a total"
                : "is the only one with fewer cells than the header, like a remark or a row that was cut off";
        throw ImportHints.needed(
                Problem.Code.NEEDS_FOOTER,
                "Row %d, the last, %s.".formatted(last.number(), why),
                "To leave it out say footer=1, and to keep it footer=0.");
    }

    /** A workbook leaves out the empty cells at the end of any row, so only in CSV does this say anything. */
    private boolean isShort(Line line) {
        return header.sheet() instanceof CsvSheet
                && line.cells().size() < header.columns().size();
    }

    private void observe(Line line) {
        header.requireNoSecondHeader(line, forms);
        last = line;
        rowCount++;
        if (isShort(line)) shortRows++;
        for (int i = 0; i < ignored.length; i++) {
            Optional<Property> property = header.columns().get(i);
            if (!ignored[i] && property.isPresent()) cells.observe(property.get(), line.at(i));
        }
    }

    /** Only its unique values, and of those only the ones that can be read. */
    Row readKeys(Line line) {
        ObjectNode values = Json.object();
        for (int i = 0; i < ignored.length; i++) {
            Property key = header.columns().get(i).filter(Property::unique).orElse(null);
            if (ignored[i] || key == null) continue;
            Cell cell = line.at(i);
            Failure.attempt(() -> cells.read(key, cell))
                    .flatMap(value -> value)
                    .ifPresent(value -> values.set(key.name(), value));
        }
        return new Row(line.number(), values);
    }

    /** Empty if a cell is wrong. */
    Optional<Row> read(Line line, RowProblems problems) {
        ObjectNode values = Json.object();
        boolean isRead = true;
        for (int i = 0; i < line.cells().size(); i++) {
            if (i < ignored.length && ignored[i]) continue;
            Cell cell = line.at(i);
            Property property = i < ignored.length ? header.columns().get(i).orElse(null) : null;
            isRead &=
                    problems.attempt(line.number(), property == null ? String.valueOf(i + 1) : property.name(), () -> {
                        if (cell.type() == CellType.BROKEN) throw header.sheet().refusal(cell.text());
                        if (property != null)
                            cells.read(property, cell).ifPresent(value -> values.set(property.name(), value));
                        else if (!cell.text().isBlank())
                            throw Failure.validation(
                                    "%s has no header above it. If it is part of the cell before, put that in quotes."
                                            .formatted(Json.quoted(cell.text())));
                    });
        }
        return isRead ? Optional.of(new Row(line.number(), values)) : Optional.empty();
    }
}
