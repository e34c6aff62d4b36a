package dev.sluice.data;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Applies recorded changes, for a commit or an undo. It skips, and reports, those that conflict with what is stored now. */
final class ChangeApplier {
    private final DataStore store;
    private final Grants grants;
    private final UUID run;
    private final List<Change> made = new ArrayList<>();
    private final List<AppliedChanges.Conflict> conflicts = new ArrayList<>();
    private final Map<ObjectKey, String> refusals = new HashMap<>();
    private final Map<ObjectKey, List<String>> hidden = new HashMap<>();
    private final NewIds ids = new NewIds();
    private final boolean undoes;

    /** @param undoes the objects that it creates have been stored before, and keep their ids */
    ChangeApplier(DataStore store, Grants grants, UUID run, boolean undoes) {
        this.undoes = undoes;
        this.store = store;
        this.grants = grants;
        this.run = run;
    }

    /** @param then the classes as the changes know them */
    AppliedChanges apply(List<Change> wanted, Schema then) {
        List<Change> known = wanted.stream()
                .flatMap(change -> forCurrentClass(change, then.get(change.objectClass())).stream())
                .toList();
        Map<ObjectKey, JsonNode> objects = lock(known);
        List<String> files = known.stream()
                .filter(change -> change.bytes() != null)
                .map(Change::id)
                .toList();
        Map<String, UUID> bytes =
                files.isEmpty() ? Map.of() : FileStore.of(store).contentIds(files);
        List<Change> left = known.stream()
                .filter(change -> isApplicable(change, objects.get(change.key()), bytes.get(change.id())))
                .map(change -> keepingUnset(change, objects.getOrDefault(change.key(), Json.NULL)))
                .toList();
        // One may be possible only after another, as with an object and what refers to it.
        for (int before = Integer.MAX_VALUE; !left.isEmpty() && left.size() < before; left = trySaveReady(left))
            before = left.size();
        left.forEach(change -> conflict(change, requireNonNull(refusals.get(change.key()))));
        return new AppliedChanges(made, conflicts, ids.byId());
    }

    private Optional<Change> forCurrentClass(Change change, DataClass then) {
        DataClass now = then.isBuiltIn() ? then : grants.schema().same(then).orElse(null);
        if (now == null
                || !Objects.equals(now.definition().table(), then.definition().table())) {
            conflict(change, now == null ? "Its class has been deleted." : "Its class is now on another table.");
            return Optional.empty();
        }
        for (Property property : change.op().equals("update") ? then.allProperties() : List.<Property>of()) {
            if (now.counterpart(then, property).isPresent() || !change.changed().contains(property.name())) continue;
            conflict(change, "The property %s has been removed, or has another type.".formatted(property.name()));
            return Optional.empty();
        }
        return Optional.of(change.following(then, now));
    }

    private Map<ObjectKey, JsonNode> lock(List<Change> changes) {
        Map<ObjectKey, JsonNode> objects = new HashMap<>();
        // In the same order as in a save.
        Map<DataClass, List<String>> byClass = new TreeMap<>(Comparator.comparing(DataClass::id));
        changes.forEach(change -> byClass.computeIfAbsent(dataClass(change), _ -> new ArrayList<>())
                .add(change.id()));
        byClass.forEach((dataClass, ofClass) -> {
            store.requireWritable(dataClass);
            PropertyGrants readable = grants.properties(dataClass, Grant.Operation.READ);
            List<Filter> mayRead = new ArrayList<>(List.of(grants.allowing(dataClass, Grant.Operation.READ)));
            mayRead.addAll(readable.tests());
            Filter wanted = Filter.Test.in(ObjectClass.ID, ofClass);
            for (DataStore.Row row : store.select(dataClass, wanted, mayRead, DataStore.Lock.FOR_DELETE)) {
                if (!row.passes().getFirst())
                    throw Failure.permission(
                            "You may no longer read every %s that this would change.".formatted(dataClass.name()));
                var key = new ObjectKey(dataClass.name(), row.id());
                objects.put(key, row.object());
                hidden.put(key, readable.refused(row.passes().subList(1, mayRead.size())));
            }
        });
        return objects;
    }

