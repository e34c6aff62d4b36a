package dev.sluice.data;

import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.external.ExternalDatabases;
import dev.sluice.data.external.ExternalStore;
import dev.sluice.data.external.ExternalTransaction;
import dev.sluice.data.postgres.PostgresFiles;
import dev.sluice.data.postgres.PostgresStore;
import dev.sluice.script.Scripts;
import dev.sluice.server.Database;
import dev.sluice.server.SqlSession;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Spool;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Service;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.JsonNode;

/** The only way to the objects: it opens their store, and gives a caller access under their grants. */
@Service
public class DataGate {
    private static final int LOCK_WAIT_SECONDS = 5;

    private final Database database;
    private final ExternalDatabases connected;
    private final Scripts scripts;
    private final TimeZones zones;

    private final Supplier<List<ChangeListener>> listeners;
    private final Supplier<ExternalChangeListener> externalListener;

    /** @param listeners found when they are first needed, as they use this gate themselves */
    DataGate(
            Database database,
            ExternalDatabases connected,
            Scripts scripts,
            TimeZones zones,
            ObjectProvider<ChangeListener> listeners,
            ObjectProvider<ExternalChangeListener> externalListener) {
        this.externalListener = SingletonSupplier.of(externalListener::getObject);
        this.connected = connected;
        this.zones = zones;
        this.listeners = SingletonSupplier.of(() -> listeners.stream().toList());
        this.database = database;
        this.scripts = scripts;
    }

    /** For a run that is about to start. */
    public DataWriter insideFlow(User caller, Schema schema) {
        return insideFlow(caller, schema, database.session(), null);
    }

    /** In the run's own transaction, which also holds its journal entry. */
    public DataWriter insideFlow(
            User caller, Schema schema, SqlSession transaction, ChangeListener.@Nullable Cause cause) {
        Grants grants = grants(caller, schema, false);
        return new RoutedAccess(name -> access(store(name, transaction, schema), transaction, grants, cause));
    }

    /** For a save in a connected database. Call {@link #announceOnCommit} before its commit. */
    public DataWriter insideFlow(
            User caller, Schema schema, SqlSession pool, ExternalTransaction transaction, UUID run) {
        Grants grants = grants(caller, schema, false);
        return new RoutedAccess(name -> new DataAccess(
                name.equals(Optional.of(transaction.database()))
                        ? store(transaction, pool.timeLimitSeconds(), schema)
                        : store(name, pool, schema),
                grants,
                run,
                _ -> {}));
    }

    /** It connects at its first statement. */
    public ExternalTransaction begin(String connectedDatabase) {
        return connected.begin(connectedDatabase);
    }

    public ExternalTransaction.Outcome outcome(ExternalTransaction.Receipt receipt) {
        return connected.outcome(receipt);
    }

    /** Whether some changes of a transaction that may have been committed are in their rows. Throws if it is still open, or its database is away. */
    public boolean rowsShow(String connectedDatabase, Schema schema, List<Change> changes) {
        try (ExternalTransaction transaction = begin(connectedDatabase)) {
            return new CommitEvidence(store(transaction, LOCK_WAIT_SECONDS, schema), schema).shows(changes);
        }
    }

    /** Nothing that is saved through it is stored. Its reads and writes see what the run has staged. */
    public DataWriter insideRehearsal(User caller, Schema schema, SqlSession session, UUID run, StagedChanges stage) {
        Grants grants = grants(caller, schema, false);
        return new RoutedAccess(name -> new RehearsalAccess(name, store(name, session, schema), grants, run, stage));
    }

    /** @param stage a rehearsal's changes, which are then seen too */
    public BulkReader bulkInsideFlow(
            User caller, Schema schema, SqlSession pool, UUID run, Optional<StagedChanges> stage) {
        Grants grants = grants(caller, schema, false);
        return (query, reader) -> {
            Optional<String> name = query.from().database();
            DataStore store = store(name, pool, schema);
            BulkReader bulk = stage.isPresent()
                    ? new RehearsalAccess(name, store, grants, run, stage.get())
                    : access(store, pool, grants, null);
            bulk.forEachPage(query, reader);
        };
    }

    /** Applies those of a run's changes in Sluice's own database that have no conflict. Listeners are not told until {@link #announce}. */
    public AppliedChanges apply(SqlSession transaction, ChangesToApply wanted) {
        return apply(store(Optional.empty(), transaction, wanted.now()), wanted);
    }

    /** The same in a connected database. */
    public AppliedChanges apply(ExternalTransaction transaction, ChangesToApply wanted) {
        return apply(store(transaction, database.session().timeLimitSeconds(), wanted.now()), wanted);
    }

    /** What would come of them in a connected database. No write is sent there. */
    public AppliedChanges tryOut(String connectedDatabase, ChangesToApply wanted) {
        return store(Optional.of(connectedDatabase), database.session(), wanted.now())
                .rolledBack(staged -> apply(staged, wanted));
    }

    private AppliedChanges apply(DataStore store, ChangesToApply wanted) {
        return new ChangeApplier(store, grants(wanted.caller(), wanted.now(), false), wanted.run(), wanted.undoes())
                .apply(wanted.changes(), wanted.then());
    }

    public void announce(
            SqlSession transaction, Schema schema, List<Change> changes, ChangeListener.@Nullable Cause cause) {
        listeners.get().forEach(listener -> listener.changed(transaction, schema, changes, cause));
    }

    /** The same for changes in a connected database, which are about to be committed. */
    public ExternalChangeListener.Announcement announceOnCommit(
            ExternalTransaction transaction,
            Schema schema,
            Supplier<Stream<Change>> changes,
            ChangeListener.@Nullable Cause cause) {
        return externalListener.get().beforeCommit(transaction, schema, changes, cause);
    }

