package dev.sluice.data.sql;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Memory;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;

/** Takes the first rows of a result, and counts the rest. */
record ResultReader(List<SqlColumn> columns, int maxRows, Dialect dialect, SqlCells cells)
        implements SqlSource.RowsReader<SqlResult> {
    /** In the error with which PostgreSQL is made to stop, once the rows are too large. */
    static final String TOO_LARGE = "the result is too large: ";

    private static final int MAX_MB = 16;
    private static final int MAX_CELL = 1_000_000;

    /**
     * PostgreSQL sends only the rows that are kept and the last one, whose number is the total. So the
     * answer needs no cursor, which would keep it from working in parallel. The count over all rows holds them back until their size has been checked.
     * MySQL loses a subquery's order, so all of its rows are streamed.
     */
    Sql statement(Sql query) {
        if (dialect != Dialect.POSTGRESQL) return query;
        String bytes = columns.stream()
                .map(column -> "COALESCE(pg_catalog.octet_length(%s::pg_catalog.text), 0)".formatted(column.sent()))
                .collect(Collectors.joining(" + ", "%d::pg_catalog.int8 + ".formatted(columns.size()), ""));
        String values = columns.stream()
                .map(column -> "CASE WHEN n <= %d THEN %s END".formatted(maxRows, column.sent()))
                .collect(Collectors.joining(", "));
        return Sql.format("""
                SELECT %s, n, pg_catalog.count(*) OVER () FROM (
                  SELECT *, pg_catalog.sum(%s) OVER (ROWS UNBOUNDED PRECEDING) AS bytes FROM (
                    SELECT *, pg_catalog.row_number() OVER w AS n, pg_catalog.lead(false, 1, true) OVER w AS is_last
                    FROM ({}) result WINDOW w AS (ROWS UNBOUNDED PRECEDING)) numbered
                  WHERE n <= %d OR is_last) kept
                WHERE CASE WHEN n <= %d AND bytes > %d THEN ('%s' || bytes)::pg_catalog.bool ELSE true END""".formatted(values, bytes, maxRows, maxRows, MAX_MB << 20, TOO_LARGE), query);
    }

    @Override
    public SqlResult read(ResultSet found) throws SQLException {
        List<List<JsonNode>> rows = new ArrayList<>();
        long total = 0;
        long length = 0;
        while (found.next()) {
            total = dialect == Dialect.POSTGRESQL ? found.getLong("n") : total + 1;
            if (total > maxRows) continue;
            List<JsonNode> row = new ArrayList<>(columns.size());
            for (SqlColumn column : columns) {
                int at = row.size() + 1;
                String text = found.getString(at);
                if (text != null && text.length() > MAX_CELL)
                    throw Failure.limit("A value in %s has more than %s. Select a part of it, as with left(x, 1000)."
                            .formatted(Json.quoted(column.label()), Texts.count(MAX_CELL, "character")));
                length += text == null ? 1 : text.length() + 1;
                if (length > MAX_MB << 20) throw tooLarge();
                row.add(text == null ? Json.NULL : cells.read(found, at, text, column.property()));
            }
            rows.add(Memory.kept(row));
        }
        return new SqlResult(columns.stream().map(SqlColumn::label).toList(), rows, total);
    }

    static Failure tooLarge() {
        return Failure.limit("The result is larger than %d MB. Select fewer rows or columns.".formatted(MAX_MB));
    }
}
