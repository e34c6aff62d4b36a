package dev.sluice.data;

import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.postgres.PostgresFiles;
import dev.sluice.data.postgres.PostgresStore;
import dev.sluice.script.Scripts;
import dev.sluice.server.Database;
import dev.sluice.server.SqlSession;
import dev.sluice.value.Failure;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Service;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.JsonNode;

/** The only way to the objects: it opens their store, and gives a caller access under their grants. */
@Service
public class DataGate {
    private final Database database;
    private final Scripts scripts;
    private final TimeZones zones;

    private final Supplier<List<ChangeListener>> listeners;

    /** @param listeners found when they are first needed, as they use this gate themselves */
    DataGate(Database database, Scripts scripts, TimeZones zones, ObjectProvider<ChangeListener> listeners) {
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
        return access(transaction, grants(caller, schema, false), cause);
    }

    /** Nothing that is saved through it is stored. Its reads and writes see what the run has staged. */
    public DataWriter insideRehearsal(User caller, Schema schema, SqlSession session, UUID run, StagedChanges stage) {
        return new RehearsalAccess(store(session, schema), grants(caller, schema, false), run, stage);
    }

    /**
     * Applies those of a run's changes that have no conflict, under the caller's present grants. Listeners are not told until {@link #announce}.
     *
     * @param then the classes as the changes know them
     */
    public AppliedChanges apply(
            SqlSession transaction, User caller, Schema then, Schema now, List<Change> changes, UUID run) {
        return new ChangeApplier(store(transaction, now), grants(caller, now, false), run).apply(changes, then);
    }

    public void announce(
            SqlSession transaction, Schema schema, List<Change> changes, ChangeListener.@Nullable Cause cause) {
        listeners.get().forEach(listener -> listener.changed(transaction, schema, changes, cause));
    }

    private Grants grants(User caller, Schema schema, boolean direct) {
        return new Grants(caller, schema, scripts, zones.installation(), direct);
    }

    DataStore store(SqlSession session, Schema schema) {
        return new PostgresStore(session, schema);
    }

    DataAccess access(SqlSession session, Grants grants, ChangeListener.@Nullable Cause cause) {
        return access(store(session, grants.schema()), session, grants, cause);
    }

    /** @param session where listeners write what follows from a save */
    DataAccess access(DataStore store, SqlSession session, Grants grants, ChangeListener.@Nullable Cause cause) {
        UUID run = cause == null ? null : cause.run();
        return new DataAccess(store, grants, run, changes -> announce(session, grants.schema(), changes, cause));
    }

    /** Tells which of these objects match the filter and are readable to the caller inside a flow. They need not be stored any more. */
    public Predicate<JsonNode> readableMatching(
            User caller,
            Schema schema,
            DataClass dataClass,
            Filter filter,
            List<JsonNode> objects,
            SqlSession transaction) {
        Filter granted = grants(caller, schema, false).allowing(dataClass, Grant.Operation.READ);
        BiFunction<Filter, User, PropertyPath.Referenced> load =
                (by, reader) -> insideFlow(reader, schema, transaction, null)
                        .referenced(schema, by.paths().toList(), objects, _ -> Optional.empty());
        // A grant's own conditions follow references to any object, readable or not.
        PropertyPath.Referenced behindGrant = load.apply(granted, caller.unrestricted());
        PropertyPath.Referenced behindFilter = load.apply(filter, caller);
        return object -> granted.matches(object, behindGrant) && filter.matches(object, behindFilter);
    }

    /** For a flow. Only stored files have passages, so a rehearsal doesn't find those that it has staged. */
    public Passages passages(User caller, Schema schema, SqlSession session, DataClass files, Filter filter) {
        return access(session, grants(caller, schema, false), null).passages(files, filter);
    }

    /** From outside any flow. */
    public Passages passagesDirectly(User caller, Schema schema, String className) {
        return directly(caller, schema, className).passages();
    }

    /** Keeps staged files until that run, and all that it starts, have ended. */
    public void giveFiles(List<UUID> staged, UUID run) {
        PostgresFiles.give(database.session(), staged, run);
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

    public static boolean isKnownTo(User caller, DataClass dataClass) {
        return dataClass.isOpenTo(caller)
                || dataClass.definition().permissions().stream()
                        .anyMatch(grant -> grant.direct() && caller.roles().contains(grant.role()));
    }
}
