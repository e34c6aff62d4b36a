package dev.sluice.data.sql;

/** Runs a caller's query. */
public record SqlRunner(SqlSource source) {
    public SqlResult run(SqlQuery query) {
        throw new UnsupportedOperationException();
    }
}
