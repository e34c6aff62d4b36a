package dev.sluice.data.sheet;

import dev.sluice.data.classes.Property;
import dev.sluice.data.text.Cell;
import dev.sluice.data.text.Cell.CellType;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import java.math.BigDecimal;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.DecimalNode;

/** Reads cells as values of their columns' properties. */
final class CellParser {
    private static final Pattern DAY_OR_MONTH_FIRST = Pattern.compile("\\d{1,2}[-/]");
    private static final Pattern SHORT_YEAR = Pattern.compile("\\d{1,2}[-/. ]\\w+[-/. ]\\d{2}( .*)?");
    private static final Pattern LEADING_ZERO = Pattern.compile("0\\d");
    private static final Pattern YES = Pattern.compile("(?i)true|yes|y|1");
    private static final Pattern NO = Pattern.compile("(?i)false|no|n|0");
    private static final Pattern EXPONENT = Pattern.compile("\\d[eE]");

    private final ImportHints hints;
    private final Optional<ZoneId> zone;
    private final boolean usesDecimalPoint;
    private final Set<String> untyped;
    private final ColumnFormat<ImportHints.Decimal, BigDecimal> numbers =
            new ColumnFormat<>(List.of(ImportHints.Decimal.values()), NumberParser::read);
    private final ColumnFormat<ImportHints.Dates, DateParser.Moment> moments =
            new ColumnFormat<>(List.of(ImportHints.Dates.values()), DateParser::read);

    CellParser(ImportHints hints, Optional<ZoneId> zone, boolean usesDecimalPoint, Set<String> untyped) {
        this.untyped = untyped;
        this.hints = hints;
        this.zone = zone;
        this.usesDecimalPoint = usesDecimalPoint;
    }

    /** Is called for every cell before any is read. */
    void observe(Property property, Cell cell) {
        if (cell.type() != CellType.TEXT || cell.isEmpty() || property.list()) return;
        String text = trimmed(cell.text());
        if (property.type().isNumber() && (text.contains(".") || text.contains(",")))
            numbers.observe(property.name(), text);
        if ((property.type() == Type.DATE || property.type() == Type.DATETIME)
                && DAY_OR_MONTH_FIRST.matcher(text).lookingAt()) moments.observe(property.name(), text);
    }

    /** Nothing for an empty cell, whose property then gets its default. */
    Optional<JsonNode> read(Property property, Cell cell) {
        if (cell.isEmpty()
                || (property.type() != Type.STRING && trimmed(cell.text()).isEmpty())) return Optional.empty();
        String text = CellEscape.remove(cell.text(), property).orElse(null);
        if (text == null) return Optional.of(Json.NULL);
        if (property.type() == Type.JSON || (property.list() && text.startsWith("[")))
            return Optional.of(Json.parse(text));
        if (!property.list()) return Optional.of(one(property, text, cell.type()));
        // Commas separate numbers only when they can't be part of one.
        String separator = text.contains(";") || text.contains("\n")
                ? "[;\\r\\n]"
                : property.type().isNumber() ? ",\\h" : ",";
        return Optional.of(Json.array()
                .addAll(Pattern.compile(separator)
                        .splitAsStream(text)
                        .map(CellParser::trimmed)
                        .filter(item -> !item.isEmpty())
                        .map(item -> one(property, item, cell.type()))
                        .toList()));
    }

    private JsonNode one(Property property, String whole, CellType type) {
        if (untyped.contains(property.name())) return asItIs(whole, type);
        if (property.type() == Type.STRING) return Json.of(whole);
        String text = trimmed(whole);
        return switch (property.type()) {
            case INTEGER, DECIMAL ->
                type == CellType.NUMBER ? DecimalNode.valueOf(new BigDecimal(text)) : number(property, text);
            case DATE, DATETIME -> moment(property, text);
            case BOOLEAN ->
                YES.matcher(text).matches()
                        ? Json.of(true)
                        : NO.matcher(text).matches() ? Json.of(false) : Json.of(text);
            case ENUM -> {
                List<String> alike = property.values().stream()
                        .filter(value -> Texts.fold(value).equals(Texts.fold(text)))
                        .toList();
                yield Json.of(property.values().contains(whole) ? whole : alike.size() == 1 ? alike.getFirst() : text);
            }
            default -> Json.of(text);
        };
    }

