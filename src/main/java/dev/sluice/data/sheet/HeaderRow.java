package dev.sluice.data.sheet;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sheet.Sheet.Line;
import dev.sluice.data.text.Cell;
import dev.sluice.data.text.Cell.CellType;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.dhatim.fastexcel.reader.CellAddress;

/**
 * The row that names the columns, and with it the sheet or separator to read the file by: of the rows near the top, the one
 * with the most cells that name the class's properties.
 *
 * @param columns the property of each cell, where it names one
 * @param next the first few rows under it
 */
record HeaderRow(Sheet sheet, Line line, List<Optional<Property>> columns, List<Line> next) {
    private static final int ROWS_LOOKED_AT = 100;
    private static final Pattern SPACING = Pattern.compile("[\\s\\p{Z}\\p{Cf}_-]+");

    /** Where nothing matches, the widest row is shown, for its columns to be matched by hand. */
    private static final Comparator<HeaderRow> BEST_FIRST = Comparator.comparingLong(HeaderRow::matches)
            .thenComparingLong(header -> header.matches() > 0
                    ? 0
                    : header.line.cells().stream()
                            .filter(cell -> !cell.isEmpty())
                            .count())
            .reversed();

    static HeaderRow find(List<Sheet> sheets, DataClass dataClass, ImportHints hints) throws IOException {
        List<HeaderRow> candidates = new ArrayList<>();
        for (Sheet sheet : sheets) bestIn(sheet, dataClass, hints).ifPresent(candidates::add);
        HeaderRow best = candidates.stream()
                .min(BEST_FIRST.thenComparingLong(HeaderRow::overflow))
                .orElseThrow(HeaderRow::none);
        if (best.matches() == 0) return best;
        List<String> tied = candidates.stream()
                .filter(other -> other.matches() == best.matches())
                .map(other -> other.sheet.name())
                .distinct()
                .toList();
        if (tied.size() > 1)
            throw ImportHints.needed(
                    Problem.Code.NEEDS_SHEET,
                    "Several sheets have these columns: %s.".formatted(String.join(", ", tied)),
                    "Say which with sheet.");

        return best;
    }

    static Failure none() {
        return Failure.validation(
                "The file is empty, or its first row has a quote that is not closed or has text behind it.");
    }

    /** Its first few lines that are not blank. */
    static List<Line> topOf(Sheet sheet, int fromRow) throws IOException {
        List<Line> top = new ArrayList<>();
        try (Stream<Line> lines = sheet.lines()) {
            lines.filter(line -> line.number() >= fromRow && !line.isBlank())
                    .limit(ROWS_LOOKED_AT)
                    .map(Memory::kept)
                    .forEach(top::add);
        } catch (UncheckedIOException _) {
            // With the wrong separator, quotes stand in the wrong places. With the right one, the import names the row.
        }
        return top;
    }

    private static Optional<HeaderRow> bestIn(Sheet sheet, DataClass dataClass, ImportHints hints) throws IOException {
        List<Line> top = topOf(sheet, 0);
        Function<String, Optional<Property>> lookUp = byName(dataClass, hints);
        List<HeaderRow> candidates = new ArrayList<>();
        for (int i = 0; i < top.size(); i++) {
            var columns =
                    top.get(i).cells().stream().map(Cell::text).map(lookUp).toList();
            candidates.add(new HeaderRow(sheet, top.get(i), columns, top.subList(i + 1, top.size())));
        }
        return candidates.stream().min(BEST_FIRST);
    }

    /** As the caller has matched it; else by its name as it is; else by its name or label in any case and spacing. */
    private static Function<String, Optional<Property>> byName(DataClass dataClass, ImportHints hints) {
        Map<String, Property> matched = new HashMap<>();
        hints.columns()
                .forEach((column, property) -> matched.put(
                        normalized(column),
                        Named.find(dataClass.definition().properties(), property)
                                .filter(own -> !own.readOnly())
                                .orElseGet(() -> dataClass.writable(property))));
        List<Property> properties = dataClass.definition().properties();
        Map<String, Property> loosely = new HashMap<>();
        properties.forEach(property -> loosely.putIfAbsent(normalized(property.name()), property));
        properties.stream()
                .filter(property -> property.label() != null)
                .forEach(property -> loosely.putIfAbsent(normalized(requireNonNull(property.label())), property));
        return text -> text.isBlank() || text.length() > 200
                ? Optional.empty()
                : Optional.ofNullable(matched.get(normalized(text)))
                        .or(() -> Named.find(properties, text))
                        .or(() -> Optional.ofNullable(loosely.get(normalized(text))));
    }

    static boolean couldName(String text, Property property) {
        return text.length() <= 200 && normalized(text).equals(normalized(property.name()));
    }

