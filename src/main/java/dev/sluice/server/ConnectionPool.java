package dev.sluice.server;

import static java.util.Objects.requireNonNullElse;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryBudget;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.jooq.ConnectionProvider;
import org.jooq.exception.DataAccessException;

/** The database connections. Work that has begun waits for a free one, and new work is refused while that wait is long. */
public final class ConnectionPool implements ConnectionProvider, AutoCloseable {

    static final int SIZE = 16;

    /** A wait this long means that the server is overloaded. */
    private static final Duration LATE = Duration.ofSeconds(10);

    /** Long enough for PostgreSQL to restart. A run that gives up is resumed when the database is back. */
    private static final Duration MAX_WAIT = Duration.ofMinutes(1);

    private final HikariDataSource source;
    private final AtomicInteger late = new AtomicInteger();

    ConnectionPool(String url, DatabaseDisk disk) {
        HikariConfig config = config(url, SIZE, "");
        // For a query that is not one of SizedReads: it must fail by itself, and not take the server's memory with it.
        config.addDataSourceProperty(
                "maxResultBuffer",
                String.valueOf(Math.min(MemoryBudget.HEAP.capacity(), (3L * SizedReads.MAX_MB) << 20)));
        config.setExceptionOverride(new DiskFaults(disk));
        try {
            source = new HikariDataSource(config);
        } catch (HikariPool.PoolInitializationException e) {
            throw unreachable(requireNonNullElse(e.getCause(), e));
        }
    }

    static Failure unreachable(Throwable cause) {
        return Failure.configuration("Can't connect to the database (SLUICE_DATABASE_URL): " + cause.getMessage());
    }

    private static HikariConfig config(String url, int size, String more) {
        var config = new HikariConfig();
        config.setJdbcUrl(url);
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(Math.min(2, size));
        config.setConnectionTimeout(LATE.toMillis());
        config.addDataSourceProperty("tcpKeepAlive", "true");
        // A server that freezes in a transaction must not hold its locks for long.
        config.setConnectionInitSql("set time zone 'UTC'; set idle_in_transaction_session_timeout = '30s';" + more);
        return config;
    }

    /** A small pool of its own, for bookkeeping that may be lost in a crash and must not wait behind the runs. */
    public HikariDataSource forBookkeeping() {
        return new HikariDataSource(config(source.getJdbcUrl(), 2, "set synchronous_commit = off"));
    }

    /** One connection for statements that serve many runs at once. They give up on a lock or a lost database early, so that no run holds up the rest. */
    public HikariDataSource forGroups() {
        HikariConfig config = config(source.getJdbcUrl(), 1, "set lock_timeout = '100ms'");
        config.setConnectionTimeout(250);
        return new HikariDataSource(config);
    }

    HikariDataSource source() {
        return source;
    }

    public boolean isBehind() {
        return late.get() > 0;
    }

    public static Failure behind() {
        return Failure.busy("This server has more work than its database keeps up with. Try again shortly.", LATE);
    }

    public int inUse() {
        return source.getHikariPoolMXBean().getActiveConnections();
    }

    public int waiting() {
        return source.getHikariPoolMXBean().getThreadsAwaitingConnection();
    }

    @Override
    public Connection acquire() {
        for (long tries = 1; ; tries++) {
            if (tries > 1) late.incrementAndGet();
            try {
                Connection connection = source.getConnection();
                Memory.noteConnection(1);
                return connection;
            } catch (SQLException e) {
                if (!(e instanceof SQLTransientConnectionException) || tries == MAX_WAIT.dividedBy(LATE))
                    throw new DataAccessException("Got no connection", e);
            } finally {
                if (tries > 1) late.decrementAndGet();
            }
        }
    }

    @Override
    public void release(Connection connection) {
        Memory.noteConnection(-1);
        try {
            connection.close();
        } catch (SQLException e) {
            throw new DataAccessException("Could not give a connection back", e);
        }
    }

    @Override
    public void close() {
        source.close();
    }
}
