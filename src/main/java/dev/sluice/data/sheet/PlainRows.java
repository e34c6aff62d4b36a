package dev.sluice.data.sheet;

import dev.sluice.data.classes.Property;
import dev.sluice.data.sheet.Sheet.Line;
import dev.sluice.data.text.Cell;
import dev.sluice.data.text.Cell.CellType;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import java.io.IOException;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A CSV or xlsx file's rows as objects, with the header's names as keys. CSV has no types, so its values are text unless someone says otherwise. */
public final class PlainRows {
    /** @param header the number of its row, or 0 if there is none. Null if it is to be found */
    public record Layout(@Nullable Integer header, Map<String, Type> types) {}

    private final ImportHints hints;
    private final PlainHeader header;
    private final Map<String, Type> types;

    private PlainRows(PlainHeader header, ImportHints hints, Map<String, Type> types) {
        this.header = header;
        this.hints = hints;
        this.types = new HashMap<>(types);
    }

    public static void read(
            Upload file, ImportHints hints, Layout layout, Optional<ZoneId> zone, Consumer<? super JsonNode> reader)
            throws IOException {
        file.read(hints, sheets -> {
            new PlainRows(PlainHeader.find(sheets, layout.header()).orElseThrow(HeaderRow::none), hints, layout.types())
                    .read(zone, reader);
            return true;
        });
    }

    private void read(Optional<ZoneId> zone, Consumer<? super JsonNode> reader) throws IOException {
        List<Optional<String>> keys = keys();
        if (hints.decimal() != null || hints.dates() != null) addHintedTypes(keys);
        Set<String> untyped = keys.stream()
                .flatMap(Optional::stream)
                .filter(key -> !types.containsKey(key))
                .collect(Collectors.toSet());
        var sheet = new SheetRows(headerRow(keys), hints, zone, untyped);
        sheet.scan();
        List<Property> columns = sheet.properties();
        var problems = new RowProblems();
        try (Stream<SheetRows.Row> rows = sheet.rows(problems)) {
            rows.forEach(row -> {
                ObjectNode values = Json.object();
                for (Property column : columns) {
                    JsonNode value = row.values().path(column.name()).missingAs(Json.NULL);
                    if (untyped.contains(column.name())) values.set(column.name(), value);
                    else
                        problems.attempt(
                                row.number(),
                                column.name(),
                                () -> values.set(column.name(), column.accept(value, ValueType.Spelling.EXACT)));
                }
                if (problems.isEmpty()) reader.accept(values);
            });
        }
        problems.throwIfAny();
    }

    private HeaderRow headerRow(List<Optional<String>> keys) {
        return new HeaderRow(
                header.sheet(),
                header.line(),
                keys.stream()
                        .map(key -> key.map(name -> Property.of(name, types.getOrDefault(name, Type.STRING))))
                        .toList(),
                header.next());
    }

    /** Each column's. A hint may spell a column in any case and spacing, and its spelling is then the key. */
    private List<Optional<String>> keys() {
        Map<String, String> renamed = new HashMap<>();
        hints.columns().forEach((column, key) -> renamed.put(HeaderRow.normalized(column), key));
        Map<String, String> typed = new HashMap<>();
        types.keySet().forEach(key -> typed.put(HeaderRow.normalized(key), key));
        Set<String> ignored = hints.ignore().stream().map(HeaderRow::normalized).collect(Collectors.toSet());
        List<Optional<String>> keys = new ArrayList<>();
        Set<String> taken = new LinkedHashSet<>();
        for (int i = 0, width = header.width(); i < width; i++) {
            Cell cell = header.line().at(i);
            if (cell.type() == CellType.BROKEN)
                throw header.sheet()
                        .refusal("Row %d: %s".formatted(header.line().number(), cell.text()));
            String name = CellEscape.removeBeforeFormula(CellParser.trimmed(HeaderRow.nameOf(header.line(), i)));
            String form = HeaderRow.normalized(name);
            String key = renamed.getOrDefault(form, typed.getOrDefault(form, name));
            boolean isLeftOut = ignored.contains(form) || (cell.text().isBlank() && !header.hasValuesIn(i));
            keys.add(Optional.of(key).filter(_ -> !isLeftOut));
            if (!isLeftOut && !taken.add(key))
                throw Failure.validation("Row %d has two columns called %s. Rename one, or leave both out with ignore."
                        .formatted(header.line().number(), Json.quoted(key)));
        }
        hints.columns().forEach((column, key) -> requireColumn(column, taken.contains(key), taken));
        types.keySet().forEach(key -> requireColumn(key, taken.contains(key), taken));
        return keys;
    }

    private void requireColumn(String name, boolean isThere, Set<String> all) {
        if (!isThere)
            throw Failure.validation("Row %d has no column %s. %s"
                    .formatted(header.line().number(), Json.quoted(name), Texts.choices(all)));
    }

    /** Whoever says how a file writes decimals or dates wants the columns of those read as such. */
    private void addHintedTypes(List<Optional<String>> keys) throws IOException {
        List<Set<Type>> possible = keys.stream()
                .<Set<Type>>map(_ -> EnumSet.of(Type.DECIMAL, Type.DATE))
                .toList();
        List<Set<Type>> seen =
                keys.stream().<Set<Type>>map(_ -> EnumSet.noneOf(Type.class)).toList();
        var sheet = new SheetRows(headerRow(keys), hints, Optional.empty(), Set.of());
        sheet.scan();
        try (Stream<Line> lines = sheet.lines()) {
            lines.forEach(line ->
                    IntStream.range(0, keys.size()).forEach(i -> observe(line.at(i), possible.get(i), seen.get(i))));
        }
        for (int i = 0; i < keys.size(); i++)
            for (Type type : possible.get(i))
                if (seen.get(i).contains(type)) keys.get(i).ifPresent(key -> types.putIfAbsent(key, type));
    }

    /** Digits alone may be a code, so it takes a decimal mark to show that a column has numbers. */
    private void observe(Cell cell, Set<Type> possible, Set<Type> seen) {
        String text = CellParser.trimmed(cell.text());
        if (text.isEmpty() || possible.isEmpty()) return;
        ImportHints.Decimal mark = hints.decimal();
        ImportHints.Dates order = hints.dates();
        if (mark == null
                || (cell.type() != CellType.NUMBER
                        && NumberParser.read(text, mark).isEmpty())) possible.remove(Type.DECIMAL);
        else if (text.contains(mark == ImportHints.Decimal.COMMA ? "," : ".")) seen.add(Type.DECIMAL);
        if (order != null
                && possible.contains(Type.DATE)
                && DateParser.read(text, order)
                        .filter(moment -> moment.at().toLocalTime().equals(LocalTime.MIDNIGHT))
                        .isPresent()) seen.add(Type.DATE);
        else possible.remove(Type.DATE);
    }
}
