package dev.sluice.data.external;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.classes.ExternalTable;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.Sql;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Reads what a connected database says about the tables and views that its account may read. */
record TableCatalog(DatabaseClient client, Reader reader) {
    @FunctionalInterface
    interface Reader {
        List<TextRow> rows(Sql select) throws SQLException;
    }

    /** Each gives the schema and the table first. {@code {}} stands for the condition on those. */
    private record Queries(String tables, String columns, String indexes, String foreignKeys) {}

    private static final String RELATIONS =
            "pg_catalog.pg_class c join pg_catalog.pg_namespace n on n.oid = c.relnamespace";

    private static final Queries POSTGRES = new Queries(
            """
            select n.nspname, c.relname, cast(c.relkind in ('v', 'm') as integer), obj_description(c.oid, 'pg_class'), 1
            from %s where {} and has_schema_privilege(n.oid, 'usage') and has_any_column_privilege(c.oid, 'select') order by 1, 2""".formatted(RELATIONS), """
            select n.nspname, c.relname, a.attname,
                   case when t.typtype = 'd' then format_type(t.typbasetype, t.typtypmod) else format_type(a.atttypid, a.atttypmod) end,
                   cast(not (a.attnotnull or t.typnotnull) as integer), col_description(c.oid, a.attnum),
                   case when b.typtype = 'e' then 'enum' else cast(b.typname as text) end, coalesce(pg_get_expr(d.adbin, d.adrelid), t.typdefault),
                   case when a.attgenerated <> '' then 'stored generated' when a.attidentity <> '' then 'auto_increment' else '' end,
                   case when not k.collisdeterministic or b.typname in ('citext', 'bpchar') then 'inexact' end,
                   (select string_agg('''' || replace(e.enumlabel, '''', '''''') || '''', ',' order by e.enumsortorder) from pg_catalog.pg_enum e where e.enumtypid = b.oid)
            from %s join pg_catalog.pg_attribute a on a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped
            join pg_catalog.pg_type t on t.oid = a.atttypid
            join pg_catalog.pg_type b on b.oid = case when t.typtype = 'd' then t.typbasetype else t.oid end
            left join pg_catalog.pg_attrdef d on d.adrelid = c.oid and d.adnum = a.attnum
            left join pg_catalog.pg_collation k on k.oid = a.attcollation
            where {} and has_column_privilege(c.oid, a.attnum, 'select') order by a.attnum""".formatted(RELATIONS), """
            select n.nspname, c.relname, x.relname, a.attname, cast(i.indisunique and i.indpred is null as integer), cast(i.indisprimary as integer)
            from %s join pg_catalog.pg_index i on i.indrelid = c.oid join pg_catalog.pg_class x on x.oid = i.indexrelid
            cross join unnest(cast(i.indkey as smallint[])) with ordinality as k(number, position)
            left join pg_catalog.pg_attribute a on a.attrelid = c.oid and a.attnum = k.number
            where {} and k.position <= i.indnkeyatts order by k.position""".formatted(RELATIONS), """
            select n.nspname, c.relname, f.conname, a.attname, rn.nspname, r.relname, ra.attname, case f.confdeltype when 'c' then 'CASCADE' when 'n' then 'SET NULL' end
            from %s join pg_catalog.pg_constraint f on f.conrelid = c.oid and f.contype = 'f' and f.conparentid = 0
            join pg_catalog.pg_class r on r.oid = f.confrelid join pg_catalog.pg_namespace rn on rn.oid = r.relnamespace
            cross join unnest(f.conkey, f.confkey) with ordinality as k(number, other, position)
            join pg_catalog.pg_attribute a on a.attrelid = c.oid and a.attnum = k.number
            join pg_catalog.pg_attribute ra on ra.attrelid = r.oid and ra.attnum = k.other
            where {} order by k.position""".formatted(RELATIONS));

    private static final Queries MYSQL = new Queries("""
            select table_schema, table_name, table_type = 'VIEW', case when table_type <> 'VIEW' then table_comment end,
                   coalesce(engine not in ('MyISAM', 'Aria', 'MEMORY', 'CSV', 'ARCHIVE', 'MRG_MyISAM', 'BLACKHOLE', 'FEDERATED', 'CONNECT'), 1)
            from information_schema.tables where {} and table_type <> 'SEQUENCE' order by 1, 2""", """
            select table_schema, table_name, column_name, column_type, is_nullable = 'YES', column_comment, data_type, column_default, extra, collation_name, column_type
            from information_schema.columns where {} and privileges like '%select%' order by ordinal_position""", """
            select table_schema, table_name, index_name, column_name, non_unique = 0, index_name = 'PRIMARY'
            from information_schema.statistics where {} order by seq_in_index""", """
            select table_schema, table_name, constraint_name, column_name, referenced_table_schema, referenced_table_name, referenced_column_name,
                   (select delete_rule from information_schema.referential_constraints r
                    where r.constraint_schema = database() and r.table_name = k.table_name and r.constraint_name = k.constraint_name)
            from information_schema.key_column_usage k where {} and referenced_table_name is not null order by ordinal_position""");

    private static final Pattern QUOTED = Pattern.compile("'((?:[^']|'')*+)'");

    List<TableInfo> all() throws SQLException {
        return read(
                isPostgres()
                        ? Sql.of(
                                "c.relkind in ('r', 'p', 'f', 'v', 'm') and not c.relispartition and n.nspname !~ '^(pg_|information_schema$)'")
                        : Sql.of("table_schema = database()"));
    }

