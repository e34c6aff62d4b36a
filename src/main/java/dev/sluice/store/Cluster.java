package dev.sluice.store;

import java.security.SecureRandom;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.jooq.DSLContext;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/**
 * This server among the others on its database. One connection does two jobs: it listens for changes, and it holds an
 * advisory lock under this server's id, so that the others can tell that the server is gone from the lock being free.
 */
@Component
public final class Cluster implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);

    /** What one server changes and the others must look at again. */
    public enum Topic {
        ACCESS,
        CATALOG,
        CANCELS
    }

    private final long id = new SecureRandom().nextLong();
    private final Map<Topic, List<Runnable>> listeners = new ConcurrentHashMap<>();
    private final Database database;
    private final Thread thread;

    Cluster(Database database) throws SQLException {
        this.database = database;
        java.sql.Connection first = join();
        thread = Thread.ofVirtual().name("cluster").start(() -> stayJoined(first));
    }

    public long serverId() {
        return id;
    }

    /** True for the id of a server that is no longer there. */
    public static org.jooq.Condition isGone(org.jooq.Field<Long> serverId) {
        return DSL.condition("pg_try_advisory_xact_lock_shared({0})", serverId);
    }

    public void onChange(Topic topic, Runnable listener) {
        listeners.computeIfAbsent(topic, _ -> new CopyOnWriteArrayList<>()).add(listener);
    }

    /** Makes a change in a transaction. This server's listeners have run when it returns; the others' follow at once. */
    public <T> T change(Topic topic, Function<DSLContext, T> change) {
        T result = database.transaction(sql -> {
            T made = change.apply(sql);
            sql.execute("select pg_notify('sluice', ?)", topic + " " + id);
            return made;
        });
        tell(topic);
        return result;
    }

    private void tell(Topic topic) {
        listeners.getOrDefault(topic, List.of()).forEach(Runnable::run);
    }

    private java.sql.Connection join() throws SQLException {
        java.sql.Connection connection = database.connect();
        connection.setNetworkTimeout(Runnable::run, 30_000);
        try (Statement statement = connection.createStatement()) {
            // The time-out frees the lock of a server that is frozen or cut off.
            statement.execute(
                    "set idle_session_timeout = '30s'; listen sluice; select pg_advisory_lock(%d)".formatted(id));
        }
        return connection;
    }

    private void stayJoined(java.sql.Connection first) {
        for (boolean again = false; !Thread.currentThread().isInterrupted(); again = true) {
            try (java.sql.Connection connection = again ? join() : first) {
                // Whatever was announced while we were away is lost.
                if (again) List.of(Topic.values()).forEach(this::tell);
                listen(connection);
            } catch (SQLException | DataAccessException e) {
                if (Thread.currentThread().isInterrupted()) return;
                LOG.warn("Lost the database and will try again: {}", e.getMessage());
                LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
            }
        }
    }

    private void listen(java.sql.Connection connection) throws SQLException {
        // Asking whether it is valid is also the sign of life that keeps the session open.
        while (connection.isValid(10)) {
            for (PGNotification heard : connection.unwrap(PGConnection.class).getNotifications(5_000)) {
                for (Topic topic : Topic.values()) {
                    if (heard.getParameter().startsWith(topic + " ")
                            && !heard.getParameter().equals(topic + " " + id)) tell(topic);
                }
            }
        }
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
