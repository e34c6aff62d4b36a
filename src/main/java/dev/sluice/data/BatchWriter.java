package dev.sluice.data;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.server.ObjectLocks;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One set of writes. It makes a fixed number of requests to the store for each class, however many objects there are. */
final class BatchWriter {
    private final DataStore store;
    private final Grants grants;
    private final Instant now;
    private final Map<String, JsonNode> before = new HashMap<>();
    private final Map<String, JsonNode> after = new HashMap<>();

    private final Set<String> unreadable = new HashSet<>();
    private final Map<String, UUID> bytesBefore = new HashMap<>();
    private final @Nullable UUID run;

    /** @param run keeps the content of the files that it deletes or replaces, so that it can be undone */
    BatchWriter(DataStore store, Grants grants, Instant now, @Nullable UUID run) {
        this.run = run;
        this.store = store;
        this.grants = grants;
        this.now = now;
    }

    List<Change> save(List<Write> writes) {
        count(writes);
        // Before anything else, or a duplicate value would tell someone with no grant which values exist.
        byClass(Write.Create.class, writes, (dataClass, _) -> grants.requireMayCreate(dataClass));
        byClass(Write.Update.class, writes, (dataClass, updates) -> lock(dataClass, updates, Grant.Operation.UPDATE));
        byClass(Write.Delete.class, writes, (dataClass, deletes) -> lock(dataClass, deletes, Grant.Operation.DELETE));
        Conflicts.refuse(writes.stream().flatMap(this::conflicts).toList());
        store.deferConstraints();

        byClass(Write.Delete.class, writes, this::delete);
        byClass(Write.Update.class, writes, this::update);
        byClass(Write.Create.class, writes, this::insert);

        byClass(Write.Update.class, writes, this::checkUpdated);
        byClass(Write.Create.class, writes, this::checkCreated);
        byClass(Write.class, writes, this::checkReferences);
        store.checkConstraints();
        attach(writes);
        return writes.stream().map(this::change).toList();
    }

    /** One batch of a larger deletion. The caller checks the references to these objects, and the constraints, before it commits. */
    List<Change> deleteUnchecked(DataClass from, List<String> ids) {
        List<Write> deletes =
                ids.stream().<Write>map(id -> new Write.Delete(from, id)).toList();
        count(deletes);
        lock(from, deletes, Grant.Operation.DELETE);
        store.deferConstraints();
        delete(from, deletes);
        return deletes.stream().map(this::change).toList();
    }

    /** Writes a rehearsal's staged changes again, with their stamps and without checks. The transaction must be rolled back. */
    void restore(List<Change> changes) {
        List<Write> writes = changes.stream().map(this::withItsStamps).toList();
        List<Write> toLock = writes.stream()
                .filter(write -> !(write instanceof Write.Create))
                .toList();
        count(writes);
        // Locked in the same order as in a save, or a real run could lose a deadlock to a rehearsal.
        byClass(Write.class, toLock, (dataClass, stored) -> {
            for (DataStore.Row row : store.select(dataClass, withIds(stored), List.of(), DataStore.Lock.FOR_UPDATE))
                before.put(row.id(), row.object());
        });
        store.deferConstraints();
        byClass(Write.Delete.class, writes, this::delete);
        // They may have been committed meanwhile, by the rehearsal that started this one.
        byClass(Write.Create.class, writes, this::delete);
        byClass(Write.Update.class, writes, this::update);
        byClass(Write.Create.class, writes, this::insert);
        attach(writes);
    }

    /** Waits for its turn at the stored objects, and takes what the copies of each write need. The store counts what it reads. */
    private static void count(List<Write> writes) {
        ObjectLocks.enter(ids(writes.stream()
                .filter(write -> !(write instanceof Write.Create))
                .toList()));
        Memory.take(writes.stream()
                .mapToLong(write -> 4L * Sizes.OBJECT
                        + (long) Sizes.PROPERTY
                                * write.dataClass().allProperties().size())
                .sum());
    }

    private Write withItsStamps(Change change) {
        Write write = change.write(grants.schema().get(change.objectClass()));
        if (write instanceof Write.Update update)
            update.values().set().asObject().setAll(Json.copy(change.after()).retain("updatedAt", "updatedBy"));
        return write;
    }

    private Stream<AppliedChanges.Conflict> conflicts(Write write) {
        return Conflicts.of(write, before(write), !unreadable.contains(write.id()));
    }

    private JsonNode before(Write write) {
        return before.getOrDefault(write.id(), Json.NULL);
    }

    private void attach(List<Write> writes) {
        List<Write> withContent =
                writes.stream().filter(write -> write.content() != null).toList();
        if (withContent.isEmpty()) return;
        FileStore files = FileStore.of(store);
        bytesBefore.putAll(files.detach(ids(withContent), run));
        withContent.forEach(write -> files.attach(write.dataClass(), write.id(), requireNonNull(write.content())));
    }

    /** Classes are always taken in the same order, so that two saves don't wait for each other's locks. */
    private static <W extends Write> void byClass(
            Class<W> kind, List<Write> writes, BiConsumer<DataClass, List<W>> action) {
        writes.stream()
                .filter(kind::isInstance)
                .map(kind::cast)
                .collect(Collectors.groupingBy(write -> write.dataClass().id(), TreeMap::new, Collectors.toList()))
                .values()
                .forEach(ofClass -> action.accept(ofClass.getFirst().dataClass(), ofClass));
    }

