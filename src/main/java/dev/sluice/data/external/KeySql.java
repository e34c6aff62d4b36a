package dev.sluice.data.external;

import dev.sluice.data.sql.Sql;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** A table's ids in a statement. */
record KeySql(MappedTable table, TextSql texts, String alias) {
    Sql isAmong(Collection<String> ids) {
        table.requireKey();
        List<MappedColumn> key = table.key();
        if (key.size() == 1)
            return texts.isAmong(
                    key.getFirst(), alias, ids.stream().map(Json::of).toList());
        List<List<JsonNode>> keys =
                ids.stream().flatMap(id -> table.keyOf(id).stream()).toList();
        if (keys.isEmpty()) return RowSql.FALSE;
        Sql wanted = texts.isPostgres()
                ? Sql.format(
                        "select * from unnest({})",
                        each(i -> TextSql.array(
                                key.get(i),
                                keys.stream()
                                        .map(one ->
                                                key.get(i).spelled(one.get(i)).orElseThrow())
                                        .toList())))
                : Sql.join(", ", keys.stream().map(this::row).toList());
        List<Sql> conditions = new ArrayList<>(List.of(Sql.format("({}) in ({})", columns(), wanted)));
        // A collation may take other spellings for the same.
        IntStream.range(0, key.size())
                .filter(i -> key.get(i).column().collation() != null)
                .forEach(i -> conditions.add(texts.isAmong(
                        key.get(i), alias, keys.stream().map(one -> one.get(i)).collect(Collectors.toSet()))));
        return RowSql.and(conditions);
    }

    /** In the order of {@link #order}. Nothing comes after what is no id. */
    Sql isAfter(String id) {
        return table.keyOf(id)
                .map(key -> Sql.format("({}) > {}", columns(), row(key)))
                .orElse(RowSql.FALSE);
    }

    /** As the primary key's index has them. */
    List<Sql> order() {
        return table.key().stream().map(this::compared).toList();
    }

    private Sql compared(MappedColumn part) {
        return switch (part.kind()) {
            case OTHER, ENUM, FLOAT, BOOLEAN -> part.value(alias);
            default -> part.raw(alias);
        };
    }

    private Sql columns() {
        return Sql.join(", ", order());
    }

    private Sql row(List<JsonNode> values) {
        return Sql.format(
                "({})",
                each(i -> table.key()
                        .get(i)
                        .compared(table.key().get(i).spelled(values.get(i)).orElseThrow())));
    }

    private Sql each(IntFunction<Sql> part) {
        return Sql.join(
                ", ", IntStream.range(0, table.key().size()).mapToObj(part).toList());
    }

    /** The id of a key that is not one column, as {@link MappedTable#id} makes it. Without a key it is null. */
    Sql asText() {
        if (table.key().isEmpty()) return Sql.of(texts.isPostgres() ? "cast(null as text)" : "cast(null as char)");
        return Sql.format("concat_ws(',', {})", each(i -> {
            MappedColumn part = table.key().get(i);
            return Sql.format("replace(replace({}, '~', '~0'), ',', '~1')", part.text(part.value(alias)));
        }));
    }
}
