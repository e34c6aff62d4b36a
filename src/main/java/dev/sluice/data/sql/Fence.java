package dev.sluice.data.sql;

/**
 * Keeps hidden rows from whatever can fail. A planner may evaluate a query's own expressions before a grant, and an error would then quote a
 * hidden value, or show by its mere presence that one exists. So in a query that can fail, hidden rows exist only in subqueries that the
 * planner neither merges nor pushes a condition into, and nothing inside those can fail.
 */
final class Fence {
    private Fence() {}

    static Term around(Term select, Dialect dialect) {
        return Term.format(dialect == Dialect.POSTGRESQL ? "{} OFFSET 0" : "{} LIMIT 18446744073709551615", select);
    }

    /** The form of a whole query that is safe to send. PostgreSQL may aggregate before it joins, and the others never do. */
    static Sql statement(Term query, Dialect dialect) {
        return query.cannotFail() || (query.risk() == Term.Risk.AFTER_JOINS && dialect != Dialect.POSTGRESQL)
                ? query.open()
                : query.fenced();
    }
}