    /** An object that the caller may neither read nor change is not locked, and is reported as missing. */
    private void lock(DataClass dataClass, List<? extends Write> writes, Grant.Operation operation) {
        List<Filter> mayChangeAndRead =
                List.of(grants.allowing(dataClass, operation), grants.allowing(dataClass, Grant.Operation.READ));
        // The stronger lock would also stop new references to an updated object, and two saves could then deadlock.
        var lock = operation == Grant.Operation.DELETE ? DataStore.Lock.FOR_DELETE : DataStore.Lock.FOR_UPDATE;
        Filter wanted = withIds(writes).and(new Filter.Any(mayChangeAndRead));
        for (DataStore.Row row : store.select(dataClass, wanted, mayChangeAndRead, lock)) {
            if (!row.passes().getFirst())
                throw Failure.permission("You may not %s %s %s."
                        .formatted(operation, writes.size() == 1 ? "this" : "every chosen", dataClass.name()));
            before.put(row.id(), row.object());
            if (!row.passes().getLast()) unreadable.add(row.id());
        }
        for (Write write : writes)
            if (!before.containsKey(write.id())) throw Failure.notFound(dataClass.name() + " with the id", write.id());
    }

    private void checkUpdated(DataClass dataClass, List<Write.Update> updates) {
        List<Filter> mayUpdate = List.of(grants.allowing(dataClass, Grant.Operation.UPDATE));
        for (DataStore.Row row : store.select(dataClass, withIds(updates), mayUpdate, DataStore.Lock.NONE)) {
            if (!row.passes().getFirst()) throw notWithTheseValues(dataClass, Grant.Operation.UPDATE);
            after.put(row.id(), row.object());
        }
    }

    /** A new object is stored exactly as it was given, so only its grant has to be asked about. */
    private void checkCreated(DataClass dataClass, List<Write.Create> creates) {
        creates.forEach(create -> after.put(create.id(), create.object()));
        if (grants.needsNone(dataClass)) return;
        Filter allowed = withIds(creates).and(grants.allowing(dataClass, Grant.Operation.CREATE));
        if (store.count(Query.of(dataClass, allowed, 0), DataStore.ReadFilters.NONE) < creates.size())
            throw notWithTheseValues(dataClass, Grant.Operation.CREATE);
    }

    /** A new reference must lead to an object that the caller can read, and nothing may refer to a deleted object. */
    private void checkReferences(DataClass dataClass, List<Write> writes) {
        for (Property property : dataClass.definition().properties()) {
            if (property.type() != Type.REFERENCE) continue;
            Set<String> added = new HashSet<>();
            for (Write write : writes) {
                Set<String> had = targets(before.get(write.id()), property);
                targets(after.get(write.id()), property).stream()
                        .filter(id -> !had.contains(id))
                        .forEach(added::add);
            }
            if (!added.isEmpty()) requireReadable(property, added);
        }
        List<String> deleted = writes.stream()
                .filter(Write.Delete.class::isInstance)
                .map(Write::id)
                .toList();
        if (!deleted.isEmpty()) new ReferencesTo(dataClass, store, grants.schema()).requireNone(deleted);
    }

    private static Set<String> targets(@Nullable JsonNode object, Property reference) {
        JsonNode value = object == null ? Json.NULL : object.path(reference.name());
        return Json.items(value).stream()
                .flatMap(id -> id.stringValueOpt().stream())
                .collect(Collectors.toSet());
    }

    private void requireReadable(Property reference, Set<String> ids) {
        DataClass target = grants.schema().target(reference);

        // The lock keeps the targets from being deleted before we commit; a list has no foreign key to do that.
        ids.removeAll(store.lockAgainstDelete(
                target, Filter.Test.in(ObjectClass.ID, ids).and(grants.allowing(target, Grant.Operation.READ))));
        if (ids.isEmpty()) return;
        String message = "There is no %s with the id %s."
                .formatted(target.name(), ids.iterator().next());
        throw Failure.validationAt(Json.pointer("", reference.name()), message);
    }

    private static Failure notWithTheseValues(DataClass dataClass, Grant.Operation operation) {
        return Failure.permission("You may not %s a %s with these values.".formatted(operation, dataClass.name()));
    }

    private void delete(DataClass dataClass, List<? extends Write> deletes) {
        store.delete(dataClass, ids(deletes));
        if (dataClass.isFile()) bytesBefore.putAll(FileStore.of(store).detach(ids(deletes), run));
    }

    private void update(DataClass dataClass, List<Write.Update> updates) {
        store.update(dataClass, updates.stream().map(this::values).toList());
    }

    /** With its id and stamps. The object is locked, so an amount is added to what is really stored. */
    private JsonNode values(Write.Update update) {
        ObjectNode values = update.values().on(before(update));
        for (String name : update.values().added().propertyNames())
            values.set(name, update.dataClass().writable(name).accept(values.get(name), ValueType.Spelling.EXACT));
        return Json.object()
                .put("id", update.id())
                .put("updatedAt", now.toString())
                .put("updatedBy", grants.user().id().toString())
                .setAll(values);
    }

    private void insert(DataClass dataClass, List<Write.Create> creates) {
        store.insert(dataClass, creates.stream().map(Write.Create::object).toList());
    }

    private Change change(Write write) {
        UUID had = bytesBefore.get(write.id());
        var bytes = had == null && write.content() == null ? null : new Change.Bytes(had, write.content());
        JsonNode saved = after.getOrDefault(write.id(), Json.NULL);
        Change change = Change.between(write.dataClass().name(), write.id(), before(write), saved, bytes);
        return write instanceof Write.Update update
                ? change.adding(update.values().added().propertyNames())
                : change;
    }

    private static List<String> ids(List<? extends Write> writes) {
        return writes.stream().map(Write::id).toList();
    }

    private static Filter withIds(List<? extends Write> writes) {
        return Filter.Test.in(ObjectClass.ID, ids(writes));
    }
}
