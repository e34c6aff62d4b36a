package dev.sluice.data.sql;

import static java.util.Objects.requireNonNull;

import dev.sluice.value.Type;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One use of a class in a FROM clause. */
record ClassScan(Rebuild rebuild, SqlQuery.Table table, List<SqlColumn> columns) {
    static ClassScan of(SqlQuery.Table table, String alias, Rebuild rebuild) {
        rebuild.named.add(table);
        List<SqlColumn> columns = table.columns().stream()
                .map(property -> new SqlColumn(
                        property.name(), Term.column(rebuild.newColumn(alias + "." + property.name()), 1, 1), property))
                .toList();
        return new ClassScan(rebuild, table, columns);
    }

    /**
     * The caller's rows, with the columns that are used.
     *
     * @param strict conditions that can't fail. Those on this table alone are repeated inside its own fence, where they can use an index
     */
    Term rows(Set<String> used, List<Term> strict) {
        List<SqlColumn> read =
                columns.stream().filter(column -> used.contains(column.sent())).toList();
        SqlSource.Rows rows = rebuild.rows.of(
                table,
                read.stream().map(column -> requireNonNull(column.property())).toList());
        String list = IntStream.range(0, read.size())
                .mapToObj(i -> value(i, read.get(i)) + " AS " + read.get(i).sent())
                .collect(Collectors.joining(", "));
        Term open = Term.format(
                "(SELECT " + (read.isEmpty() ? "1 AS " + rebuild.newColumn("row") : list) + " FROM ({}) {}) {}",
                Term.of(rows.select()),
                rebuild.newTable(),
                rebuild.newTable());
        if (!rows.isNarrowed()) return open;
        Set<String> own = read.stream().map(SqlColumn::sent).collect(Collectors.toSet());
        List<Term> conditions = strict.stream()
                .filter(condition -> !condition.uses().isEmpty() && own.containsAll(condition.uses()))
                .toList();
        Term fence = Fence.around(
                Term.format("SELECT * FROM {}{}", open, Term.clause("WHERE", " AND ", conditions)), rebuild.dialect);
        return open.fencedAs(Term.format("({}) {}", fence, rebuild.newTable()).fenced());
    }

    /** JSON may be stored as text or as json, and most of PostgreSQL's operators need jsonb. */
    private String value(int position, SqlColumn column) {
        return "c" + position + (rebuild.isPostgres() && column.is(Type.JSON) ? "::pg_catalog.jsonb" : "");
    }
}
