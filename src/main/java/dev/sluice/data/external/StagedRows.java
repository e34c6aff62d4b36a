package dev.sluice.data.external;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.external.ColumnInfo.Kind;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.Sql;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Writes that are not sent to the database. Each read lays them over what is stored, as a table that it sends along as one parameter. */
final class StagedRows {
    /** By class and id. A deleted object is JSON null. */
    private final Map<String, Map<String, JsonNode>> objects = new HashMap<>();

    private final Map<String, Sql> asSql = new HashMap<>();

    StagedRows copy() {
        var copy = new StagedRows();
        objects.forEach((objectClass, byId) -> copy.objects.put(objectClass, new LinkedHashMap<>(byId)));
        return copy;
    }

    void replaceWith(StagedRows other) {
        objects.clear();
        objects.putAll(other.objects);
        asSql.clear();
    }

    void put(DataClass dataClass, String id, JsonNode object) {
        objects.computeIfAbsent(dataClass.id(), _ -> new LinkedHashMap<>()).put(id, object);
        asSql.remove(dataClass.id());
    }

    /** Those of the stored rows that no longer count. */
    Set<String> ids(DataClass dataClass) {
        return objects.getOrDefault(dataClass.id(), Map.of()).keySet();
    }

    /** A table with the same columns as the stored one, as far as its class uses them. Empty if it would have no rows. */
    Optional<Sql> table(MappedTable table) {
        Collection<JsonNode> staged =
                objects.getOrDefault(table.dataClass().id(), Map.of()).values();
        if (staged.stream().allMatch(JsonNode::isNull)) return Optional.empty();
        return Optional.of(asSql.computeIfAbsent(table.dataClass().id(), _ -> select(table, staged)));
    }

    private static Sql select(MappedTable table, Collection<JsonNode> staged) {
        // The key's own form comes first, as it is what the row is found by.
        List<MappedColumn> columns = Stream.concat(
                        table.key().stream(),
                        table.columns().stream()
                                .filter(column -> !table.info()
                                        .key()
                                        .contains(column.column().name())))
                .toList();
        ArrayNode rows = Json.array();
        for (JsonNode object : staged) {
            if (object.isNull()) continue;
            ObjectNode row = rows.addObject();
            List<JsonNode> key = table.keyOf(ObjectClass.idOf(object)).orElseThrow();
            for (int i = 0; i < columns.size(); i++)
                row.put(
                        "c" + i,
                        columns.get(i)
                                .stored(
                                        i < key.size()
                                                ? key.get(i)
                                                : object.path(columns.get(i)
                                                        .property()
                                                        .name())));
        }
        boolean isPostgres = table.dialect() == Dialect.POSTGRESQL;
        var selected = new StringJoiner(", ");
        var declared = new StringJoiner(", ");
        for (int i = 0; i < columns.size(); i++) {
            MappedColumn column = columns.get(i);
            String value = isPostgres
                    ? "cast(s.c%d as %s)".formatted(i, column.postgresType())
                    : (column.kind() == Kind.BINARY
                                    ? "unhex(s.c%d)"
                                    : column.kind() == Kind.JSON ? "cast(s.c%d as json)" : "s.c%d")
                            .formatted(i);
            selected.add(value + " as " + table.dialect().quoted(column.column().name()));
            declared.add(
                    isPostgres ? "c%d text".formatted(i) : "c%d %s path '$.c%d'".formatted(i, mysqlType(column), i));
        }
        return Sql.format(
                isPostgres
                        ? "(select {} from json_to_recordset(cast({} as json)) as s({}))"
                        : "(select {} from json_table({}, '$[*]' columns ({})) as s)",
                Sql.of(selected.toString()),
                Sql.param(Json.text(rows)),
                Sql.of(declared.toString()));
    }

    private static String mysqlType(MappedColumn column) {
        return switch (column.kind()) {
            case INTEGER -> column.column().exceedsInteger() ? "bigint unsigned" : "bigint";
            case BOOLEAN -> "bigint";
            case DECIMAL -> "decimal(65, %d)".formatted(column.column().scale().orElse(0));
            case FLOAT -> column.column().baseType();
            case DATE -> "date";
            case TIMESTAMP -> "datetime(6)";
            case TEXT, ENUM ->
                "%s character set %s collate %s"
                        .formatted(
                                column.column()
                                        .length()
                                        .map("varchar(%d)"::formatted)
                                        .filter(_ -> column.property().type() == Type.REFERENCE)
                                        .orElse("longtext"),
                                column.charset(),
                                column.column().collation());
            default -> "longtext character set utf8mb4";
        };
    }
}
