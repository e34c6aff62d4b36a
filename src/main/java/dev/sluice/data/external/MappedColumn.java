package dev.sluice.data.external;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.DataStore;
import dev.sluice.data.classes.Property;
import dev.sluice.data.external.ColumnInfo.Kind;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.Sql;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.DecimalNode;
import tools.jackson.databind.node.LongNode;
import tools.jackson.databind.node.StringNode;

/** A property on its column: how its values are read, compared and written. Values go to the database as text in the column's own spelling. */
record MappedColumn(Property property, ColumnInfo column, Dialect dialect, ZoneId zone) {
    private static final LocalDateTime EARLIEST = LocalDateTime.of(1, 1, 2, 0, 0);
    private static final LocalDateTime LATEST = LocalDateTime.of(9999, 12, 31, 0, 0);
    private static final DateTimeFormatter TIME = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSSSS");

    /** Whether the property's type can stand for the column's. Any column can be read as a string. */
    boolean fits() {
        Kind kind = column.kind();
        return switch (property.type()) {
            case STRING, REFERENCE -> true;
            case ENUM -> kind == Kind.TEXT || kind == Kind.ENUM;
            case INTEGER ->
                kind == Kind.INTEGER
                        || column.type().equals("tinyint(1)")
                        || column.scale().equals(Optional.of(0));
            case DECIMAL -> kind == Kind.INTEGER || kind == Kind.DECIMAL || kind == Kind.FLOAT;
            case BOOLEAN -> kind == Kind.BOOLEAN || (kind == Kind.INTEGER && !isPostgres());
            case DATE -> kind == Kind.DATE;
            case DATETIME -> kind == Kind.TIMESTAMP || kind == Kind.INSTANT;
            case JSON -> kind == Kind.JSON || kind == Kind.TEXT;
        };
    }

    /** What it is treated as. {@code OTHER} stands for the text of whatever it has. */
    Kind kind() {
        Kind kind = column.kind();
        return switch (property.type()) {
            case STRING, ENUM ->
                kind == Kind.TEXT || kind == Kind.ENUM || kind == Kind.UUID || kind == Kind.BINARY ? kind : Kind.OTHER;
            case INTEGER -> kind == Kind.BOOLEAN ? Kind.INTEGER : kind;
            case BOOLEAN -> Kind.BOOLEAN;
            case REFERENCE -> kind == Kind.JSON ? Kind.OTHER : kind;
            default -> kind;
        };
    }

    boolean isWritable() {
        return !column.isComputed()
                && kind() != Kind.OTHER
                && (kind() != Kind.BINARY || property.type() == Type.REFERENCE);
    }

    boolean isNumber() {
        return kind() == Kind.INTEGER || kind() == Kind.DECIMAL || kind() == Kind.FLOAT;
    }

    private boolean isPostgres() {
        return dialect == Dialect.POSTGRESQL;
    }

    /** The column itself, which an index has. */
    Sql raw(String alias) {
        return Sql.of(alias + "." + dialect.quoted(column.name()));
    }

    /** In a type that every use of it understands. */
    Sql value(String alias) {
        Sql raw = raw(alias);
        return switch (kind()) {
            case TEXT -> isPostgres() && column.collation() != null ? text(raw) : raw;
            case ENUM -> isPostgres() ? text(raw) : Sql.format("concat({})", raw);
            case OTHER -> text(raw);
            case UUID -> property.type() == Type.REFERENCE ? raw : text(raw);
            case BINARY -> Sql.format("hex({})", raw);
            case BOOLEAN -> isPostgres() ? raw : Sql.format("({} <> 0)", raw);
            // As it is shown, and not the nearest double.
            case FLOAT -> column.baseType().equals("float") ? Sql.format("(cast({} as char) + 0e0)", raw) : raw;
            default -> raw;
        };
    }

    Sql text(Sql value) {
        return Sql.format(isPostgres() ? "cast({} as text)" : "cast({} as char)", value);
    }

    /** Reads what {@link #value} gave. */
    JsonNode read(ResultSet row, int index) throws SQLException {
        JsonNode value = switch (kind()) {
            case DATE, TIMESTAMP, INSTANT -> time(row, index);
            case BOOLEAN -> row.getObject(index) == null ? Json.NULL : BooleanNode.valueOf(row.getBoolean(index));
            default -> {
                String text = row.getString(index);
                yield text == null
                        ? Json.NULL
                        : isNumber()
                                ? number(text)
                                : property.type() == Type.JSON ? json(text) : StringNode.valueOf(text);
            }
        };
        return property.type() == Type.REFERENCE && !value.isNull() && !value.isString()
                ? StringNode.valueOf(Json.spliced(value))
                : value;
    }

    /** NaN and infinity have no place in JSON, so they count as unset. */
    JsonNode number(String text) {
        if (!Character.isDigit(text.charAt(text.length() - 1))) return Json.NULL;
        var number = new BigDecimal(text);
        if (kind() == Kind.FLOAT) number = number.stripTrailingZeros();
        if (property.type() == Type.INTEGER && number.toBigInteger().bitLength() < Long.SIZE)
            return LongNode.valueOf(number.longValue());
        return DecimalNode.valueOf(number.setScale(
                Math.max(number.scale(), requireNonNullElse(property.scale(), 0)), RoundingMode.UNNECESSARY));
    }