    Optional<TableInfo> find(ExternalTable table) throws SQLException {
        Sql schema =
                Sql.param(requireNonNullElse(table.schema(), client.server().schema()));
        // The catalogs are no tables of the team's.
        String where = isPostgres()
                ? "n.nspname = {} and c.relname = {} and c.relkind in ('r', 'p', 'f', 'v', 'm') and n.nspname !~ '^(pg_|information_schema$)'"
                : "table_schema = {} and table_name = {} and table_schema not in ('mysql', 'sys', 'information_schema', 'performance_schema')";
        return read(Sql.format(where, schema, Sql.param(table.name()))).stream().findFirst();
    }

    private boolean isPostgres() {
        return client.address().isPostgres();
    }

    private List<TableInfo> read(Sql where) throws SQLException {
        Queries queries = isPostgres() ? POSTGRES : MYSQL;
        var columns = byTable(queries.columns(), where);
        var indexes = byTable(queries.indexes(), where);
        var foreignKeys = byTable(queries.foreignKeys(), where);
        List<TableInfo> tables = new ArrayList<>();
        for (TextRow row : reader.rows(Sql.format(queries.tables(), where))) {
            List<String> table = tableOf(row);
            List<ColumnInfo> readable = columns.getOrDefault(table, List.of()).stream()
                    .map(this::column)
                    .toList();
            var byIndex = byName(indexes.getOrDefault(table, List.of()));
            List<String> key = byIndex.stream()
                    .filter(parts -> parts.getFirst().is(5))
                    .findFirst()
                    .map(parts -> all(parts, 3))
                    .orElse(List.of());
            if (readable.isEmpty()) continue;
            tables.add(new TableInfo(
                    schema(row.get(0)),
                    row.text(1),
                    row.is(2),
                    words(row.get(3)),
                    readable,
                    Named.names(readable).containsAll(key) ? key : List.of(),
                    byName(foreignKeys.getOrDefault(table, List.of())).stream()
                            .map(parts -> new TableInfo.ForeignKey(
                                    parts.getFirst().text(2),
                                    all(parts, 3),
                                    schema(parts.getFirst().get(4)),
                                    parts.getFirst().text(5),
                                    all(parts, 6),
                                    onDelete(parts.getFirst().text(7))))
                            .toList(),
                    byIndex.stream()
                            .map(parts -> new TableInfo.Index(
                                    parts.getFirst().text(2),
                                    all(parts, 3),
                                    parts.getFirst().is(4)))
                            .toList(),
                    row.is(4)));
        }
        return tables;
    }

    private static TableInfo.OnDelete onDelete(String rule) {
        return switch (rule) {
            case "CASCADE" -> TableInfo.OnDelete.CASCADE;
            case "SET NULL" -> TableInfo.OnDelete.SET_NULL;
            default -> TableInfo.OnDelete.OTHER;
        };
    }

    /** A MySQL database often has another name in production, so a class doesn't name its own. */
    private @Nullable String schema(@Nullable String name) {
        return isPostgres() || !client.server().schema().equals(name) ? name : null;
    }

    private ColumnInfo column(TextRow row) {
        String type = row.text(3);
        String baseType = row.text(6);
        String extra = Texts.fold(row.text(8));
        ColumnInfo.Kind kind =
                isPostgres() ? ColumnInfo.kindInPostgres(baseType) : ColumnInfo.kindInMysql(baseType, type);
        List<String> labels = kind != ColumnInfo.Kind.ENUM
                ? List.of()
                : QUOTED.matcher(row.text(10))
                        .results()
                        .map(label -> label.group(1).replace("''", "'"))
                        .toList();
        return new ColumnInfo(
                row.text(2),
                type,
                row.is(4),
                words(row.get(5)),
                baseType,
                kind,
                initial(row.get(7), extra),
                extra.contains("auto_increment"),
                extra.matches(".*(stored|virtual) generated.*"),
                labels,
                row.get(9));
    }

    /** MySQL gives a literal without its quotes, and MariaDB gives NULL as a word. */
    private @Nullable String initial(@Nullable String given, String extra) {
        if (given == null) return null;
        if (client.dialect() == Dialect.MYSQL)
            return extra.contains("default_generated") || given.startsWith("b'")
                    ? given
                    : "'" + given.replace("'", "''") + "'";
        return given.matches("NULL(::.*)?") ? null : given;
    }

    private Map<List<String>, List<TextRow>> byTable(String query, Sql where) throws SQLException {
        return reader.rows(Sql.format(query, where)).stream().collect(Collectors.groupingBy(TableCatalog::tableOf));
    }

    private static List<String> tableOf(TextRow row) {
        return List.of(row.text(0), row.text(1));
    }

    /** The rows of each index or constraint. */
    private static Collection<List<TextRow>> byName(List<TextRow> rows) {
        return rows.stream()
                .collect(Collectors.groupingBy(row -> row.text(2), TreeMap::new, Collectors.toList()))
                .values();
    }

    private static List<String> all(List<TextRow> rows, int index) {
        return rows.stream().map(row -> row.text(index)).toList();
    }

    private static @Nullable String words(@Nullable String comment) {
        return comment == null || comment.isBlank() ? null : comment.strip();
    }
}
