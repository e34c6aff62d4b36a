package dev.sluice.data.postgres;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.JSON;
import org.jooq.impl.DSL;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** Carries a property's stored values over to a changed type, by the same rules that a new value must meet. */
record TypeConversion(DSLContext sql, Schema schema, DataClass dataClass, Property was, Property now) {
    private static final int BATCH = 5_000;

    /** Leaves unset the values that don't fit, and then says how many those were. */
    Optional<LostValues> run(String oldColumn) {
        org.jooq.Field<Object> column = DSL.field(DSL.name(oldColumn));
        String type = Tables.sqlType(now.valueType());
        sql.execute("alter table {0} add column converted " + type, Tables.name(dataClass));
        long misfits = 0;
        for (UUID last = new UUID(0, 0); ; ) {
            var rows = sql.fetch(
                    "select id, to_json({0}) from {1} where {0} is not null and id > {2} order by id limit " + BATCH,
                    column,
                    Tables.name(dataClass),
                    DSL.val(last));
            if (rows.isEmpty()) break;
            ArrayNode batch = Json.array();
            for (var row : rows) {
                last = row.get(0, UUID.class);
                Optional<JsonNode> value = convert(Tables.fromStored(was, Database.json(row.get(1, JSON.class))));
                if (value.isEmpty()) misfits++;
                else batch.addObject().put("id", last.toString()).set("v", Tables.toStored(now, value.get()));
            }
            sql.execute(
                    "update {0} t set converted = r.v from json_to_recordset({1}) as r(id uuid, v %s) where t.id = r.id"
                            .formatted(type),
                    Tables.name(dataClass),
                    DSL.val(Database.json(batch)));
        }
        if (now.type() == Type.REFERENCE) {
            misfits += sql.execute(
                    "update {0} t set converted = null where converted is not null and exists (select from unnest(array[t.converted]) as r(id) where r.id not in (select id from {1}))",
                    Tables.name(dataClass), Tables.name(schema.target(now)));
        }
        sql.execute("set constraints all immediate");
        sql.execute("alter table {0} drop column {1} cascade", Tables.name(dataClass), column);
        sql.execute(
                "alter table {0} rename column converted to {1}",
                Tables.name(dataClass), DSL.name(dataClass.propertyId(now)));
        if (misfits == 0) return Optional.empty();
        String message = "%s of %s.%s would not fit it as %s. Change them first, or they would be deleted."
                .formatted(Texts.count(misfits, "stored value"), dataClass.name(), now.name(), now.valueType());
        return Optional.of(new LostValues(
                dataClass.name() + "." + now.name(), misfits, new Problem("", message, Problem.Code.NEEDS_DROP)));
    }

    /** Throws unless the objects that a reference's default names exist. */
    void requireTargets(JsonNode value) {
        for (JsonNode id : Json.items(value)) {
            if (!sql.fetchExists(
                    DSL.table(Tables.name(schema.target(now))),
                    DSL.field("id").eq(UUID.fromString(id.stringValue())))) {
                throw Failure.conflict(
                        "The default of %s is the id of no %s.".formatted(now.name(), now.objectClass()));
            }
        }
    }

    private Optional<JsonNode> convert(JsonNode value) {
        boolean asOneJson = !now.list() && (now.type() == Type.JSON || (was.type() == Type.JSON && !was.list()));
        List<JsonNode> items = value.isArray() && !asOneJson ? List.copyOf(value.values()) : List.of(value);
        if (!now.list() && items.size() > 1) return Optional.empty();
        // A postcode or a phone number is text that only looks like a number.
        if (now.type().isNumber()
                && items.stream().anyMatch(item -> item.stringValue("").strip().matches("(\\+|-?0\\d|.*[eE]).*")))
            return Optional.empty();
        boolean toText = now.type() == Type.STRING || now.type() == Type.ENUM;
        ArrayNode spelled = Json.array()
                .addAll(items.stream()
                        .map(item -> toText ? Json.of(Json.spliced(item)) : item)
                        .toList());
        try {
            JsonNode given = now.list() ? spelled : spelled.path(0);
            JsonNode converted = now.accept(given, ValueType.Spelling.TEXT_TOO);
            // Rounding loses digits, which is dropping a value in part.
            var unrounded = new ValueType(now.type(), now.list(), now.values(), null, null);
            return Json.same(converted, unrounded.accept(given, ValueType.Spelling.TEXT_TOO))
                    ? Optional.of(converted)
                    : Optional.empty();
        } catch (Failure _) {
            return Optional.empty();
        }
    }
}
