package dev.sluice.data.postgres;

import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.PropertyPath;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;

/** One value in a statement: a condition on it, and its order. */
final class ValueSql {
    private ValueSql() {}

    static Condition passes(Field<Object> value, Filter.Test test) {
        ValueType type = test.property().last().valueType();
        if (!test.op().takesValue())
            return test.op() == Op.IS_EMPTY
                    ? isEmpty(value, type)
                    : isEmpty(value, type).not();
        if (test.values().isEmpty()) return DSL.falseCondition();
        Condition found;
        if (test.op() == Op.EQ || test.op() == Op.NE || test.op() == Op.IN) {
            String[] texts = test.values().stream().map(Json::spliced).toArray(String[]::new);
            Field<Object> wanted =
                    DSL.field("cast({0} as %s[])".formatted(Tables.sqlType(type.single())), DSL.val(texts));
            // Only a plain = lets an index deliver its matches in creation order.
            if (type.list()) found = DSL.condition("{0} && {1}", value, wanted);
            else found = texts.length == 1 ? value.eq(given(test)) : DSL.condition("{0} = any({1})", value, wanted);
        } else if (type.list()) {
            found = DSL.condition(
                    "exists (select from unnest({0}) as item where {1})", value, compares(DSL.field("item"), test));
        } else {
            found = compares(value, test);
        }
        return test.op() == Op.NE ? DSL.condition("({0}) is not true", found) : found;
    }

    private static Condition isEmpty(Field<Object> value, ValueType type) {
        if (type.type() == Type.JSON) return DSL.condition("coalesce({0}, '[]') in ('[]', '\"\"')", value);
        if (type.list()) return DSL.condition("coalesce(cardinality({0}), 0) = 0", value);
        return isText(type) ? DSL.condition("coalesce({0}, '') = ''", value) : value.isNull();
    }

    private static Condition compares(Field<Object> value, Filter.Test test) {
        Field<Object> left = ordered(value, test.property());
        Field<Object> right = ordered(given(test), test.property());
        return switch (test.op()) {
            case LT -> left.lt(right);
            case LTE -> left.le(right);
            case GT -> left.gt(right);
            case GTE -> left.ge(right);
            default -> DSL.condition("strpos({0}, {1}) > 0", left, right);
        };
    }

    private static Field<Object> given(Filter.Test test) {
        String type = Tables.sqlType(test.property().last().valueType().single());
        return DSL.field(
                "cast({0} as %s)".formatted(type),
                DSL.val(Json.spliced(test.values().iterator().next())));
    }

    /** Text is ordered by code point, ignoring case. */
    static Field<Object> ordered(Field<Object> value, PropertyPath path) {
        return isText(path.last().valueType()) ? DSL.field("({0}) collate \"C\"", Tables.folded(value)) : value;
    }

    static boolean isText(ValueType type) {
        return type.type() == Type.STRING || type.type() == Type.ENUM;
    }
}