    private Grants grants(User caller, Schema schema, boolean direct) {
        return new Grants(caller, schema, scripts, zones.installation(), direct);
    }

    /**
     * A connected database's store is only for reading, and for writes that are rolled back.
     *
     * @param name nothing for Sluice's own
     */
    DataStore store(Optional<String> name, SqlSession session, Schema schema) {
        return name.isEmpty()
                ? new PostgresStore(session, schema)
                : new ExternalStore(connected.client(name.get()), null, session.timeLimitSeconds(), schema);
    }

    private DataStore store(ExternalTransaction transaction, int seconds, Schema schema) {
        return new ExternalStore(connected.client(transaction.database()), transaction, seconds, schema);
    }

    /** From outside any flow. If the work throws, nothing is saved. */
    <T> T inTransaction(DataClass dataClass, Grants grants, Function<DataAccess, T> work) {
        SqlSession pool = database.session();
        Optional<String> name = dataClass.database();
        if (name.isEmpty())
            return pool.inTransaction(
                    session -> work.apply(access(store(name, session, grants.schema()), session, grants, null)));
        var saved = new Spool();
        try (ExternalTransaction transaction = begin(name.get())) {
            T result = work.apply(new DataAccess(
                    store(transaction, pool.timeLimitSeconds(), grants.schema()),
                    grants,
                    null,
                    changes -> changes.forEach(saved::addLine)));
            try (var _ = announceOnCommit(transaction, grants.schema(), () -> saved.lines(Change.class), null)) {
                transaction.commit();
            }
            return result;
        }
    }

    /** @param session where listeners write what follows from a save */
    DataAccess access(DataStore store, SqlSession session, Grants grants, ChangeListener.@Nullable Cause cause) {
        UUID run = cause == null ? null : cause.run();
        return new DataAccess(store, grants, run, changes -> announce(session, grants.schema(), changes, cause));
    }

    /**
     * Gives each of these objects as the caller sees it inside a flow, or nothing if they may not read it or it doesn't match the filter. They
     * need not be stored any more.
     */
    public Function<JsonNode, Optional<JsonNode>> shownIfMatching(
            User caller,
            Schema schema,
            DataClass dataClass,
            Filter filter,
            List<JsonNode> objects,
            BiFunction<User, Schema, DataReader> reads) {
        Grants grants = grants(caller, schema, false);
        Filter granted = grants.allowing(dataClass, Grant.Operation.READ);
        PropertyGrants properties = grants.properties(dataClass, Grant.Operation.READ);
        BiFunction<Filter, User, PropertyPath.Referenced> load = (by, reader) ->
                reads.apply(reader, schema).referenced(schema, by.paths().toList(), objects, _ -> Optional.empty());
        // A grant's own conditions follow references to any object, readable or not.
        PropertyPath.Referenced behindGrant = load.apply(granted, caller.unrestricted());
        PropertyPath.Referenced behindFilter = load.apply(filter, caller);
        return object -> Optional.of(object)
                .filter(_ -> granted.matches(object, behindGrant))
                .<JsonNode>map(_ -> Json.copy(object)
                        .without(Change.EXACT)
                        .without(properties.refused(properties.tests().stream()
                                .map(test -> test.matches(object, behindGrant))
                                .toList())))
                .filter(shown -> filter.matches(shown, behindFilter));
    }

    /** For a flow. Only stored files have passages, so a rehearsal doesn't find those that it has staged. */
    public Passages passages(User caller, Schema schema, SqlSession session, DataClass files, Filter filter) {
        return access(store(files.database(), session, schema), session, grants(caller, schema, false), null)
                .passages(files, filter);
    }

    /** From outside any flow. */
    public Passages passagesDirectly(User caller, Schema schema, String className) {
        return directly(caller, schema, className).passages();
    }

    /** Keeps staged files until that run, and all that it starts, have ended. */
    public void giveFiles(List<UUID> staged, UUID run) {
        PostgresFiles.give(database.session(), staged, run);
    }

    /** For the caller of the run that has staged it. A copy, as it may be swept while they read. */
    public Bytes copyOfStaged(UUID staged) {
        return FileContent.spooled(PostgresFiles.staged(database.session(), staged));
    }

    public void discardFiles(List<UUID> staged) {
        PostgresFiles.discard(database.session(), staged);
    }

    /** Deletes the files that were staged before then, and that no run can persist any more. */
    public void sweepFiles(Instant before) {
        PostgresFiles.sweep(database.session(), before);
    }

    /** For the object routes and the data screens. A class is not found for a caller who can neither open it nor has a direct grant. */
    public DirectObjects directly(User caller, Schema schema, String className) {
        DataClass dataClass = schema.find(className)
                .filter(found -> !found.isBuiltIn() && isKnownTo(caller, found))
                .orElseThrow(() -> Failure.notFound("class", className));
        schema.requireReadable(className);
        Supplier<Grants> grants = () -> grants(caller, schema, true);
        return new DirectObjects(this, database.session(), schema, grants, dataClass, zones.chosenFor(caller));
    }

    /** A class under the grants that a flow's caller has. A run's own reads and writes don't go through this. */
    public DirectObjects forFlow(User caller, Schema schema, DataClass dataClass) {
        Grants grants = grants(caller, schema, false);
        return new DirectObjects(this, database.session(), schema, () -> grants, dataClass, zones.chosenFor(caller));
    }

    public static boolean isKnownTo(User caller, DataClass dataClass) {
        return dataClass.isOpenTo(caller)
                || dataClass.definition().permissions().stream()
                        .anyMatch(grant -> grant.direct() && caller.roles().contains(grant.role()));
    }
}
