package dev.sluice.data.classes;

import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import org.jooq.JSON;
import org.jooq.impl.DSL;
import tools.jackson.databind.JsonNode;

/**
 * How values are stored. They travel to and from PostgreSQL as JSON, a whole batch in one parameter, so that one
 * mechanism serves every type and lists of it.
 */
public final class Columns {
    private Columns() {}

    public static String sqlType(ValueType type) {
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

    public static JsonNode toStored(Typed property, JsonNode value) {
        return property.type() == Type.JSON && !value.isNull() ? Json.of(Json.text(value)) : value;
    }

    public static JsonNode fromStored(Typed property, JsonNode stored) {
        if (stored.isNull()) return stored;
        return switch (property.type()) {
            case JSON -> Json.MAPPER.readTree(stored.stringValue());
            case INTEGER, DECIMAL, DATETIME -> property.valueType().accept(stored, ValueType.Spelling.EXACT);
            default -> stored;
        };
    }

    /** The SQL twin of {@link Texts#fold}. ICU folds as Java does, whatever locale the database was made with. */
    public static org.jooq.Field<String> folded(org.jooq.Field<?> text) {
        return DSL.field("replace(lower({0} collate \"und-x-icu\"), 'ς', 'σ')", String.class, text);
    }

    /** Text with nothing but its words. PostgreSQL's own parser would keep an address or a path as one word. */
    public static org.jooq.Field<String> words(org.jooq.Field<?> text) {
        return DSL.field("regexp_replace({0}, '[^[:alnum:]]+', ' ', 'g')", String.class, folded(text));
    }

    /** The generated column that holds a searchable property's words. */
    public static String wordsColumn(String column) {
        return column + "_words";
    }
}
