package dev.sluice.data;

import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.Property;
import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.filter.Filter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The data as a rehearsal sees it. Each read and write puts the staged changes in place, runs the real statements and rolls
 * all of it back, so grants, constraints and searches hold exactly as in a real run.
 */
final class StagedAccess implements Writes {
    static final int MAX_OBJECTS = 10_000;

    private final DSLContext sql;
    private final Grants grants;
    private final UUID run;
    private final NetChanges staged;
    /** This write's own, which count as staged only once it has been recorded. */
    private final List<Change> saved = new ArrayList<>();

    private final Set<String> referredTo;

    StagedAccess(DSLContext sql, Grants grants, UUID run, NetChanges staged) {
        this.sql = sql;
        this.grants = grants;
        this.run = run;
        this.staged = staged;
        referredTo = grants.schema().classes().stream()
                .flatMap(table -> table.definition().properties().stream())
                .map(Property::objectClass)
                .filter(Objects::nonNull)
                .collect(Collectors.toSet());
    }

    @Override
    public List<JsonNode> find(Query query) {
        return trying(seenBy(query), access -> access.find(query));
    }

    @Override
    public long count(Query query) {
        return trying(seenBy(query), access -> access.count(query));
    }

    @Override
    public List<Aggregate.Group> aggregate(Query query, Aggregate aggregate) {
        return trying(seenBy(query), access -> access.aggregate(query, aggregate));
    }

    @Override
    public FileContent content(ClassTable table, JsonNode file, @Nullable UUID unsaved) {
        return trying(
                change -> change.id().equals(file.path("id").stringValue()),
                access -> access.content(table, file, unsaved));
    }

    @Override
    public List<Change> save(List<Write> writes, Instant now) {
        List<Change> changes = trying(metBy(writes), access -> access.save(writes, now));
        if (staged.size() + changes.size() > MAX_OBJECTS
                && NetChanges.of(Stream.concat(staged.list().stream(), changes.stream()))
                                .size()
                        > MAX_OBJECTS)
            throw Failure.limit("A rehearsal can change at most %s. Try it on fewer."
                    .formatted(Texts.count(MAX_OBJECTS, "object")));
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
    public void lockValuesOf(ClassTable table, Property property) {}

    private static Predicate<Change> seenBy(Query query) {
        return change -> change.objectClass().equals(query.from().name());
    }

    /** Leaves out what these writes can't run into, or a loop that saves in each round would take the square of its length. */
    private Predicate<Change> metBy(List<Write> writes) {
        if (writes.stream().anyMatch(Write.Delete.class::isInstance)) return _ -> true;
        Set<String> ids = writes.stream().map(Write::id).collect(Collectors.toSet());
        Map<String, List<Property>> unique = new HashMap<>();
        Set<JsonNode> claimed = new HashSet<>();
        for (Write write : writes) {
            JsonNode values = write instanceof Write.Update update ? update.values() : ((Write.Create) write).object();
            unique.computeIfAbsent(
                            write.table().name(),
                            _ -> write.table().definition().properties().stream()
                                    .filter(Property::unique)
                                    .toList())
                    .forEach(property -> claimed.add(Filter.Test.plain(values.path(property.name()))));
        }
        claimed.remove(Json.NULL);
        return change -> ids.contains(change.id())
                || unique.getOrDefault(change.objectClass(), List.of()).stream()
                        .anyMatch(property -> !change.before().isNull()
                                || claimed.contains(
                                        Filter.Test.plain(change.after().path(property.name()))));
    }

    /** @param needed those that the work can meet other than through a reference, which a grant or a filter may follow anywhere */
    private <T> T trying(Predicate<Change> needed, Function<Writes, T> work) {
        List<Change> earlier = staged.where(needed.or(change -> referredTo.contains(change.objectClass())));
        List<Change> changes = NetChanges.of(Stream.concat(earlier.stream(), saved.stream()));
        return Database.rolledBack(sql, transaction -> {
            if (!changes.isEmpty())
                Errors.explained(
                        grants.schema(), () -> new Saving(transaction, grants, Instant.EPOCH, run).restore(changes));
            return work.apply(on(transaction));
        });
    }

    private Access on(DSLContext connection) {
        return new Access(connection, grants, run, _ -> {});
    }
}
