package dev.sluice.data.external;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.data.sql.Sql;
import dev.sluice.value.Failure;
import dev.sluice.value.Timeouts;
import dev.sluice.value.memory.Memory;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One transaction in a connected database. It takes a connection at its first statement, and is rolled back unless it is committed. */
public final class ExternalTransaction implements AutoCloseable {
    private static final Duration ASKED_FOR = Duration.ofSeconds(10);

    /**
     * What it takes to ask later what became of a transaction. This is a stored format.
     *
     * @param place the server's address, which an admin may have changed by then
     * @param id null where the database can't be asked
     * @param serverStarted after a crash, PostgreSQL may give the id of a transaction that it has lost to another
     */
    public record Receipt(
            String database,
            String place,
            @Nullable String id,
            @Nullable String serverStarted) {}

    public enum Outcome {
        COMMITTED,
        ROLLED_BACK,
        /** It is still open, or its database is away, so it is worth asking again. */
        NOT_YET_KNOWN,
        UNKNOWN
    }

    private static final String STARTED = "cast(extract(epoch from pg_postmaster_start_time()) as text)";

    private final DatabaseClient client;
    private final DatabaseSession session;
    private @Nullable Connection connection;
    private @Nullable Receipt receipt;
    private boolean hasNamedLocks;
    private Outcome outcome = Outcome.ROLLED_BACK;

    ExternalTransaction(DatabaseClient client) {
        this.client = client;
        session = new DatabaseSession(client, this, client.settings().timeoutSeconds());
    }

    public String database() {
        return client.name();
    }

    DatabaseClient client() {
        return client;
    }

    Connection connection() throws SQLException {
        if (connection != null) return connection;
        try {
            return begin();
        } catch (SQLException e) {
            if (DatabaseErrors.Cause.of(e) != DatabaseErrors.Cause.LOST) throw e;
            close();
            client.replaceConnections();
            return begin();
        }
    }

    private Connection begin() throws SQLException {
        Connection taken = client.acquire(session.seconds());
        connection = taken;
        Memory.noteConnection(1);
        taken.setAutoCommit(false);
        // A server that freezes in a transaction must not hold the team's locks for long.
        if (client.address().isPostgres())
            session.execute(taken, Sql.of("set local idle_in_transaction_session_timeout = '60s'"));
        return taken;
    }

    /** If the work throws, only its own writes are undone. */
    public <T> T nested(Supplier<T> work) {
        Savepoint before = session.explained(null, () -> connection().setSavepoint());
        T result;
        try {
            result = work.get();
        } catch (RuntimeException e) {
            try {
                connection().rollback(before);
            } catch (SQLException _) {
                // The whole transaction is gone, so nobody may carry on as if only this part had failed.
                throw e instanceof Failure failure && failure.info().passingMs() != null
                        ? failure
                        : client.errors().lost();
            }
            throw e;
        }
        return session.explained(null, () -> {
            connection().releaseSavepoint(before);
            return result;
        });
    }

    /** Until it ends, others who ask for the same name wait. */
    void lock(String name) {
        long key = UUID.nameUUIDFromBytes(name.getBytes(UTF_8)).getMostSignificantBits();
        hasNamedLocks = !client.address().isPostgres();
        Sql lock = hasNamedLocks
                ? Sql.format("select get_lock({}, {})", Sql.param("sluice" + key), Sql.param(session.seconds() + 1))
                : Sql.format("select pg_advisory_xact_lock({})", Sql.param(key));
        List<TextRow> answer = session.explained(null, () -> session.rows(lock));
        if (hasNamedLocks && !answer.getFirst().is(0)) throw client.errors().busy(session.seconds());
    }

    /** To be stored before the commit. */
    public Receipt receipt() {
        if (receipt != null) return receipt;
        TextRow asked = client.address().isPostgres()
                ? session.explained(null, () -> session.rows(Sql.of("select txid_current(), " + STARTED)))
                        .getFirst()
                : null;
        receipt = new Receipt(
                client.name(),
                client.address().place(),
                asked == null ? null : asked.get(0),
                asked == null ? null : asked.get(1));
        return receipt;
    }

    /** Throws {@code outcome_unknown} if the answer is lost and the database can't tell. After any other failure nothing is saved. */
    public void commit() {
        if (connection == null) return;
        Receipt given = receipt();
        outcome = Outcome.UNKNOWN;
        try {
            connection.commit();
            outcome = Outcome.COMMITTED;
        } catch (SQLException e) {
            if (DatabaseErrors.Cause.of(e) != DatabaseErrors.Cause.LOST) {
                outcome = Outcome.ROLLED_BACK;
                throw client.errors().of(e, session.seconds(), null);
            }
            close();
            Timeouts.await(ASKED_FOR, () -> {
                outcome = outcome(client, given);
                return outcome != Outcome.NOT_YET_KNOWN;
            });
            if (outcome == Outcome.ROLLED_BACK) throw client.errors().lost();
            if (outcome != Outcome.COMMITTED) throw client.errors().outcomeUnknown();
        } finally {
            close();
        }
    }

    /** As far as {@link #commit} has found out. Without that it is rolled back. */
    public Outcome outcome() {
        return outcome;
    }

    static Outcome outcome(DatabaseClient client, Receipt receipt) {
        if (receipt.id() == null || !receipt.place().equals(client.address().place())) return Outcome.UNKNOWN;
        try {
            return client.outsidePool(connection -> ask(connection, receipt));
        } catch (Failure _) {
            return Outcome.NOT_YET_KNOWN;
        }
    }

    private static Outcome ask(Connection connection, Receipt receipt) throws SQLException {
        // txid_status is pg_xact_status by the name that every version has.
        try (PreparedStatement statement =
                connection.prepareStatement("select txid_status(cast(? as bigint)), " + STARTED)) {
            statement.setString(1, receipt.id());
            try (ResultSet row = statement.executeQuery()) {
                row.next();
                return switch (String.valueOf(row.getString(1))) {
                    case "aborted" -> Outcome.ROLLED_BACK;
                    case "committed" ->
                        row.getString(2).equals(receipt.serverStarted()) ? Outcome.COMMITTED : Outcome.UNKNOWN;
                    case "in progress" -> Outcome.NOT_YET_KNOWN;
                    default -> Outcome.UNKNOWN;
                };
            }
        } catch (SQLException e) {
            // An id "in the future", which a server that has taken another's place has never heard of.
            if ("22023".equals(e.getSQLState())) return Outcome.UNKNOWN;
            throw e;
        }
    }

    @Override
    public void close() {
        Connection taken = connection;
        if (taken == null) return;
        connection = null;
        Memory.noteConnection(-1);
        try (taken) {
            taken.rollback();
            if (hasNamedLocks) session.execute(taken, Sql.of("do release_all_locks()"));
        } catch (SQLException _) {
            // It has been lost, and the database rolls back by itself.
        }
    }
}
