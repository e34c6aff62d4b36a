package dev.sluice.server;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.jooq.DSLContext;
import org.jooq.SQLDialect;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** One connection for a CLI command: to the configured database, to a running server's embedded one, or to one that is started for the command. */
record CommandConnection(
        Connection connection, String url, @Nullable EmbeddedDatabase started) implements AutoCloseable {
    static CommandConnection open(Settings settings) throws IOException {
        Database.silenceJooq();
        String url = settings.databaseUrl() != null
                ? settings.databaseUrl()
                : EmbeddedDatabase.running(settings).orElse(null);
        EmbeddedDatabase started = url == null ? new EmbeddedDatabase(settings) : null;
        String address = url == null ? requireNonNull(started).url() : url;
        try {
            return new CommandConnection(DriverManager.getConnection(address), address, started);
        } catch (SQLException e) {
            if (started != null) started.close();
            throw ConnectionPool.unreachable(e);
        }
    }

    DSLContext sql() {
        return DSL.using(connection, SQLDialect.POSTGRES);
    }

    /** The first column of each row. The query is sent as it is. */
    List<String> texts(String query) {
        return sql().fetch(query).getValues(0, String.class);
    }

    /** Sent as it is, as a column's expression may hold what jOOQ would take for a parameter. */
    void execute(List<String> statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (String one : statements) statement.execute(one);
        }
    }

    CopyManager copying() throws SQLException {
        return connection.unwrap(PGConnection.class).getCopyAPI();
    }

    @Override
    public void close() throws IOException, SQLException {
        try {
            connection.close();
        } finally {
            if (started != null) started.close();
        }
    }
}
