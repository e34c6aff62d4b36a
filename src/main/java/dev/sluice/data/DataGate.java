package dev.sluice.data;

import dev.sluice.access.TimeZones;
import dev.sluice.access.User;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Schema;
import dev.sluice.script.Scripts;
import dev.sluice.store.Database;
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
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.stereotype.Service;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.JsonNode;

/** The way to the objects. */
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
    public Writes insideFlow(User caller, Schema schema) {
        return insideFlow(caller, schema, database.sql(), null);
    }

    /** In the run's own transaction, which also holds its journal entry. */
    public Writes insideFlow(User caller, Schema schema, DSLContext transaction, ChangeListener.@Nullable Cause cause) {
        return access(transaction, grants(caller, schema, false), cause);
    }

    /** Nothing that is saved through it is stored. Its reads and writes see what the run has staged. */
    public Writes insideRehearsal(User caller, Schema schema, DSLContext sql, UUID run, StagedChanges stage) {
        return new StagedAccess(sql, grants(caller, schema, false), run, stage);
    }

    /**
     * Makes those of a run's changes that still fit, under the caller's present grants. Nobody hears of them yet.
     *
     * @param then the classes as the changes know them
     */
    public AppliedChanges apply(
            DSLContext transaction, User caller, Schema then, Schema now, List<Change> changes, UUID run) {
        return new ChangeApplier(transaction, grants(caller, now, false), run).apply(changes, then);
    }

    public void announce(
            DSLContext transaction, Schema schema, List<Change> changes, ChangeListener.@Nullable Cause cause) {
        listeners.get().forEach(listener -> listener.changed(transaction, schema, changes, cause));
    }

    private Grants grants(User caller, Schema schema, boolean direct) {
        return new Grants(caller, schema, scripts, zones.installation(), direct);
    }

    private DataAccess access(DSLContext sql, Grants grants, ChangeListener.@Nullable Cause cause) {
        return new DataAccess(
                sql,
                grants,
                cause == null ? null : cause.run(),
                changes -> announce(sql, grants.schema(), changes, cause));
    }

    /** Which of these objects the caller may read inside a flow and pass the filter. They need not be stored any more. */
    public Predicate<JsonNode> showing(
            User caller,
            Schema schema,
            DataClass dataClass,
            Filter filter,
            List<JsonNode> objects,
            DSLContext transaction) {
        Filter granted = grants(caller, schema, false).allowing(dataClass, Grant.Operation.READ);
        BiFunction<Filter, User, PropertyPath.Referenced> hops = (by, reader) -> insideFlow(
                        reader, schema, transaction, null)
                .referenced(schema, by.tests().map(Filter.Test::property).toList(), objects, _ -> Optional.empty());
        // A grant's own conditions see through references whatever the caller may read.
        PropertyPath.Referenced behindGrant = hops.apply(granted, caller.unrestricted());
        PropertyPath.Referenced behindFilter = hops.apply(filter, caller);
        return object -> granted.matches(object, behindGrant) && filter.matches(object, behindFilter);
    }

    /** Inside a flow. They are those of the stored files, in a rehearsal too. */
    public Passages passages(User caller, Schema schema, DSLContext sql, DataClass files, Filter filter) {
        return new Passages(sql, grants(caller, schema, false), files, filter);
    }

    /** From outside any flow. */
    public Passages passagesDirectly(User caller, Schema schema, String className) {
        DataClass dataClass = directly(caller, schema, className).dataClass();
        if (!dataClass.isFile()) throw Failure.validation("%s is no file class.".formatted(className));
        return new Passages(database.sql(), grants(caller, schema, true), dataClass, Filter.everything());
    }

    /** Staged files last for as long as that run does, or one that it has started. */
    public void giveFiles(List<UUID> staged, UUID run) {
        new StoredFiles(database.sql()).give(staged, run);
    }

    public void discardFiles(List<UUID> staged) {
        new StoredFiles(database.sql()).discard(staged);
    }

    /** Deletes the files that were staged before then, and that no run can persist any more. */
    public void sweepFiles(Instant before) {
        new StoredFiles(database.sql()).sweep(before);
    }

    /** For the object routes and the data screens. A class is hidden from those who have nothing to do with it. */
    public DirectObjects directly(User caller, Schema schema, String className) {
        DataClass dataClass = schema.find(className)
                .filter(found -> !found.isBuiltIn() && isKnownTo(caller, found))
                .orElseThrow(() -> Failure.notFound("class", className));
        schema.requireReadable(className);
        return new DirectObjects(
                database,
                () -> grants(caller, schema, true),
                (sql, grants) -> access(sql, grants, null),
                dataClass,
                zones.chosenFor(caller));
    }

    public static boolean isKnownTo(User caller, DataClass dataClass) {
        return dataClass.isOpenTo(caller)
                || dataClass.definition().permissions().stream()
                        .anyMatch(grant -> grant.direct() && caller.roles().contains(grant.role()));
    }
}
