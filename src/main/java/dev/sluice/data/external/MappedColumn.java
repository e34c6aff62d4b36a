package dev.sluice.data.external;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.Change;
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
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A property on its column: how its values are read, compared and written. Values go to the database as text in the column's own spelling. */
record MappedColumn(Property property, ColumnInfo column, Dialect dialect, ZoneId zone) {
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

    boolean isPostgres() {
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
            case INTEGER -> column.baseType().equals("bit") ? Sql.format("({} + 0)", raw) : raw;
            default -> raw;
        };
    }

    Sql text(Sql value) {
        return Sql.format(isPostgres() ? "cast({} as text)" : "cast({} as char)", value);
    }

    /** Reads what {@link #value} gave. */
    JsonNode read(ResultSet row, int index) throws SQLException {
        return new CellReader(this).read(row, index);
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

    /** Its property's value among these, or the text that the database had for it. */
    Sql writtenFrom(JsonNode values) {
        return values.path(Change.EXACT)
                .path(property.name())
                .stringValueOpt()
                .map(text -> Sql.param(isPostgres() ? new DatabaseSession.Untyped(text) : text))
                .orElseGet(() -> written(values.path(property.name())));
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
