package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.SqlQuery;
import dev.sluice.data.sql.SqlResult;
import dev.sluice.server.LongWork;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One database as a rehearsal sees it. Each read and save writes the staged changes to the store, does its real work and rolls all of it
 * back, so grants, constraints and searches hold exactly as in a real run. Staged changes that can't affect the outcome are left out,
 * or a loop that saves in each round would take quadratic time.
 */
final class RehearsalAccess implements DataWriter, BulkReader {
    private final Optional<String> database;
    private final DataStore store;
    private final Grants grants;
    private final UUID run;
    private final StagedChanges stage;
    private final NetChanges staged;

    /** What was saved through this instance. It counts as staged only once the journal has recorded it. */
    private final List<Change> saved = new ArrayList<>();

    RehearsalAccess(Optional<String> database, DataStore store, Grants grants, UUID run, StagedChanges stage) {
        this.database = database;
        this.store = store;
        this.grants = grants;
        this.run = run;
        this.stage = stage;
        staged = stage.changes();
    }

    @Override
    public List<JsonNode> find(Query query) {
        return withRestored(neededToRead(query, Stream.empty()), access -> access.find(query));
    }

    @Override
    public void forEachPage(Query query, BiConsumer<List<JsonNode>, ValueReader> reader) {
        try (var _ = LongWork.EXPORT.awaitTurnIn(database)) {
            // The reader looks up what the objects refer to.
            withRestored(
                    query.from().references().isEmpty() ? neededToRead(query, Stream.empty()) : staged.list(),
                    access -> {
                        new BulkAccess(access).forEachPage(query, reader);
                        return true;
                    });
        }
    }

    @Override
    public long count(Query query) {
        return withRestored(neededToRead(query, Stream.empty()), access -> access.count(query));
    }

    @Override
    public List<Aggregate.Group> aggregate(Query query, Aggregate aggregate) {
        return withRestored(neededToRead(query, aggregate.paths()), access -> access.aggregate(query, aggregate));
    }

    @Override
    public SqlResult query(SqlQuery query) {
        return withRestored(staged.list(), access -> access.query(query));
    }

    @Override
    public Dialect dialect(DataClass dataClass) {
        return on(store).dialect(dataClass);
    }

    @Override
    public FileContent content(DataClass dataClass, JsonNode file, @Nullable UUID unsaved) {
        return withRestored(
                neededToRead(Query.byIds(dataClass, List.of(ObjectClass.idOf(file))), Stream.empty()),
                access -> access.content(dataClass, file, unsaved));
    }

    @Override
    public List<Change> save(List<Write> writes, Instant now) {
        List<Change> changes = withRestored(neededToSave(writes), access -> access.save(writes, now));
        if (staged.size() + changes.size() > StagedChanges.MAX_OBJECTS
                && NetChanges.of(Stream.concat(staged.list().stream(), changes.stream()))
                                .size()
                        > StagedChanges.MAX_OBJECTS)
            throw Failure.limit("A rehearsal can change at most %s. Try it on fewer."
                    .formatted(Texts.count(StagedChanges.MAX_OBJECTS, "object")));
        List<UUID> contents =
                writes.stream().map(Write::content).filter(Objects::nonNull).toList();
        if (!contents.isEmpty()) FileStore.of(store).keep(contents, run);
        saved.addAll(changes);
        return changes;
    }

    @Override
    public UUID stage(FileContent file) {
        return on(store).stage(file);
    }

    /** Nobody else can see a rehearsal's writes, so there is nothing to lock. */
    @Override
    public void lockValuesOf(DataClass dataClass, Property property) {}

    private List<Change> neededToRead(Query query, Stream<PropertyPath> others) {
        Stream<PropertyPath> paths =
                Stream.of(query.filter().paths(), query.sortPaths(), others).flatMap(some -> some);
        return followReferences(paths) || grantsFollowReferences(query.from())
                ? staged.list()
                : staged.where(
                        // A deletion may cascade to it.
                        change -> change.objectClass().equals(query.from().name())
                                || (database.isPresent() && change.after().isNull()));
    }