    private boolean isApplicable(Change change, @Nullable JsonNode object, @Nullable UUID bytes) {
        if (object == null) {
            if (change.op().equals("update")) conflict(change, "It has been deleted since.");
            return change.op().equals("create");
        }
        ObjectNode changedSince = Json.copy(object)
                .retain(change.changed().stream()
                        .filter(name -> !change.added().contains(name)
                                && !Json.same(object.path(name), change.before().path(name)))
                        .toList());
        if (change.op().equals("create")) conflict(change, "It exists already.");
        else if (!changedSince.isEmpty())
            conflict(
                    change,
                    "Someone has changed its %s since.".formatted(String.join(", ", changedSince.propertyNames())),
                    Json.copy(changedSince).without(hidden.getOrDefault(change.key(), List.of())));
        else if (change.bytes() != null && !Objects.equals(change.bytes().before(), bytes))
            conflict(change, "Someone has replaced its content since.");
        else return true;
        return false;
    }

    /** Taking back all that was added to an unset number leaves it unset, and not 0. */
    private static Change keepingUnset(Change change, JsonNode object) {
        return change.adding(change.added().stream()
                .filter(name -> !change.after().path(name).isNull()
                        || !Json.same(object.path(name), change.before().path(name)))
                .toList());
    }

    /** Leaves out, and returns, those that need the real key of an object that is still to be made. */
    private List<Change> trySaveReady(List<Change> left) {
        Set<String> toBeMade = left.stream().flatMap(this::standIns).collect(Collectors.toSet());
        Map<String, String> known = ids.byId();
        List<Change> ready = new ArrayList<>();
        List<Change> waiting = new ArrayList<>();
        for (Change change : left) {
            boolean waits = !toBeMade.isEmpty()
                    && StandInIds.in(change, dataClass(change)).anyMatch(toBeMade::contains);
            Change followed = StandInIds.replaced(change, known);
            if (waits) refusals.put(followed.key(), "It has the id of a new object that could not be saved before it.");
            (waits ? waiting : ready).add(followed);
        }
        return Stream.concat(ready.isEmpty() ? Stream.empty() : trySave(ready).stream(), waiting.stream())
                .toList();
    }

    /** What a rehearsal has put in place of the key that the database will make for this object. */
    private Stream<String> standIns(Change change) {
        if (undoes || !change.before().isNull() || !dataClass(change).isExternal()) return Stream.empty();
        if (!change.filled().isEmpty())
            return change.filled().stream()
                    .map(name -> Json.spliced(change.after().path(name)));
        boolean isGiven = !store.expectedId(
                        dataClass(change), Json.copy(change.after()).put("id", ""))
                .isEmpty();
        return isGiven ? Stream.empty() : Stream.of(change.id());
    }

    /** Saves them together, as constraints are checked at the end. If that fails, halving finds those that can't be saved, which it returns. */
    private List<Change> trySave(List<Change> some) {
        try {
            List<Write> writes = some.stream().map(this::write).map(ids::follow).toList();
            List<Change> changes = store.inTransaction(
                    attempt -> new BatchWriter(attempt, grants, Ids.now(), run).save(writes, undoes));
            made.addAll(changes);
            ids.putAll(NewIds.of(writes, changes));
            return List.of();
        } catch (Failure failure) {
            if (!Set.of(Failure.CONFLICT, Failure.VALIDATION).contains(failure.code())
                    || failure.info().passingMs() != null) throw failure;
            if (some.size() == 1) {
                refusals.put(some.getFirst().key(), failure.reasons().getFirst());
                return some;
            }
            int half = some.size() / 2;
            return Stream.concat(
                            trySave(some.subList(0, half)).stream(), trySave(some.subList(half, some.size())).stream())
                    .toList();
        }
    }

    private Write write(Change change) {
        DataClass dataClass = dataClass(change);
        // The class may accept less than it did, such as fewer values of an enum.
        List<String> written =
                change.changed().stream().filter(dataClass::isWritable).toList();
        // A connected database decides that itself, and may have more than its class knows of.
        if (change.after().isObject() && !dataClass.isExternal())
            dataClass.accept(Json.copy(change.after()).retain(written), ValueType.Spelling.EXACT);
        return change.unfilled().write(dataClass);
    }

    private DataClass dataClass(Change change) {
        return grants.schema().get(change.objectClass());
    }

    private void conflict(Change change, String reason) {
        conflict(change, reason, Json.object());
    }

    private void conflict(Change change, String reason, JsonNode current) {
        conflicts.add(new AppliedChanges.Conflict(change.objectClass(), change.id(), reason, current));
    }
}
