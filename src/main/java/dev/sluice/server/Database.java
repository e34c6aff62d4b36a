package dev.sluice.server;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Memory;
import java.io.IOException;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.flywaydb.core.Flyway;
import org.jooq.DSLContext;
import org.jooq.JSON;
import org.jooq.SQLDialect;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The PostgreSQL database, with its migrations applied and its connection pool. */
public final class Database implements AutoCloseable {
    static final long CATALOG_LOCK = 0x510C_E0CA_7A10_6000L;

    private final @Nullable EmbeddedDatabase embedded;
    private final String url;
    private final ConnectionPool pool;
    private final DatabaseDisk disk;
    private final DSLContext sql;

    public Database(Settings settings) throws IOException {
        silenceJooq();
        String given = settings.databaseUrl();
        embedded = given == null ? new EmbeddedDatabase(settings) : null;
        url = given == null ? requireNonNull(embedded).url() : given;
        disk = new DatabaseDisk(given == null ? settings.dataDir() : null);
        pool = new ConnectionPool(url, disk);
        try (java.sql.Connection first = pool.source().getConnection()) {
            DatabaseRequirements.check(first);
        } catch (SQLException e) {
            throw ConnectionPool.unreachable(e);
        }
        Flyway.configure().dataSource(pool.source()).load().migrate();
        sql = DSL.using(pool, SQLDialect.POSTGRES, new org.jooq.conf.Settings().withExecuteLogging(false))
                .configuration()
                // After a commit, 429 would tell a caller that nothing was done.
                .derive(org.jooq.TransactionListener.onCommitEnd(
                        _ -> Memory.account().waitFromNowOn()))
                .dsl();
    }

    static void silenceJooq() {
        System.setProperty("org.jooq.no-logo", "true");
        System.setProperty("org.jooq.no-tips", "true");
    }

    /** Whoever holds this advisory lock may change classes and what is published. */
    public static void lockCatalog(DSLContext transaction) {
        transaction.execute("select pg_advisory_xact_lock(?)", CATALOG_LOCK);
    }

    public String url() {
        return url;
    }

    public DatabaseDisk disk() {
        return disk;
    }

    public ConnectionPool pool() {
        return pool;
    }

    /** Starts the embedded PostgreSQL again, if it has died. */
    void revive() throws IOException {
        if (embedded != null) embedded.revive();
    }

    public DSLContext sql() {
        return sql;
    }

    public SqlSession session() {
        return new SqlSession(sql);
    }

    public <T> T transaction(Function<DSLContext, T> work) {
        return sql.transactionResult(transaction -> work.apply(transaction.dsl()));
    }

    /** Runs the work, rolls back all that it did, and returns its result. Inside a transaction, only the work is rolled back. */
    public static <T> T rolledBack(DSLContext sql, Function<DSLContext, T> work) {
        List<T> result = new ArrayList<>(1);
        var undo = new IllegalStateException("jOOQ rolls back only on an exception");
        try {
            sql.transaction(transaction -> {
                result.add(work.apply(transaction.dsl()));
                throw undo;
            });
        } catch (IllegalStateException e) {
            if (!e.equals(undo)) throw e;
        }
        return result.getFirst();
    }

    /** A connection outside the pool, for what lasts as long as a session. */
    java.sql.Connection connect() throws SQLException {
        return DriverManager.getConnection(url);
    }

    /** The same connection or pool, whose statements are cancelled after about that long. */
    public static DSLContext within(Duration time, DSLContext sql) {
        return sql.configuration()
                .deriveSettings(settings -> settings.withQueryTimeout((int) Math.max(1, time.toSeconds() + 1)))
                .dsl();
    }

    public static boolean wasCancelled(Throwable thrown) {
        return thrown instanceof DataAccessException failed && "57014".equals(failed.sqlState());
    }

    /** The failure to show, if the database's answer was too large to take in. */
    public static Optional<Failure> resultTooLarge(Throwable thrown) {
        return Optional.of(SizedReads.tooLarge())
                .filter(_ -> thrown instanceof DataAccessException
                        && String.valueOf(thrown.getCause()).contains("maxResultBuffer"));
    }

    /** What a caller is told while it can't be used. */
    public Failure unavailable() {
        return disk.isFull() ? DatabaseDisk.full() : outOfReach();
    }

    public static Failure outOfReach() {
        return new Failure(Failure.UNAVAILABLE, "The database can't be reached. Try again.");
    }

    /** Whether the database is reachable, but no connection became free in time. */
    public static boolean wasBusy(Throwable thrown) {
        return thrown.getCause() instanceof SQLTransientConnectionException waited && waited.getCause() == null;
    }

    /** Whether this is about the connection or the server's state, rather than about the statement. */
    public static boolean isOutOfReach(Throwable thrown) {
        SQLException cause = thrown instanceof DataAccessException failed ? failed.getCause(SQLException.class) : null;
        return cause instanceof SQLTransientConnectionException
                || (cause != null
                        && requireNonNullElse(cause.getSQLState(), "08").matches("(08|53|57P|25P03).*"));
    }

    /** What went wrong, without the statement, which may hold users' data. */
    public static String describe(RuntimeException thrown) {
        return thrown instanceof DataAccessException && thrown.getCause() != null
                ? thrown.getCause().toString()
                : thrown.toString();
    }

    public static JSON json(Object value) {
        return JSON.valueOf(Json.text(value));
    }

    public static JsonNode json(JSON stored) {
        return Json.read(stored.data());
    }

    @Override
    public void close() throws IOException {
        pool.close();
        if (embedded != null) embedded.close();
    }
}
