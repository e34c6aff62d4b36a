package dev.sluice.data.external;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.external.ColumnInfo.Kind;
import dev.sluice.data.sql.Sql;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.DecimalNode;
import tools.jackson.databind.node.LongNode;
import tools.jackson.databind.node.StringNode;

/** Turns what a database gives for a column into its property's value. */
record CellReader(MappedColumn column) {
    private static final LocalDateTime EARLIEST = LocalDateTime.of(1, 1, 2, 0, 0);
    private static final LocalDateTime LATEST = LocalDateTime.of(9999, 12, 31, 0, 0);

    JsonNode read(ResultSet row, int index) throws SQLException {
        JsonNode value = switch (column.kind()) {
            case DATE, TIMESTAMP, INSTANT -> time(row, index);
            case BOOLEAN -> row.getObject(index) == null ? Json.NULL : BooleanNode.valueOf(row.getBoolean(index));
            default -> {
                String text = row.getString(index);
                yield text == null
                        ? Json.NULL
                        : column.isNumber()
                                ? number(text)
                                : column.property().type() == Type.JSON ? json(text) : StringNode.valueOf(text);
            }
        };
        return column.property().type() == Type.REFERENCE && !value.isNull() && !value.isString()
                ? StringNode.valueOf(Json.spliced(value))
                : value;
    }

    /** Its text in the database, for a type that has values which {@link #read} can't give as they are. */
    Optional<Sql> storedText(String alias) {
        return switch (column.kind()) {
            case DATE, TIMESTAMP, INSTANT, JSON -> Optional.of(column.text(column.raw(alias)));
            case DECIMAL, FLOAT -> Optional.of(column.text(column.raw(alias))).filter(_ -> column.isPostgres());
            case BOOLEAN -> Optional.of(Sql.format("{} + 0", column.raw(alias))).filter(_ -> !column.isPostgres());
            default -> Optional.empty();
        };
    }

    /** Whether writing what was read would store something else than that text. */
    boolean loses(String stored, JsonNode read) {
        if (read.isNull()) return true;
        return column.kind() == Kind.BOOLEAN
                ? !stored.matches("[01]")
                : column.kind() != Kind.JSON && read.stringValue("").matches("(0001|9999)-.*");
    }

    /** NaN and infinity have no place in JSON, so they count as unset. */
    private JsonNode number(String text) {
        if (!Character.isDigit(text.charAt(text.length() - 1))) return Json.NULL;
        var number = new BigDecimal(text);
        if (column.kind() == Kind.FLOAT) number = number.stripTrailingZeros();
        if (column.property().type() == Type.INTEGER && number.toBigInteger().bitLength() < Long.SIZE)
            return LongNode.valueOf(number.longValue());
        return DecimalNode.valueOf(number.setScale(
                Math.max(number.scale(), requireNonNullElse(column.property().scale(), 0)), RoundingMode.UNNECESSARY));
    }

    private static JsonNode json(String text) {
        return Json.tryParse(text).orElseGet(() -> StringNode.valueOf(text));
    }

    /** MySQL's zero dates count as unset, and what lies outside Sluice's years as their first or last day. */
    private JsonNode time(ResultSet row, int index) throws SQLException {
        if (!column.isPostgres()
                && requireNonNullElse(row.getString(index), "-00").matches("(\\d{4}(-\\d\\d)?)?-00.*"))
            return Json.NULL;
        Class<?> type = column.kind() == Kind.DATE
                ? LocalDate.class
                : column.kind() == Kind.INSTANT ? OffsetDateTime.class : LocalDateTime.class;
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
                column.kind() == Kind.DATE
                        ? time.toLocalDate().toString()
                        : time.atZone(column.kind() == Kind.INSTANT ? ZoneOffset.UTC : column.zone())
                                .toInstant()
                                .toString());
    }
}
