package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.filter.Filter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The objects of one save, before and after it, and whether the caller's grants cover them. */
final class GrantedRows {
    private final DataStore store;
    private final Grants grants;
    private final Map<ObjectKey, JsonNode> before = new HashMap<>();
    private final Map<ObjectKey, JsonNode> after = new HashMap<>();
    private final Map<ObjectKey, Set<String>> hidden = new HashMap<>();
    private final Set<ObjectKey> unreadable = new HashSet<>();

    GrantedRows(DataStore store, Grants grants) {
        this.store = store;
        this.grants = grants;
    }

    JsonNode before(Write write) {
        return before.getOrDefault(write.key(), Json.NULL);
    }

    JsonNode after(Write write) {
        return after.getOrDefault(write.key(), Json.NULL);
    }

    /** The properties that the caller may not read of it, before or after. */
    Set<String> hidden(Write write) {
        return hidden.getOrDefault(write.key(), Set.of());
    }

    Stream<AppliedChanges.Conflict> conflicts(Write write) {
        return Conflicts.of(write, before(write), !unreadable.contains(write.key()), hidden(write));
    }

    void requireMayCreate(DataClass dataClass, List<Write.Create> creates) {
        grants.requireMayCreate(dataClass);
        PropertyGrants listed = grants.properties(dataClass, Grant.Operation.CREATE);
        List<String> never = Named.names(dataClass.definition().properties().stream()
                .filter(listed::never)
                .toList());
        creates.forEach(create -> requireNoneWritten(create, never, Grant.Operation.CREATE));
    }

    /** An object that the caller may neither read nor change is not locked, and is reported as missing. */
    void lock(DataClass dataClass, List<? extends Write> writes, Grant.Operation operation) {
        Filter mayChangeOrRead = new Filter.Any(
                List.of(grants.allowing(dataClass, operation), grants.allowing(dataClass, Grant.Operation.READ)));
        // The stronger lock would also stop new references to an updated object, and two saves could then deadlock.
        var lock = operation == Grant.Operation.DELETE ? DataStore.Lock.FOR_DELETE : DataStore.Lock.FOR_UPDATE;
        String refusal = "You may not %s %s %s."
                .formatted(operation, writes.size() == 1 ? "this" : "every chosen", dataClass.name());
        read(writes, mayChangeOrRead, operation, lock, before, refusal);
        for (Write write : writes)
            if (!before.containsKey(write.key()))
                throw dataClass.definition().personalKey().isEmpty()
                        ? Failure.notFound(dataClass.name() + " with the id", write.id())
                        : new Failure(Failure.NOT_FOUND, "There is no such %s.".formatted(dataClass.name()));
    }

    void lockUnchecked(DataClass dataClass, List<Write> writes) {
        for (DataStore.Row row : store.select(dataClass, withIds(writes), List.of(), DataStore.Lock.FOR_UPDATE))
            before.put(new ObjectKey(dataClass.name(), row.id()), row.object());
    }

    void checkUpdated(DataClass dataClass, List<Write.Update> updates) {
        readWritten(dataClass, updates, Grant.Operation.UPDATE);
    }

    /** Sluice stores a new object exactly as it was given, so it need not be read again. Another database may add to it. */
    void checkCreated(DataClass dataClass, List<Write.Create> creates) {
        if (dataClass.isExternal()
                || !grants.properties(dataClass, Grant.Operation.CREATE).equals(PropertyGrants.ALL)) {
            readWritten(dataClass, creates, Grant.Operation.CREATE);
            return;
        }
        creates.forEach(create -> after.put(create.key(), create.object()));
        if (grants.needsNone(dataClass)) return;
        Filter allowed = withIds(creates).and(grants.allowing(dataClass, Grant.Operation.CREATE));
        if (store.count(Query.of(dataClass, allowed, 0), DataStore.ReadFilters.NONE) < creates.size())
            throw Failure.permission(notWithTheseValues(dataClass, Grant.Operation.CREATE));
    }

    private void readWritten(DataClass dataClass, List<? extends Write> writes, Grant.Operation operation) {
        read(
                writes,
                Filter.everything(),
                operation,
                DataStore.Lock.NONE,
                after,
                notWithTheseValues(dataClass, operation));
        if (!writes.stream().allMatch(write -> after.containsKey(write.key())))
            throw Failure.conflict(
                    "Nothing was saved: the database did not keep a %s under the key that it was written with."
                            .formatted(dataClass.name()));
    }

    private static String notWithTheseValues(DataClass dataClass, Grant.Operation operation) {
        return "You may not %s a %s with these values.".formatted(operation, dataClass.name());
    }

    /** Reads the objects of one class's writes, and throws unless a grant for the operation covers each, with all that is written to it. */
    private void read(
            List<? extends Write> writes,
            Filter among,
            Grant.Operation operation,
            DataStore.Lock lock,
            Map<ObjectKey, JsonNode> into,
            String refusal) {
        DataClass dataClass = writes.getFirst().dataClass();
        PropertyGrants readable = grants.properties(dataClass, Grant.Operation.READ);
        PropertyGrants writable = grants.properties(dataClass, operation);
        List<Filter> tests = new ArrayList<>(
                List.of(grants.allowing(dataClass, operation), grants.allowing(dataClass, Grant.Operation.READ)));
        tests.addAll(readable.tests());
        int firstOfWritable = tests.size();
        tests.addAll(writable.tests());
        Map<String, Write> byId = new HashMap<>();
        writes.forEach(write -> byId.put(write.id(), write));
        for (DataStore.Row row : store.select(dataClass, withIds(writes).and(among), tests, lock)) {
            Write write = byId.get(row.id());
            if (write == null) continue; // another spelling of its key
            if (!row.passes().getFirst()) throw Failure.permission(refusal);
            requireNoneWritten(write, writable.refused(row.passes().subList(firstOfWritable, tests.size())), operation);
            into.put(write.key(), row.object());
            if (row.object().has(Change.EXACT))
                hidden.computeIfAbsent(write.key(), _ -> new LinkedHashSet<>()).add(Change.EXACT);
            if (!row.passes().get(1)) unreadable.add(write.key());
            for (String name : readable.refused(row.passes().subList(2, firstOfWritable)))
                hidden.computeIfAbsent(write.key(), _ -> new LinkedHashSet<>()).add(name);
        }
    }

    private static void requireNoneWritten(Write write, List<String> refused, Grant.Operation operation) {
        for (String name : refused)
            if (writes(write, name))
                throw new Failure(
                        Failure.PERMISSION,
                        List.of(new Problem(
                                Json.pointer("", name),
                                "You may not %s this %s's %s: no grant of yours for that lists the property."
                                        .formatted(
                                                operation == Grant.Operation.CREATE ? "set" : "change",
                                                write.dataClass().name(),
                                                name))));
    }

    /** A new object has every property, so one counts as written where it differs from its default. */
    private static boolean writes(Write write, String name) {
        return switch (write) {
            case Write.Update update ->
                update.values().set().has(name) || update.values().added().has(name);
            case Write.Create create ->
                write.dataClass().isWritable(name)
                        && !Json.same(
                                create.object().path(name),
                                write.dataClass().writable(name).initialValue());
            case Write.Delete _ -> false;
        };
    }

    private static Filter withIds(List<? extends Write> writes) {
        return Filter.Test.in(ObjectClass.ID, Write.ids(writes));
    }
}
