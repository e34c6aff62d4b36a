package dev.sluice.data.external;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ExternalTable;
import dev.sluice.data.sql.Dialect;
import dev.sluice.value.Timeouts;
import dev.sluice.value.memory.Memory;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One connected database, as this server has it open. It has a pool of its own, so its trouble holds up nothing else. */
public final class DatabaseClient implements AutoCloseable {
    /** A table that changes under a statement is looked at again at once. */
    private static final Duration TABLES_KEPT = Duration.ofMinutes(1);

    private record Open(DatabaseDriver driver, DatabaseDriver.Server server, HikariDataSource pool) {}

    private final String name;
    private final DatabaseSettings settings;
    private final DatabaseAddress address;
    private final DatabaseDriver driver;
    private final ZoneId zone;
    private final String idKey;
    private final AtomicReference<@Nullable Open> open = new AtomicReference<>();
    private final Cache<DataClass, MappedTable> tables =
            Caffeine.newBuilder().weakKeys().expireAfterWrite(TABLES_KEPT).build();

    /** @param idKey a secret, for the ids of rows that have no key */
    DatabaseClient(String name, DatabaseSettings settings, String idKey) {
        this.name = name;
        this.settings = settings;
        this.idKey = idKey;
        address = settings.address();
        zone = settings.zone();
        driver = DatabaseDriver.of(settings);
    }

    String name() {
        return name;
    }

    DatabaseSettings settings() {
        return settings;
    }

    DatabaseAddress address() {
        return address;
    }

    ZoneId zone() {
        return zone;
    }

    String idKey() {
        return idKey;
    }

    DatabaseErrors errors() {
        return new DatabaseErrors(name, address, settings);
    }

    DatabaseDriver.Server server() {
        return open().server();
    }

    Dialect dialect() {
        return server().dialect();
    }

    /** Without a lock, or callers would wait for a lost server one after another. */
    private Open open() {
        Open known = open.get();
        if (known != null) return known;
        Open made;
        try {
            made = openWith(driver);
        } catch (SQLException e) {
            throw errors().ofConnecting(e);
        }
        if (!open.compareAndSet(null, made)) made.pool().close();
        return requireNonNull(open.get());
    }

    private Open openWith(DatabaseDriver tried) throws SQLException {
        try {
            return new Open(tried, tried.server(address), tried.pool(name, settings.connections()));
        } catch (SQLException e) {
            Optional<DatabaseDriver> plain =
                    tried.withoutTlsAfter(e).filter(_ -> address.tls().equals("prefer"));
            if (plain.isEmpty()) throw e;
            return openWith(plain.get());
        }
    }

    /** From the pool. It waits while all are in use, and fails at once where none can be opened. */
    Connection acquire(int seconds) {
        HikariDataSource pool = open().pool();
        for (int waited = 1; ; waited++) {
            try {
                return pool.getConnection();
            } catch (SQLException e) {
                if (pool.isClosed()) throw errors().reconfigured();
                // The pool's own error may be from a while ago.
                if (pool.getHikariPoolMXBean().getActiveConnections() == 0) outsidePool(_ -> true);
                if (waited >= seconds) throw errors().busy(seconds);
            }
        }
    }

    /** For work that must not wait for those who have the pool's connections. */
    <T> T outsidePool(DatabaseSession.Work<T> work) {
        try (Connection connection = open().driver().connect()) {
            return work.on(connection);
        } catch (SQLException e) {
            throw errors().ofConnecting(e);
        }
    }

    /** After one was lost, as the others have probably gone with it. */
    void replaceConnections() {
        open().pool().getHikariPoolMXBean().softEvictConnections();
    }

    /** @param read gives the table as it is now */
    MappedTable table(DataClass dataClass, Function<ExternalTable, Optional<TableInfo>> read) {
        MappedTable known = tables.getIfPresent(dataClass);
        if (known != null) return known;
        MappedTable mapped = MappedTable.of(
                this,
                dataClass,
                read.apply(requireNonNull(dataClass.definition().table())));
        // Otherwise a table that has been mended would go on failing for a while.
        if (mapped.fits()) tables.put(dataClass, mapped);
        return mapped;
    }

    /** One caller at a time, as a large catalog takes seconds and much memory. */
    List<TableInfo> allTables() {
        var session = new DatabaseSession(this, null, settings.timeoutSeconds());
        // Outside the lock, or callers would wait for a lost server one after another.
        var _ = session.explained(null, () -> session.with(_ -> true));
        synchronized (tables) {
            forgetTables();
            try (var _ = Memory.scope()) {
                return session.explained(null, () -> new TableCatalog(this, session::rows).all());
            }
        }
    }

    void forgetTables() {
        tables.invalidateAll();
    }

    /** Work that is under way may end first. */
    @Override
    public void close() {
        Open last = open.get();
        if (last == null) return;
        last.pool().getHikariPoolMXBean().softEvictConnections();
        Thread.startVirtualThread(() -> {
            Timeouts.await(
                    Duration.ofMinutes(30),
                    () -> last.pool().getHikariPoolMXBean().getActiveConnections()
                                    + last.pool().getHikariPoolMXBean().getThreadsAwaitingConnection()
                            == 0);
            last.pool().close();
        });
    }
}
