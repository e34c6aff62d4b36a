package dev.sluice.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.DecimalNode;
import tools.jackson.databind.node.LongNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A type with its constraints. It gives each value one canonical spelling, so that equal values are equal JSON.
 *
 * @param anyKey for a reference: its ids may be the keys of another database, which are any text, and not only Sluice's own
 */
@PluginApi(partly = true)
public record ValueType(
        Type type,
        boolean list,
        List<String> values,
        @Nullable Integer scale,
        @Nullable JsonNode schema,
        boolean anyKey) {
    private static final int MAX_KEY_LENGTH = 4_000;

    /** Of a decimal, on either side of the point. Without a bound, rounding 1e999999999 would take minutes. */
    static final int MAX_DIGITS = 400;

    /** How a value may be written. */
    @PluginApi
    public enum Spelling {
        /** Only in the JSON type that it is declared with. */
        EXACT,
        /** Numbers and booleans may come as text, as they do from models, forms and URLs. */
        TEXT_TOO
    }

    private static final Pattern ID = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");
    private static final Pattern NUMBER = Pattern.compile("[+-]?\\d{1,400}(\\.\\d{1,400})?([eE][+-]?\\d{1,3})?");

    public ValueType(Type type, boolean list, List<String> values, @Nullable Integer scale, @Nullable JsonNode schema) {
        this(type, list, values, scale, schema, false);
    }

    public ValueType withAnyKey(boolean any) {
        return new ValueType(type, list, values, scale, schema, any && type == Type.REFERENCE);
    }

    public static ValueType of(Type type) {
        return new ValueType(type, false, List.of(), null, null);
    }

    public static Optional<UUID> id(String text) {
        return ID.matcher(text).matches() ? Optional.of(UUID.fromString(text)) : Optional.empty();
    }

    /** Throws, like {@link #accept}, for text that PostgreSQL can't hold. */
    public static JsonNode storable(JsonNode value) {
        if (value.stringValue("").codePoints().anyMatch(c -> c == 0 || Character.getType(c) == Character.SURROGATE)) {
            throw Failure.validation("must not hold a NUL character or half a surrogate pair");
        }
        return value;
    }

    /** The type of one item of a list, or of a value to compare with. It has no scale, so nothing is rounded. */
    public ValueType single() {
        return new ValueType(type, false, values, null, null, anyKey);
    }

    /** Throws a failure whose message starts with "must", for the caller to put a name before. */
    public JsonNode accept(JsonNode value, Spelling spelling) {
        if (Json.isAbsent(value)) return Json.NULL;
        if (!list) return acceptOne(value, spelling);
        if (!value.isArray()) throw wrong("a list", value);
        ArrayNode items = Json.array();
        for (JsonNode item : value) {
            if (item.isNull() && type != Type.JSON) throw Failure.validation("must not have null among its items");
            items.add(acceptOne(item, spelling));
        }
        return items;
    }

    private JsonNode acceptOne(JsonNode given, Spelling spelling) {
        JsonNode value = spelling == Spelling.TEXT_TOO && given.isString() ? fromText(given) : given;
        try {
            return switch (type) {
                case STRING -> value.isString() ? value : refuse(given);
                case BOOLEAN -> value.isBoolean() ? value : refuse(given);
                case INTEGER ->
                    value.isNumber() ? LongNode.valueOf(value.decimalValue().longValueExact()) : refuse(given);
                case DECIMAL ->
                    value.isNumber() ? DecimalNode.valueOf(rounded(value.decimalValue(), scale)) : refuse(given);
                case DATE ->
                    Json.of(inRange(LocalDate.parse(value.stringValue(""))).toString());
                case DATETIME -> Json.of(instant(value.stringValue("")).toString());
                case ENUM -> value.isString() && values.contains(value.stringValue()) ? value : refuse(given);
                case REFERENCE ->
                    (anyKey ? key(value) : id(value.stringValue("")).map(UUID::toString))
                            .map(Json::of)
                            .orElseGet(() -> refuse(given));
                case JSON -> schema == null ? value : JsonSchemas.require(schema, value);
            };
        } catch (ArithmeticException | DateTimeException _) {
            return refuse(given);
        }
    }

    /** A key that is a number may be given as one. */
    public static Optional<String> key(JsonNode value) {
        String text = value.isIntegralNumber() ? value.asString() : value.stringValue("");
        return Optional.of(text).filter(_ -> !text.isEmpty() && text.length() <= MAX_KEY_LENGTH && text.indexOf(0) < 0);
    }

    private JsonNode fromText(JsonNode given) {
        String text = given.stringValue().strip();
        if (type.isNumber() && NUMBER.matcher(text).matches()) return DecimalNode.valueOf(new BigDecimal(text));
        if (type == Type.BOOLEAN && text.matches("(?i)true|false"))
            return BooleanNode.valueOf(Boolean.parseBoolean(text));
        return given;
    }

    private static Instant instant(String text) {
        // PostgreSQL keeps microseconds.
        Instant instant = OffsetDateTime.parse(text).toInstant().truncatedTo(ChronoUnit.MICROS);
        inRange(LocalDate.ofInstant(instant, ZoneOffset.UTC));
        return instant;
    }

    private static LocalDate inRange(LocalDate date) {
        if (date.getYear() < 1 || date.getYear() > 9999) throw Failure.validation("must be in the years 1 to 9999");
        return date;
    }

    private JsonNode refuse(JsonNode value) {
        throw wrong(type == Type.ENUM ? "one of " + String.join(", ", values) : type.description(), value);
    }

    private static Failure wrong(String wanted, JsonNode value) {
        return Failure.validation("must be %s, not %s".formatted(wanted, Json.quoted(value)));
    }

    /** The order of two accepted values that are both set. The database orders them in the same way. */
    public int compare(JsonNode a, JsonNode b) {
        return switch (type) {
            case INTEGER, DECIMAL -> a.decimalValue().compareTo(b.decimalValue());
            case BOOLEAN -> Boolean.compare(a.booleanValue(), b.booleanValue());
            case DATETIME -> Instant.parse(a.stringValue()).compareTo(Instant.parse(b.stringValue()));
            case DATE -> a.stringValue().compareTo(b.stringValue());
            case REFERENCE -> Ids.compare(a.stringValue(), b.stringValue());
            case STRING, ENUM ->
                Arrays.compareUnsigned(
                        Texts.fold(a.stringValue()).getBytes(UTF_8),
                        Texts.fold(b.stringValue()).getBytes(UTF_8));
            case JSON -> throw new IllegalStateException("JSON has no order");
        };
    }

    public boolean hasOrder() {
        return !list && type != Type.JSON;
    }

    /** This type in the plain JSON Schema that every provider takes. */
    public ObjectNode jsonSchema() {
        ObjectNode one = Json.object();
        switch (type) {
            case STRING, REFERENCE -> one.put("type", "string");
            case INTEGER, BOOLEAN -> one.put("type", type.toString());
            case DECIMAL -> one.put("type", "number");
            case DATE -> one.put("type", "string").put("format", "date");
            case DATETIME -> one.put("type", "string").put("format", "date-time");
            case ENUM -> one.put("type", "string").set("enum", Json.of(values));
            case JSON -> {
                if (schema instanceof ObjectNode given) one.setAll(JsonSchemas.portable(given));
            }
        }
        return list ? Json.object().put("type", "array").set("items", one) : one;
    }

    @Override
    public String toString() {
        return list ? "list of " + type : type.toString();
    }

    private static BigDecimal rounded(BigDecimal number, @Nullable Integer scale) {
        if (number.scale() > MAX_DIGITS || (long) number.precision() - number.scale() > MAX_DIGITS) {
            throw Failure.validation("must have at most %d digits on either side of the point".formatted(MAX_DIGITS));
        }
        return number.setScale(scale != null ? scale : Math.max(0, number.scale()), RoundingMode.HALF_UP);
    }
}
