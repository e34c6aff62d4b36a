package dev.sluice.testing;

import dev.sluice.server.Database;

/** What runs take in the database, without indexes and the rows' headers. */
public final class RunBytes {
    private RunBytes() {}

    /** @param column of the runs' table, which picks the runs */
    public static long stored(String column, String key) {
        return App.bean(Database.class)
                .sql()
                .fetchSingle("""
                with own as (select * from runs where %s = ?::uuid)
                select (select sum(pg_column_size(entries)) from journal where run_id in (select id from own))
                     + (select sum(pg_column_size(summary)) from own)
                     + (select coalesce(sum(pg_column_size(message)), 0) from history_messages where conversation in (select conversation from own))""".formatted(column), key)
                .get(0, Long.class);
    }
}