    /** A number whose format gives it leading zeros is a code. */
    static JsonNode asItIs(String text, CellType type) {
        if (type == CellType.BOOLEAN) return Json.of(Boolean.parseBoolean(text));
        return type == CellType.NUMBER && !LEADING_ZERO.matcher(text).lookingAt()
                ? Json.of(new BigDecimal(text))
                : Json.of(text);
    }

    private JsonNode number(Property property, String text) {
        boolean whole = property.type() == Type.INTEGER;
        if (whole && EXPONENT.matcher(text).find())
            throw Failure.validation(
                    "%s may have lost digits in a spreadsheet. Format the column as a number.".formatted(text));
        List<BigDecimal> meanings = numbers
                .meanings(
                        property.name(),
                        text,
                        hints.decimal(),
                        usesDecimalPoint && !text.contains(",") ? ImportHints.Decimal.POINT : null)
                .stream()
                .filter(number -> !whole || number.stripTrailingZeros().scale() <= 0)
                .toList();
        if (meanings.size() > 1)
            throw ImportHints.needed(
                    Problem.Code.NEEDS_DECIMAL_MARK,
                    "%s can be %s or %s."
                            .formatted(
                                    text,
                                    meanings.getFirst().toPlainString(),
                                    meanings.getLast().toPlainString()),
                    "Say which with decimal=point or decimal=comma.");
        // Text that isn't a number is passed on, so that the property refuses it with its own message.
        return meanings.isEmpty() ? Json.of(text) : DecimalNode.valueOf(meanings.getFirst());
    }

    private JsonNode moment(Property property, String text) {
        if (SHORT_YEAR.matcher(text).matches())
            throw Failure.validation("%s doesn't say its century. Write years with four digits.".formatted(text));
        List<DateParser.Moment> meanings = moments.meanings(
                property.name(),
                text,
                hints.dates() == null && DateParser.isDotted(text) ? ImportHints.Dates.DMY : hints.dates(),
                null);
        if (meanings.isEmpty()) return Json.of(text);
        DateParser.Moment moment = meanings.getFirst();
        if (meanings.size() > 1) {
            throw ImportHints.needed(
                    Problem.Code.NEEDS_DATE_ORDER,
                    "%s can be %s or %s."
                            .formatted(
                                    text,
                                    moment.at().toLocalDate(),
                                    meanings.getLast().at().toLocalDate()),
                    "Say which with dates=dmy or dates=mdy.");
        }
        if (property.type() == Type.DATE)
            return Json.of(
                    moment.at().toLocalTime().equals(LocalTime.MIDNIGHT)
                            ? moment.at().toLocalDate().toString()
                            : text);
        ZoneId in = moment.offset() != null
                ? moment.offset()
                : zone.orElseThrow(() -> ImportHints.needed(
                        Problem.Code.NEEDS_TIME_ZONE,
                        "%s has no zone.".formatted(text),
                        "Say which with timeZone, such as timeZone=UTC."));
        return Json.of(moment.at().atZone(in).toInstant().toString());
    }

    /** Also of no-break spaces. */
    static String trimmed(String text) {
        return text.replace('\u00a0', ' ').strip();
    }

    /**
     * Works out which of two formats each column uses, such as day or month first. A value that fits only one format decides for the
     * ambiguous values in its column, unless the column has values of both formats.
     */
    static final class ColumnFormat<F, V> {
        private final List<F> formats;
        private final BiFunction<String, F, Optional<V>> reader;
        private final Map<Object, Set<F>> seenByColumn = new HashMap<>();

        ColumnFormat(List<F> formats, BiFunction<String, F, Optional<V>> reader) {
            this.formats = formats;
            this.reader = reader;
        }

        void observe(Object column, String text) {
            List<F> possible = formats.stream()
                    .filter(format -> reader.apply(text, format).isPresent())
                    .toList();
            if (possible.size() == 1)
                seenByColumn.computeIfAbsent(column, _ -> new HashSet<>()).addAll(possible);
        }

        /** The different things that the text can mean: none, one or, where it is ambiguous, two. */
        List<V> meanings(Object column, String text, @Nullable F given, @Nullable F usual) {
            if (given != null) return reader.apply(text, given).stream().toList();
            List<V> all = formats.stream()
                    .flatMap(format -> reader.apply(text, format).stream())
                    .distinct()
                    .toList();
            if (all.size() < 2) return all;
            Set<F> seen = seenByColumn.getOrDefault(column, Set.of());
            if (seen.size() == 1) return meanings(column, text, seen.iterator().next(), null);
            return seen.isEmpty() && usual != null ? meanings(column, text, usual, null) : all;
        }
    }
}
