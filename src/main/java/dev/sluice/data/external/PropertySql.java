package dev.sluice.data.external;

import dev.sluice.data.sql.Sql;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.PropertyPath;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** One of a row's own properties in a statement, as it is stored. */
record PropertySql(KeySql key, Typed property) {
    Sql holds(Op op, Set<JsonNode> values) {
        MappedColumn column = key.table().column(property).orElse(null);
        Sql value = value();
        if (op == Op.IS_NOT_EMPTY) {
            if (property.type() == Type.JSON)
                return Sql.format(
                        "replace({}, ' ', '') not in ('[]', 'null') and {} <> '\"\"'",
                        key.texts().exact(value),
                        key.texts().exact(value));
            return isTextOrJson(property)
                    ? Sql.format("{} <> ''", key.texts().exact(value))
                    : Sql.format("{} is not null", value);
        }
        boolean isFlag = PropertyPath.of(property).isFlag();
        if (op == Op.EQ || op == Op.IN) {
            if (column == null)
                return key.isAmong(values.stream().map(JsonNode::stringValue).toList());
            Sql unset = isFlag && values.contains(Json.of(false)) ? Sql.format("{} is null", value) : RowSql.FALSE;
            return RowSql.or(List.of(key.texts().isAmong(column, key.alias(), values), unset));
        }
        JsonNode given = values.iterator().next();
        if (op == Op.CONTAINS) return key.texts().contains(value, given.stringValue());
        String comparison = "{} "
                + switch (op) {
                    case LT -> "<";
                    case LTE -> "<=";
                    case GT -> ">";
                    default -> ">=";
                }
                + " {}";
        if (isTextOrJson(property))
            return Sql.format(
                    comparison, key.texts().folded(value), key.texts().folded(Sql.param(given.stringValue())));
        if (column == null || (property.type() == Type.REFERENCE && !column.isNumber()))
            return Sql.format(comparison, key.texts().exact(value), key.texts().exact(Sql.param(given.stringValue())));
        // An id that is no number comes after all that are.
        return column.spelled(given)
                .map(text -> Sql.format(comparison, isFlag ? asFlag(value) : value, column.compared(text)))
                .orElseGet(() -> op == Op.LT || op == Op.LTE ? Sql.format("{} is not null", value) : RowSql.FALSE);
    }

    static boolean isText(Typed property) {
        return property.type() == Type.STRING || property.type() == Type.ENUM;
    }

    static boolean isTextOrJson(Typed property) {
        return isText(property) || property.type() == Type.JSON;
    }

    static Sql asFlag(Sql value) {
        return Sql.format("coalesce({}, false)", value);
    }

    Sql value() {
        return key.table()
                .column(property)
                .map(column -> column.value(key.alias()))
                .orElseGet(key::asText);
    }
}
