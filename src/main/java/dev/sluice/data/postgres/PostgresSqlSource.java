package dev.sluice.data.postgres;

import dev.sluice.data.DataStore;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.Sql;
import dev.sluice.data.sql.SqlSource;
import dev.sluice.server.ConnectionPool;
import dev.sluice.server.Database;
import dev.sluice.server.LongWork;
import dev.sluice.value.Failure;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** Sluice's own classes, for a caller's query. */
record PostgresSqlSource(DSLContext sql, Schema schema, DataStore.ReadFilters readable) implements SqlSource {
    private static final Duration TIME_LIMIT = Duration.ofSeconds(30);
    private static final Duration WAIT_IN_TRANSACTION = Duration.ofSeconds(5);

    @Override
    public Dialect dialect() {
        return Dialect.POSTGRESQL;
    }

    @Override
    public ZoneId zone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Rows rows(DataClass dataClass, List<Property> properties, Filter filter) {
        var row = new ObjectSql(dataClass, schema, readable);
        List<Field<?>> columns = new ArrayList<>();
        boolean isMasked = false;
        for (Property property : properties) {
            Field<Object> value = row.value(PropertyPath.of(property));
            isMasked |= !value.equals(row.column(property));
            columns.add(value.as("c" + columns.size()));
        }
        var select = DSL.select(columns).from(row.from()).where(row.readableAnd(filter));
        return new Rows(
                new Sql(sql.render(select), new ArrayList<@Nullable Object>(sql.extractBindValues(select))),
                isMasked || !isEverything(readable.of(dataClass).and(filter)));
    }

    private static boolean isEverything(Filter filter) {
        return switch (filter) {
            case Filter.All all -> all.parts().stream().allMatch(PostgresSqlSource::isEverything);
            case Filter.Any any -> any.parts().stream().anyMatch(PostgresSqlSource::isEverything);
            default -> false;
        };
    }

    /** Inside a rehearsal's transaction this rolls back to a savepoint, which also ends the settings. */
    @Override
    public <T> T read(Sql statement, RowsReader<T> reader) throws SQLException {
        try (var _ = awaitTurn()) {
            return Database.rolledBack(sql, transaction -> {
                // Compiling a large expression can't be cancelled.
                transaction.execute(
                        "set local transaction_read_only = on; set local jit = off; set local statement_timeout = "
                                + TIME_LIMIT.toMillis());
                return transaction.connectionResult(connection -> {
                    try (PreparedStatement prepared = connection.prepareStatement(statement.text())) {
                        for (int i = 0; i < statement.params().size(); i++)
                            prepared.setObject(i + 1, statement.params().get(i));
                        try (ResultSet rows = prepared.executeQuery()) {
                            return reader.read(rows);
                        }
                    }
                });
            });
        } catch (DataAccessException failed) {
            // jOOQ wraps what the reader throws.
            if (failed.getCause() instanceof RuntimeException thrown) throw thrown;
            if (Database.wasCancelled(failed))
                throw Failure.limit(
                        "The query took more than %d seconds. Narrow it with WHERE, and check that each join has a condition."
                                .formatted(TIME_LIMIT.toSeconds()));
            if (failed.sqlState().matches("53[12]00|53400"))
                throw Failure.limit("The query needs more memory or disk than the database has. Narrow it with WHERE.");
            if (failed.sqlState().matches("42703|42P01"))
                throw Failure.conflict("A class was changed while this was under way.");
            SQLException cause = failed.getCause(SQLException.class);
            if (cause == null || Database.isOutOfReach(failed)) throw failed;
            throw cause;
        }
    }

    private LongWork.Turn awaitTurn() {
        if (sql.configuration().connectionProvider() instanceof ConnectionPool) return LongWork.SQL_QUERY.awaitTurn();
        return LongWork.SQL_QUERY
                .awaitTurn(WAIT_IN_TRANSACTION)
                .orElseThrow(() ->
                        Failure.busy("Too many SQL queries are running. Try again shortly.", WAIT_IN_TRANSACTION));
    }
}