    private static JsonNode json(String text) {
        return Json.tryParse(text).orElseGet(() -> StringNode.valueOf(text));
    }

    /** MySQL's zero dates count as unset, and what lies outside Sluice's years as their first or last day. */
    private JsonNode time(ResultSet row, int index) throws SQLException {
        if (!isPostgres() && requireNonNullElse(row.getString(index), "-00").matches("(\\d{4}(-\\d\\d)?)?-00.*"))
            return Json.NULL;
        Class<?> type = kind() == Kind.DATE
                ? LocalDate.class
                : kind() == Kind.INSTANT ? OffsetDateTime.class : LocalDateTime.class;
        Object found = row.getObject(index, type);
        LocalDateTime time = switch (found) {
            case LocalDate date -> date.atStartOfDay();
            // The driver gives these in UTC.
            case OffsetDateTime instant -> instant.toLocalDateTime();
            case LocalDateTime local -> local;
            case null, default -> null;
        };
        if (time == null) return Json.NULL;
        time = time.getYear() < 1 ? EARLIEST : time.getYear() > 9999 ? LATEST : time;
        return StringNode.valueOf(
                kind() == Kind.DATE
                        ? time.toLocalDate().toString()
                        : time.atZone(kind() == Kind.INSTANT ? ZoneOffset.UTC : zone)
                                .toInstant()
                                .toString());
    }

    /** The value as the database spells it, or nothing if no row can have it. */
    Optional<String> spelled(JsonNode value) {
        String text = property.type() == Type.JSON ? Json.text(value) : Json.spliced(value);
        boolean isKey = property.type() == Type.REFERENCE;
        try {
            return Optional.ofNullable(
                    switch (kind()) {
                        case INTEGER ->
                            !isKey
                                            || (Ids.isNumber(text)
                                                    && new BigInteger(text).bitLength() < (isPostgres() ? 64 : 65))
                                    ? text
                                    : null;
                        case DECIMAL, FLOAT -> text.matches("-?\\d+(\\.\\d+)?") ? text : null;
                        case BOOLEAN -> text.equals("true") ? "1" : text.equals("false") ? "0" : null;
                        case UUID -> ValueType.id(text).isPresent() ? text : null;
                        case BINARY -> text.matches("[0-9A-F]*") && text.length() % 2 == 0 ? text : null;
                        case ENUM -> column.labels().contains(text) ? text : null;
                        case DATE -> LocalDate.parse(text).toString();
                        case TIMESTAMP -> TIME.format(Instant.parse(text).atZone(zone));
                        case INSTANT -> Instant.parse(text).toString();
                        case TEXT, JSON, OTHER -> text;
                    });
        } catch (DateTimeException _) {
            return Optional.empty();
        }
    }

    /** Like {@link #spelled}, for a value that is to be stored. */
    @Nullable
    String stored(JsonNode value) {
        if (Json.isAbsent(value)) return null;
        return spelled(value)
                .orElseThrow(() -> property.objectClass() != null
                        ? DataStore.missingTarget(property, value.stringValue())
                        : refused("%s doesn't fit its column, which is %s."
                                .formatted(Json.quoted(value), column.type())));
    }

    /** For an insert or an update. */
    Sql written(JsonNode value) {
        String text = stored(value);
        // Both databases would cut off the spaces at the end without a word, and PostgreSQL's error names no column.
        if (text != null
                && column.length()
                        .filter(most -> text.codePointCount(0, text.length()) > most)
                        .isPresent())
            throw refused("%s can have at most %s."
                    .formatted(property.name(), Texts.count(column.length().orElseThrow(), "character")));
        if (isPostgres()) return Sql.param(text == null ? null : new DatabaseSession.Untyped(text));
        if (kind() == Kind.BINARY) return Sql.format("unhex({})", Sql.param(text));
        return Sql.param(text != null && (isNumber() || kind() == Kind.BOOLEAN) ? new BigDecimal(text) : text);
    }

    private Failure refused(String message) {
        return Failure.validationAt(Json.pointer("", property.name()), message);
    }

    /** Its type in PostgreSQL, wide enough for any value of its property. */
    String postgresType() {
        return switch (kind()) {
            case INTEGER -> property.type() == Type.DECIMAL ? "numeric" : "bigint";
            case TEXT, ENUM, BINARY, OTHER -> "text";
            default -> column.baseType();
        };
    }

    /** A value that {@link #spelled} gave, to compare the column with. */
    Sql compared(String text) {
        if (isPostgres())
            return Sql.format("cast({} as " + postgresType() + ")", Sql.param(new DatabaseSession.Untyped(text)));
        return switch (kind()) {
            case INTEGER, DECIMAL, FLOAT, BOOLEAN -> Sql.param(new BigDecimal(text));
            case DATE -> Sql.format("cast({} as date)", Sql.param(text));
            case TIMESTAMP -> Sql.format("cast({} as datetime(6))", Sql.param(text));
            case BINARY -> Sql.format("unhex({})", Sql.param(text));
            // In the column's own collation, or MySQL would refuse some characters, or not use the index.
            case TEXT, ENUM ->
                Sql.format("convert({} using %s) collate %s".formatted(charset(), column.collation()), Sql.param(text));
            default -> Sql.param(text);
        };
    }

    /** In MySQL, a collation's name starts with that of its character set. */
    String charset() {
        return requireNonNull(column.collation()).replaceFirst("_.*", "");
    }
}
