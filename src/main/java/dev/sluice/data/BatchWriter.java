package dev.sluice.data;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.server.ObjectLocks;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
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
import java.util.UUID;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One set of writes to one database. It makes a fixed number of requests to the store for each class, however many objects there are. */
final class BatchWriter {
    private final DataStore store;
    private final Grants grants;
    private final Instant now;
    private final GrantedRows rows;
    private final Map<String, UUID> bytesBefore = new HashMap<>();
    private final @Nullable UUID run;

    /** @param run keeps the content of the files that it deletes or replaces, so that it can be undone */
    BatchWriter(DataStore store, Grants grants, Instant now, @Nullable UUID run) {
        this.run = run;
        this.store = store;
        this.grants = grants;
        this.now = now;
        rows = new GrantedRows(store, grants);
    }

    /**
     * Gives a change for each write, in their order. That of a new object has the id that its store has chosen.
     *
     * @param restores its new objects are deleted ones that come back
     */
    List<Change> save(List<Write> wanted, boolean restores) {
        if (wanted.isEmpty() || !wanted.getFirst().dataClass().isExternal()) return saveChecked(wanted, restores);
        try {
            return store.inTransaction(
                    nested -> new BatchWriter(nested, grants, now, run).saveChecked(wanted, restores));
        } catch (Failure refused) {
            // Such a database objects before we have checked the result. Our own refusal comes first, or its would tell
            // of hidden rows.
            if (Set.of(Failure.CONFLICT, Failure.VALIDATION).contains(refused.code())
                    && refused.info().passingMs() == null) {
                var _ = store.rolledBack(
                        staged -> new BatchWriter(staged, grants, now, run).saveChecked(wanted, restores));
            }
            throw refused;
        }
    }

    private List<Change> saveChecked(List<Write> wanted, boolean restores) {
        count(wanted);
        // Before anything else, or a duplicate value would tell someone with no grant which values exist.
        Write.byClass(Write.Create.class, wanted, (dataClass, creates) -> rows.requireMayCreate(dataClass, creates));
        Write.byClass(Write.class, wanted, (dataClass, _) -> store.requireWritable(dataClass));
        Write.byClass(
                Write.Update.class,
                wanted,
                (dataClass, updates) -> rows.lock(dataClass, updates, Grant.Operation.UPDATE));
        Write.byClass(
                Write.Delete.class,
                wanted,
                (dataClass, deletes) -> rows.lock(dataClass, deletes, Grant.Operation.DELETE));
        Conflicts.refuse(wanted.stream().flatMap(rows::conflicts).toList(), grants.schema()::get);
        List<Write> writes = write(wanted, restores);
        Write.byClass(Write.Update.class, writes, rows::checkUpdated);
        Write.byClass(Write.Create.class, writes, rows::checkCreated);
        Write.byClass(Write.class, writes, this::checkReferences);
        store.checkConstraints();
        attach(writes);
        return writes.stream().map(this::change).toList();
    }

    private List<Write> write(List<Write> writes, boolean restores) {
        if (!store.deferConstraints()) return new WriteOrder(store, rows::before, this::values, restores).write(writes);
        Write.byClass(Write.Delete.class, writes, this::delete);
        Write.byClass(Write.Update.class, writes, this::update);
        Write.byClass(Write.Create.class, writes, this::insert);
        return writes;
    }

    /** One batch of a larger deletion. The caller checks the references to these objects, and the constraints, before it commits. */
    List<Change> deleteUnchecked(DataClass from, List<String> ids) {
        List<Write> deletes =
                ids.stream().<Write>map(id -> new Write.Delete(from, id)).toList();
        count(deletes);
        store.requireWritable(from);
        rows.lock(from, deletes, Grant.Operation.DELETE);
        return write(deletes, false).stream().map(this::change).toList();
    }

    /** Writes a rehearsal's staged changes again, with their stamps and without checks. The transaction must be rolled back. */
    void restore(List<Change> changes) {
        List<Write> writes = changes.stream().map(this::withItsStamps).toList();
        count(writes);
        // Locked in the same order as in a save, or a real run could lose a deadlock to a rehearsal.
        Write.byClass(Write.class, ofStored(writes), rows::lockUnchecked);
        var _ = store.deferConstraints();
        // They may have been committed meanwhile, by the rehearsal that started this one. A connected database's staged
        // rows replace the stored.
        Write.byClass(
                Write.Create.class,
                writes.stream().filter(write -> !write.dataClass().isExternal()).toList(),
                this::delete);
        Write.byClass(Write.Update.class, writes, this::update);
        Write.byClass(Write.Create.class, writes, this::insert);
        // Last, as a deletion may cascade to objects as the others have left them.
        Write.byClass(Write.Delete.class, writes, this::delete);
        attach(writes);
    }

