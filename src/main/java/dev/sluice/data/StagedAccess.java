package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Property;
import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.filter.Sort;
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
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The data as a rehearsal sees it. Each read and write puts the staged changes in place, runs the real statements and rolls all of it
 * back, so grants, constraints and searches hold exactly as in a real run. It leaves out the changes that the statements can't meet, or a
 * loop that saves in each round would take the square of its length.
 */
final class StagedAccess implements Writes {
    private final DSLContext sql;
    private final Grants grants;
    private final UUID run;
    private final StagedChanges stage;
    private final NetChanges staged;

    /** This write's own, which count as staged only once it has been recorded. */
    private final List<Change> saved = new ArrayList<>();

    StagedAccess(DSLContext sql, Grants grants, UUID run, StagedChanges stage) {
        this.sql = sql;
        this.grants = grants;
        this.run = run;
        this.stage = stage;
        staged = stage.changes();
    }

    @Override
    public List<JsonNode> find(Query query) {
        return trying(seenBy(query, Stream.empty()), access -> access.find(query));
    }

    @Override
    public long count(Query query) {
        return trying(seenBy(query, Stream.empty()), access -> access.count(query));
    }

    @Override
    public List<Aggregate.Group> aggregate(Query query, Aggregate aggregate) {
        return trying(
                seenBy(
                        query,
                        Stream.concat(
                                Optional.ofNullable(aggregate.property()).stream(),
                                Optional.ofNullable(aggregate.groupBy()).stream())),
                access -> access.aggregate(query, aggregate));
    }

    @Override
    public FileContent content(DataClass dataClass, JsonNode file, @Nullable UUID unsaved) {
        return trying(
                seenBy(Query.byIds(dataClass, List.of(file.path("id").stringValue())), Stream.empty()),
                access -> access.content(dataClass, file, unsaved));
    }

    @Override
    public List<Change> save(List<Write> writes, Instant now) {
        List<Change> changes = trying(metBy(writes), access -> access.save(writes, now));
        if (staged.size() + changes.size() > StagedChanges.MAX_OBJECTS
                && NetChanges.of(Stream.concat(staged.list().stream(), changes.stream()))
                                .size()
                        > StagedChanges.MAX_OBJECTS)
            throw Failure.limit("A rehearsal can change at most %s. Try it on fewer."
                    .formatted(Texts.count(StagedChanges.MAX_OBJECTS, "object")));
        new StoredFiles(sql)
                .keep(
                        writes.stream()
                                .map(Write::content)
                                .filter(Objects::nonNull)
                                .toList(),
                        run);
        saved.addAll(changes);
        return changes;
    }

    @Override
    public UUID stage(FileContent file) {
        return on(sql).stage(file);
    }

    /** Nobody else can see what it would guard. */
    @Override
    public void lockValuesOf(DataClass dataClass, Property property) {}

    private List<Change> seenBy(Query query, Stream<PropertyPath> others) {
        Stream<PropertyPath> paths = Stream.of(
                        query.filter().tests().map(Filter.Test::property),
                        query.sort().keys().stream().map(Sort.By::property),
                        others)
                .flatMap(some -> some);
        return hop(paths) || grantsHop(query.from())
                ? staged.list()
                : staged.where(
                        change -> change.objectClass().equals(query.from().name()));
    }

    private static boolean hop(Stream<PropertyPath> paths) {
        return paths.anyMatch(path -> path.steps().size() > 1);
    }

    private boolean grantsHop(DataClass dataClass) {
        return hop(Stream.of(Grant.Operation.values())
                .flatMap(operation -> grants.allowing(dataClass, operation).tests())
                .map(Filter.Test::property));
    }

    /** A save checks the constraints of all that has been put in place, so that must be whole by itself. */
    private List<Change> metBy(List<Write> writes) {
        Set<DataClass> tables = writes.stream().map(Write::dataClass).collect(Collectors.toSet());
        Stream<DataClass> targets = tables.stream()
                .flatMap(dataClass -> dataClass.definition().properties().stream())
                .filter(property -> property.type() == Type.REFERENCE)
                .map(grants.schema()::target);
        if (writes.stream().anyMatch(write -> write instanceof Write.Delete || addsToAKey(write))
                || Stream.concat(tables.stream(), targets).anyMatch(this::grantsHop)) return staged.list();
        Set<JsonNode> claimed = new HashSet<>();
        Deque<JsonNode> named = new ArrayDeque<>();
        for (Write write : writes) {
            JsonNode values =
                    write instanceof Write.Update update ? update.values().set() : ((Write.Create) write).object();
            unique(write.dataClass().name()).forEach(name -> claimed.add(Filter.Test.plain(values.path(name))));
            named.addAll(List.of(Json.of(write.id()), values));
        }
        claimed.remove(Json.NULL);
        staged.where(change -> unique(change.objectClass())
                        .anyMatch(name -> change.before().isNull()
                                ? claimed.contains(
                                        Filter.Test.plain(change.after().path(name)))
                                : !Json.same(
                                        change.before().path(name),
                                        change.after().path(name))))
                .forEach(change -> named.add(Json.of(change.id())));
        saved.forEach(change -> named.add(change.object()));
        Map<String, Change> met = new HashMap<>();
        for (JsonNode value; (value = named.poll()) != null; ) {
            named.addAll(value.values());
            Change change = value.stringValueOpt().flatMap(staged::get).orElse(null);
            // Whatever referred to a deleted object has to be changed with it.
            if (change != null && change.after().isNull()) return staged.list();
            if (change != null && met.put(change.id(), change) == null) named.add(change.after());
        }
        return List.copyOf(met.values());
    }

    /** What it will clash with isn't known until the sum is. */
    private boolean addsToAKey(Write write) {
        return write instanceof Write.Update update
                && unique(write.dataClass().name()).anyMatch(update.values().added()::has);
    }

    private Stream<String> unique(String objectClass) {
        return grants.schema().get(objectClass).definition().properties().stream()
                .filter(Property::unique)
                .map(Property::name);
    }

    private <T> T trying(List<Change> needed, Function<Writes, T> work) {
        List<Change> changes = NetChanges.of(Stream.concat(needed.stream(), saved.stream()));
        stage.noteRestored(changes.size());
        return Database.rolledBack(sql, transaction -> {
            if (!changes.isEmpty())
                ConstraintErrors.explained(
                        grants.schema(),
                        () -> new BatchWriter(transaction, grants, Instant.EPOCH, run).restore(changes));
            return work.apply(on(transaction));
        });
    }

    private DataAccess on(DSLContext connection) {
        return new DataAccess(connection, grants, run, _ -> {});
    }
}