    static String normalized(String text) {
        return SPACING.matcher(Texts.fold(Normalizer.normalize(text, Normalizer.Form.NFC)))
                .replaceAll("");
    }

    private long matches() {
        return columns.stream().flatMap(Optional::stream).distinct().count();
    }

    /** How many of the next rows have cells beyond the header's. */
    private long overflow() {
        return next.stream()
                .filter(row -> row.cells().size() > line.cells().size())
                .count();
    }

    List<ImportPreview.Column> described(ImportHints hints) {
        return IntStream.range(0, columns.size())
                .filter(i -> !line.at(i).text().isBlank() && line.at(i).type() != CellType.BROKEN)
                .mapToObj(i -> new ImportPreview.Column(
                        line.at(i).text(),
                        columns.get(i).map(Property::name).orElse(null),
                        isIgnored(i, hints),
                        next.stream()
                                .filter(row -> row.at(i).type() != CellType.BROKEN)
                                .map(row -> Texts.shorten(row.at(i).text(), 100))
                                .filter(text -> !text.isBlank())
                                .findFirst()
                                .orElse("")))
                .toList();
    }

    Set<String> forms() {
        return columns.stream()
                .flatMap(Optional::stream)
                .map(property -> normalized(property.name()))
                .collect(Collectors.toSet());
    }

    /**
     * Two tables that were pasted together would lose the rows of one, or have them land in the wrong columns.
     *
     * @param forms its {@link #forms}, which would be slow to work out for each row
     */
    void requireNoSecondHeader(Line other, Set<String> forms) {
        List<String> cells = other.cells().stream()
                .map(Cell::text)
                .filter(text -> !text.isBlank())
                .toList();
        Predicate<String> isColumn = text -> text.length() <= 200 && forms.contains(normalized(text));
        if (cells.size() > 1
                && cells.stream().allMatch(isColumn)
                && cells.stream().distinct().count() > 1) {
            throw Failure.validation("Rows %d and %d both name columns, and differently. Import one table at a time."
                    .formatted(Math.min(line.number(), other.number()), Math.max(line.number(), other.number())));
        }
    }

    /** @param noun what messages call a property */
    void check(DataClass dataClass, String noun, ImportHints hints) throws IOException {
        for (Cell cell : line.cells())
            if (cell.type() == CellType.BROKEN) throw sheet.refusal("Row %d: %s".formatted(line.number(), cell.text()));
        try (Stream<Line> lines = sheet.lines()) {
            lines.takeWhile(above -> above.number() < line.number())
                    .forEach(above -> requireNoSecondHeader(above, forms()));
        }
        String choices = Texts.choices(Named.names(dataClass.definition().properties()));
        if (matches() == 0)
            throw Failure.validation(
                    "No row near the top names a %s of %s. %s".formatted(noun, dataClass.name(), choices));
        Set<Property> seen = new HashSet<>();
        for (int i = 0; i < columns.size(); i++) {
            String name = line.at(i).text();
            if (isIgnored(i, hints) || name.isBlank()) continue;
            String where = "Row %d, column %s: ".formatted(line.number(), Json.quoted(name));
            Property property = columns.get(i)
                    .orElseThrow(() -> ImportHints.needed(
                            Problem.Code.GENERAL,
                            where + "%s has no such %s.".formatted(dataClass.name(), noun),
                            "Match it to one with columns, or leave it out with ignore. " + choices));
            if (!seen.add(property))
                throw Failure.validation(where + "An earlier column is also %s.".formatted(property.name()));
        }
        for (Property property : dataClass.definition().properties())
            // A row that updates an object need not repeat its values.
            if (!seen.contains(property)
                    && (hints.upsertBy() == null
                            ? property.needsValue()
                            : property.name().equals(hints.upsertBy())))
                throw Failure.validation(
                        "Row %d has no column %s, which is required.".formatted(line.number(), property.name()));
    }

    boolean isIgnored(int column, ImportHints hints) {
        // An export has these too.
        if (columns.get(column).filter(Property::readOnly).isPresent()) return true;
        return hints.ignore().stream().anyMatch(name -> normalized(name).equals(normalized(nameOf(line, column))));
    }

    /** One that has no name goes by its letter. */
    static String nameOf(Line header, int column) {
        String text = header.at(column).text();
        return text.isBlank() ? CellAddress.convertNumToColString(column) : text;
    }

    /** The rows of data. A header that comes again, as in files that were joined, is skipped. */
    Stream<Line> rows() throws IOException {
        return sheet.lines()
                .filter(row -> row.number() > line.number()
                        && !row.isBlank()
                        && (columns.size() < 2 || !row.cells().equals(line.cells())));
    }
}
