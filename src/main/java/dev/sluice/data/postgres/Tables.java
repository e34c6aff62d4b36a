package dev.sluice.data.postgres;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.server.Database;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import java.util.List;
import org.jooq.JSON;
import org.jooq.SQL;
import org.jooq.impl.DSL;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * How a class is laid out as a table. Tables and columns are named by ids, so a rename rewrites nothing. Values travel to and from
 * PostgreSQL as JSON, a whole batch in one parameter, so that one mechanism serves every type and lists of it.
 */
public final class Tables {
    private Tables() {}

    public static org.jooq.Name name(DataClass dataClass) {
        return dataClass.isBuiltIn() ? DSL.name(dataClass.id()) : DSL.name("objects", dataClass.id());
    }

    static org.jooq.Name column(DataClass dataClass, Typed property) {
        return DSL.name(dataClass.propertyId(property));
    }

    /** The objects as a table called r, sent as one parameter. */
    static SQL rows(DataClass dataClass, List<Property> properties, List<JsonNode> objects) {
        ArrayNode rows = Json.array();
        for (JsonNode object : objects) {
            ObjectNode row = rows.addObject();
            properties.forEach(property -> row.set(
                    dataClass.propertyId(property),
                    toStored(property, object.path(property.name()).missingAs(Json.NULL))));
        }
        List<SQL> columns = properties.stream()
                .map(property -> DSL.sql("{0} " + sqlType(property.valueType()), column(dataClass, property)))
                .toList();
        return DSL.sql("json_to_recordset({0}) as r({1})", DSL.val(Database.json(rows)), DSL.list(columns));
    }

    static String sqlType(ValueType type) {
        String one = switch (type.type()) {
            // json is kept as text, since PostgreSQL's own types refuse \\u0000 when they are taken apart.
            case STRING, ENUM, JSON -> "text";
            case INTEGER -> "bigint";
            case DECIMAL -> "numeric";
            case BOOLEAN -> "boolean";
            case DATE -> "date";
            case DATETIME -> "timestamptz";
            case REFERENCE -> "uuid";
        };
        return type.list() && type.type() != Type.JSON ? one + "[]" : one;
    }

    static JsonNode toStored(Typed property, JsonNode value) {
        return property.type() == Type.JSON && !value.isNull() ? Json.of(Json.text(value)) : value;
    }

    static JsonNode fromStored(Typed property, JsonNode stored) {
        if (stored.isNull()) return stored;
        return switch (property.type()) {
            case JSON -> Json.read(stored.stringValue());
            case INTEGER, DECIMAL, DATETIME -> property.valueType().accept(stored, ValueType.Spelling.EXACT);
            default -> stored;
        };
    }

    /** The SQL equivalent of {@link Texts#fold}. ICU folds as Java does, whatever locale the database was made with. */
    public static org.jooq.Field<String> folded(org.jooq.Field<?> text) {
        return DSL.field("replace(lower({0} collate \"und-x-icu\"), 'ς', 'σ')", String.class, text);
    }

    /** Text with nothing but its words. PostgreSQL's own parser would keep an address or a path as one word. */
    public static org.jooq.Field<String> words(org.jooq.Field<?> text) {
        return DSL.field("regexp_replace({0}, '[^[:alnum:]]+', ' ', 'g')", String.class, folded(text));
    }

    /** The generated column that holds a searchable property's words. */
    static String wordsColumn(String column) {
        return column + "_words";
    }
}