    private static boolean followReferences(Stream<PropertyPath> paths) {
        return paths.anyMatch(path -> path.steps().size() > 1);
    }

    private boolean grantsFollowReferences(DataClass dataClass) {
        return followReferences(Stream.of(Grant.Operation.values())
                .flatMap(operation -> grants.allowing(dataClass, operation).paths()));
    }

    /** The staged changes that a save depends on. It checks the constraints of all that are restored, so they must be consistent by themselves. */
    private List<Change> neededToSave(List<Write> writes) {
        Set<DataClass> classes = writes.stream().map(Write::dataClass).collect(Collectors.toSet());
        Stream<DataClass> targets = classes.stream()
                .flatMap(dataClass -> dataClass.references().stream())
                .map(grants.schema()::target);
        if (writes.stream().anyMatch(write -> write instanceof Write.Delete || addsToUnique(write))
                || Stream.concat(classes.stream(), targets).anyMatch(this::grantsFollowReferences))
            return staged.list();
        Set<JsonNode> uniqueValues = new HashSet<>();
        Deque<ObjectKey> toVisit = new ArrayDeque<>();
        for (Write write : writes) {
            JsonNode values =
                    write instanceof Write.Update update ? update.values().set() : ((Write.Create) write).object();
            unique(write.dataClass().name()).forEach(name -> uniqueValues.add(Filter.Test.plain(values.path(name))));
            toVisit.add(write.key());
            if (write instanceof Write.Create)
                toVisit.add(new ObjectKey(write.dataClass().name(), store.expectedId(write.dataClass(), values)));
            toVisit.addAll(targets(write.dataClass().name(), values));
        }
        uniqueValues.remove(Json.NULL);
        staged.where(change -> couldClash(change, uniqueValues)).forEach(change -> toVisit.add(change.key()));
        for (Change change : saved) {
            toVisit.add(change.key());
            toVisit.addAll(targets(change.objectClass(), change.object()));
        }
        Map<ObjectKey, Change> needed = new HashMap<>();
        for (ObjectKey key; (key = toVisit.poll()) != null; ) {
            Change change = staged.get(key).orElse(null);
            // Whatever referred to a deleted object has to be changed with it.
            if (change != null && change.after().isNull()) return staged.list();
            if (change != null && needed.put(key, change) == null)
                toVisit.addAll(targets(change.objectClass(), change.after()));
        }
        return List.copyOf(needed.values());
    }

    private List<ObjectKey> targets(String objectClass, JsonNode values) {
        return grants.schema().get(objectClass).references().stream()
                .flatMap(reference -> ObjectKey.behind(reference, values))
                .toList();
    }

    private boolean couldClash(Change change, Set<JsonNode> uniqueValues) {
        JsonNode before = change.before();
        JsonNode after = change.after();
        return unique(change.objectClass())
                .anyMatch(name -> before.isNull()
                        ? uniqueValues.contains(Filter.Test.plain(after.path(name)))
                        : !Json.same(before.path(name), after.path(name)));
    }

    /** Adding to a unique number gives a value that isn't known yet, so it could clash with any object. */
    private boolean addsToUnique(Write write) {
        return write instanceof Write.Update update
                && unique(write.dataClass().name()).anyMatch(update.values().added()::has);
    }

    private Stream<String> unique(String objectClass) {
        return grants.schema().get(objectClass).definition().properties().stream()
                .filter(Property::unique)
                .map(Property::name);
    }

    private <T> T withRestored(List<Change> needed, Function<DataAccess, T> work) {
        List<Change> changes = NetChanges.of(Stream.concat(needed.stream(), saved.stream())
                .filter(change ->
                        grants.schema().get(change.objectClass()).database().equals(database)));
        stage.noteRestored(changes.size());
        return store.rolledBack(transaction -> {
            if (!changes.isEmpty()) new BatchWriter(transaction, grants, Instant.EPOCH, run).restore(changes);
            return work.apply(on(transaction));
        });
    }

    private DataAccess on(DataStore transaction) {
        return new DataAccess(transaction, grants, run, _ -> {});
    }
}
