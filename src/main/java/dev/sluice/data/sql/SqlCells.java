package dev.sluice.data.sql;

import dev.sluice.data.classes.Property;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import java.math.BigDecimal;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/**
 * Reads a result's values as Sluice spells them. One that has no such spelling, like an interval or infinity, is the database's text.
 *
 * @param zone where a time without a zone is meant
 */
record SqlCells(ZoneId zone) {
    private static final Pattern NUMBER = Pattern.compile("-?\\d{1,400}(\\.\\d{1,400})?([eE][+-]?\\d{1,3})?");
    private static final Pattern DATE = Pattern.compile("(?!0000)\\d{4}-(?!00)\\d\\d-(?!00)\\d\\d.*(?<! BC)");

    /** @param property set if the value is that property's, unchanged */
    JsonNode read(ResultSet row, int column, String text, @Nullable Property property) throws SQLException {
        ResultSetMetaData about = row.getMetaData();
        int type = about.getColumnType(column);
        String name = Texts.fold(about.getColumnTypeName(column));
        Type declared = property == null ? null : property.type();
        if (type == Types.ARRAY) return list(row.getArray(column));
        if (name.startsWith("json") || declared == Type.JSON)
            return Json.tryParse(text).orElse(Json.of(text));
        if (name.equals("bool") || declared == Type.BOOLEAN) return Json.of(row.getBoolean(column));
        return switch (type) {
            case Types.BOOLEAN, Types.BIT -> name.equals("bit") ? Json.of(text) : Json.of(row.getInt(column));
            case Types.TINYINT,
                    Types.SMALLINT,
                    Types.INTEGER,
                    Types.BIGINT,
                    Types.DECIMAL,
                    Types.NUMERIC,
                    Types.REAL,
                    Types.FLOAT,
                    Types.DOUBLE ->
                NUMBER.matcher(text).matches() ? Json.read(new BigDecimal(text).toPlainString()) : Json.of(text);
            case Types.TIMESTAMP, Types.TIMESTAMP_WITH_TIMEZONE -> {
                if (!DATE.matcher(text).matches()) yield Json.of(text);
                Instant time = name.equals("timestamptz")
                        ? row.getObject(column, OffsetDateTime.class).toInstant()
                        : row.getObject(column, LocalDateTime.class)
                                .atZone(zone)
                                .toInstant();
                yield Json.of(time.toString());
            }
            default -> Json.of(text);
        };
    }

    private JsonNode list(Array array) throws SQLException {
        ArrayNode list = Json.array();
        try (ResultSet items = array.getResultSet()) {
            while (items.next()) {
                String text = items.getString(2);
                list.add(text == null ? Json.NULL : read(items, 2, text, null));
            }
        }
        return list;
    }
}