    private static List<Write> ofStored(List<Write> writes) {
        return writes.stream().filter(write -> !(write instanceof Write.Create)).toList();
    }

    /** Waits for its turn at the stored objects, and takes what the copies of each write need. The store counts what it reads. */
    private static void count(List<Write> writes) {
        ObjectLocks.enter(Write.ids(ofStored(writes).stream()
                .filter(write -> !write.dataClass().isExternal())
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

    private void attach(List<Write> writes) {
        List<Write> withContent =
                writes.stream().filter(write -> write.content() != null).toList();
        if (withContent.isEmpty()) return;
        FileStore files = FileStore.of(store);
        bytesBefore.putAll(files.detach(Write.ids(withContent), run));
        withContent.forEach(write -> files.attach(write.dataClass(), write.id(), requireNonNull(write.content())));
    }

    /** A new reference must lead to an object that the caller can read, and nothing may refer to a deleted object. */
    private void checkReferences(DataClass dataClass, List<Write> writes) {
        for (Property property : dataClass.references()) {
            Set<String> added = new HashSet<>();
            for (Write write : writes) {
                Set<ObjectKey> had =
                        ObjectKey.behind(property, rows.before(write)).collect(Collectors.toSet());
                ObjectKey.behind(property, rows.after(write))
                        .filter(target -> !had.contains(target))
                        .forEach(target -> added.add(target.id()));
            }
            if (!added.isEmpty()) requireReadable(property, added);
        }
        List<String> deleted = writes.stream()
                .filter(Write.Delete.class::isInstance)
                .map(Write::id)
                .toList();
        if (!deleted.isEmpty()) new ReferencesTo(dataClass, store, grants.schema()).requireNone(deleted);
    }

    private void requireReadable(Property reference, Set<String> ids) {
        DataClass target = grants.schema().target(reference);
        // The lock keeps the targets from being deleted before we commit; a list has no foreign key to do that.
        ids.removeAll(store.lockAgainstDelete(
                target, Filter.Test.in(ObjectClass.ID, ids).and(grants.allowing(target, Grant.Operation.READ))));
        if (!ids.isEmpty())
            throw DataStore.missingTarget(reference, ids.iterator().next());
    }

    private void delete(DataClass dataClass, List<? extends Write> deletes) {
        store.delete(dataClass, Write.ids(deletes));
        if (dataClass.isFile()) bytesBefore.putAll(FileStore.of(store).detach(Write.ids(deletes), run));
    }

    private void update(DataClass dataClass, List<Write.Update> updates) {
        store.update(dataClass, updates.stream().map(this::values).toList());
    }

    /** With its id and stamps. The object is locked, so an amount is added to what is really stored. */
    private JsonNode values(Write.Update update) {
        ObjectNode values = update.values().on(rows.before(update));
        for (String name : update.values().added().propertyNames())
            values.set(name, update.dataClass().writable(name).accept(values.get(name), ValueType.Spelling.EXACT));
        // An upsert gives the key that it was found by, which is no change to the key.
        if (update.dataClass().isExternal())
            values.properties()
                    .removeIf(value -> !value.getKey().equals(Change.EXACT)
                            && Json.same(value.getValue(), rows.before(update).path(value.getKey())));
        ObjectNode known = Json.object().put("id", update.id());
        if (!update.dataClass().isExternal())
            known.put("updatedAt", now.toString())
                    .put("updatedBy", grants.user().id().toString());
        return known.setAll(values);
    }

    private void insert(DataClass dataClass, List<Write.Create> creates) {
        var _ = store.insert(
                dataClass, creates.stream().map(Write.Create::object).toList(), true);
    }

    private Change change(Write write) {
        UUID had = bytesBefore.get(write.id());
        var bytes = had == null && write.content() == null ? null : new Change.Bytes(had, write.content());
        Change change = Change.between(
                        write.dataClass().name(), write.id(), rows.before(write), rows.after(write), bytes)
                .hiding(rows.hidden(write));
        return switch (write) {
            case Write.Update update -> change.adding(update.values().added().propertyNames());
            case Write.Create create
            when write.dataClass().isExternal() ->
                change.filling(change.properties().stream()
                        .filter(name -> !create.object().hasNonNull(name)
                                && change.after().hasNonNull(name))
                        .toList());
            default -> change;
        };
    }
}
