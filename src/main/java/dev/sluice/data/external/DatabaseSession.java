package dev.sluice.data.external;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.sql.Sql;
import dev.sluice.data.sql.SqlSource;
import java.net.SocketTimeoutException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;

/**
 * Runs statements in a connected database, in one transaction or each by itself.
 *
 * @param seconds the time limit of each
 */
record DatabaseSession(DatabaseClient client, @Nullable ExternalTransaction transaction, int seconds) {
    private static final int FETCHED_FIRST = 10;

    @FunctionalInterface
    interface Work<T> {
        T on(Connection connection) throws SQLException;
    }

    /** Text that PostgreSQL reads as whatever type it needs there, as it does a literal. */
    record Untyped(String text) {}

    <T> T with(Work<T> work) throws SQLException {
        if (transaction != null) return work.on(transaction.connection());
        try (Connection connection = client.acquire(seconds)) {
            return work.on(connection);
        }
    }

    /** @param isLong whether it may have more rows than should be in memory twice */
    <T> T query(Sql select, boolean isLong, SqlSource.RowsReader<T> reader) throws SQLException {
        return reading(
                connection -> {
                    // PostgreSQL sends rows in parts only inside a transaction, which the pool ends.
                    if (isLong && transaction == null) connection.setAutoCommit(false);
                    return connection;
                },
                select,
                isLong,
                reader);
    }

    /** For a statement that a caller wrote. */
    <T> T queryReadOnly(Sql select, SqlSource.RowsReader<T> reader) throws SQLException {
        return reading(
                connection -> {
                    if (transaction != null)
                        throw new IllegalStateException("A caller's query is never part of a save");
                    connection.setAutoCommit(false);
                    execute(connection, Sql.of("set transaction read only"));
                    if (client.address().isPostgres())
                        execute(connection, Sql.of("set local statement_timeout = " + seconds * 1_000));
                    return connection;
                },
                select,
                false,
                reader);
    }

    private <T> T reading(Work<Connection> setUp, Sql select, boolean isLong, SqlSource.RowsReader<T> reader)
            throws SQLException {
        var hasRows = new AtomicBoolean();
        Work<T> read = connection -> {
            try (PreparedStatement statement = prepare(setUp.on(connection), select)) {
                // MySQL sends all rows unasked, so its driver loses no time by holding only a few.
                if (isLong || !client.address().isPostgres()) statement.setFetchSize(FETCHED_FIRST);
                try (ResultSet rows = statement.executeQuery()) {
                    hasRows.set(true);
                    return reader.read(rows);
                }
            }
        };
        try {
            return with(read);
        } catch (SQLException e) {
            if (transaction != null || hasRows.get() || !wasClosed(e)) throw e;
            // The server may have closed the pool's connections since they were last used.
            client.replaceConnections();
            return with(read);
        }
    }

    private static boolean wasClosed(SQLException e) {
        return DatabaseErrors.Cause.of(e) == DatabaseErrors.Cause.LOST
                && !(NestedExceptionUtils.getMostSpecificCause(e) instanceof SocketTimeoutException)
                && !DatabaseErrors.wasTooLarge(e);
    }

    void execute(Connection connection, Sql sql) throws SQLException {
        try (PreparedStatement statement = prepare(connection, sql)) {
            statement.execute();
        }
    }

    PreparedStatement prepare(Connection connection, Sql sql) throws SQLException {
        PreparedStatement statement = connection.prepareStatement(sql.text());
        statement.setQueryTimeout(seconds);
        bind(statement, sql);
        return statement;
    }

    static void bind(PreparedStatement statement, Sql sql) throws SQLException {
        int index = 1;
        for (Object param : sql.params()) {
            if (param instanceof Untyped(String text)) statement.setObject(index++, text, Types.OTHER);
            else statement.setObject(index++, param);
        }
    }

    /** The class on its table. Throws with the column's name if they no longer fit each other. */
    MappedTable table(DataClass dataClass) {
        return client.table(
                dataClass, table -> explained(null, () -> new TableCatalog(client, this::rows).find(table)));
    }

    List<TextRow> rows(Sql select) throws SQLException {
        return query(select, false, TextRow::all);
    }

    @FunctionalInterface
    interface Statements<T> {
        T run() throws SQLException;
    }

    /** Throws a failure in place of the database's error. */
    <T> T explained(@Nullable MappedTable table, Statements<T> statements) {
        try {
            return statements.run();
        } catch (SQLException e) {
            if (table != null) requireUnchanged(e, () -> List.of(table.dataClass()));
            throw client.errors().of(e, seconds, table);
        }
    }

    /** If the error may come from a table that has changed, looks at these again, and throws if one no longer fits. */
    void requireUnchanged(SQLException e, Supplier<List<DataClass>> classes) {
        if (DatabaseErrors.Cause.of(e) != DatabaseErrors.Cause.TABLE_CHANGED) return;
        client.forgetTables();
        // Our own transaction takes no more statements after an error.
        for (DataClass dataClass : classes.get())
            client.table(
                            dataClass,
                            table -> client.outsidePool(connection -> new TableCatalog(client, select -> {
                                        try (PreparedStatement statement = prepare(connection, select);
                                                ResultSet rows = statement.executeQuery()) {
                                            return TextRow.all(rows);
                                        }
                                    })
                                    .find(table)))
                    .requireFits();
    }
}
