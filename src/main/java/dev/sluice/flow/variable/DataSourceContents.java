package dev.sluice.flow.variable;

import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.MemoryAccount;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** What a data source holds. Changing or finding one object costs the same however many there are. */
public final class DataSourceContents {
    /** What an object's place here takes. */
    public static final int SLOT_BYTES = 80;

    private static final class Slot {
        TrackedObject tracked;

        final long position;

        Slot(TrackedObject tracked, long position) {
            this.tracked = tracked;
            this.position = position;
        }
    }

    private final SequencedMap<String, Slot> byId = new LinkedHashMap<>();
    private final Set<String> pending = new LinkedHashSet<>();
    /** For access by position. Dropping objects empties it, and it is filled again when it is next needed. */
    private final List<Slot> inOrder = new ArrayList<>();

    /** By property and value. Each is made when a filter first needs it, and kept up to date from then on. */
    private final Map<String, Map<JsonNode, Set<Slot>>> indexes = new HashMap<>();

    /** Objects that an agent had left for a later node to save, and that were replaced first. By id. */
    private final Map<String, TrackedObject> discarded = new HashMap<>();
    /** The ids of those that are here because they were upserted, and have not been read since. */
    private final Set<String> upserted = new HashSet<>();

    private final MemoryAccount memory;
    private long added;

    public DataSourceContents(MemoryAccount memory) {
        this.memory = memory;
    }

    public int size() {
        return byId.size();
    }

    /** Those whose property, which is no list, has one of these values, in their order. */
    List<TrackedObject> having(String property, Set<JsonNode> values) {
        return slots(property, values)
                .flatMap(Set::stream)
                .sorted(Comparator.comparingLong(slot -> slot.position))
                .map(slot -> slot.tracked)
                .toList();
    }

    long countHaving(String property, Set<JsonNode> values) {
        return slots(property, values).mapToLong(Set::size).sum();
    }

    private Stream<Set<Slot>> slots(String property, Set<JsonNode> values) {
        Map<JsonNode, Set<Slot>> index = indexes.computeIfAbsent(
                property,
                _ -> byId.values().stream()
                        .collect(Collectors.groupingBy(
                                slot -> keyOf(slot, property), Collectors.toCollection(HashSet::new))));
        return values.stream().map(value -> index.getOrDefault(value, Set.of()));
    }

    private static JsonNode keyOf(Slot slot, String property) {
        return Filter.Test.plain(slot.tracked.object().path(property));
    }

    private void unindex(Slot slot) {
        indexes.forEach((property, index) -> index.computeIfPresent(
                keyOf(slot, property), (_, slots) -> slots.remove(slot) && slots.isEmpty() ? null : slots));
    }

    public Optional<TrackedObject> find(String id) {
        return Optional.ofNullable(byId.get(id)).map(slot -> slot.tracked);
    }

    public List<TrackedObject> all() {
        return byId.values().stream().map(slot -> slot.tracked).toList();
    }

    public List<TrackedObject> pending() {
        return pending.stream().flatMap(id -> find(id).stream()).toList();
    }

    /** Those that are pending, and those of an agent that were replaced before a node had saved them. */
    public Stream<TrackedObject> unsaved() {
        return Stream.concat(pending().stream(), discarded.values().stream());
    }

    boolean isUpserted(String id) {
        return upserted.contains(id);
    }

    /** A view, good until the next change. */
    public JsonNode asValue() {
        return asValue(UnaryOperator.identity());
    }

    /** Like {@link #asValue()}, with the function applied to each object. */
    public JsonNode asValue(UnaryOperator<JsonNode> seen) {
        return new ArrayNode(JsonNodeFactory.instance, new AbstractList<JsonNode>() {
            @Override
            public JsonNode get(int index) {
                // A loop that takes the first object and removes it would otherwise fill the list in every round.
                if (index == 0)
                    return seen.apply(byId.firstEntry().getValue().tracked.object());
                if (inOrder.isEmpty()) inOrder.addAll(byId.values());
                return seen.apply(inOrder.get(index).tracked.object());
            }

            @Override
            public int size() {
                return byId.size();
            }
        });
    }

    public void apply(Delta delta) {
        switch (delta) {
            case Delta.Hold hold -> hold.objects().forEach(this::putWhole);
            case Delta.Upserted written -> upserted.addAll(written.ids());
            case Delta.Patch patch -> patch.ids().forEach(id -> find(id).ifPresent(tracked -> put(patch.on(tracked))));
            case Delta.Saved saved ->
                saved.ids().forEach(id -> find(id).ifPresent(tracked -> put(tracked.saved(saved.stamps()))));
            case Delta.Drop drop -> drop(drop.ids());
            case Delta.Clear _ -> clear();
            // It is for the run as a whole.
            case Delta.Renamed _ -> {}
            case Delta.Assign _, Delta.Edit _ ->
                throw new IllegalArgumentException("A data source can't be assigned to");
        }
    }

    private void putWhole(TrackedObject tracked) {
        put(tracked);
        upserted.remove(tracked.id());
        // An action that was given it has returned it.
        if (tracked.pending()) discarded.remove(tracked.id());
    }

    private void clear() {
        for (TrackedObject tracked : pending())
            if (UnsavedChangesWarning.isLeftToNode(tracked, "")) discarded.put(tracked.id(), tracked);
        drop(List.copyOf(byId.keySet()));
    }

    private void put(TrackedObject tracked) {
        boolean isNew = !byId.containsKey(tracked.id());
        Slot slot = byId.computeIfAbsent(tracked.id(), _ -> {
            var fresh = new Slot(tracked, added++);
            memory.hold(tracked);
            memory.add(SLOT_BYTES);
            if (!inOrder.isEmpty()) inOrder.add(fresh);
            return fresh;
        });
        unindex(slot);
        if (!isNew) {
            memory.hold(tracked);
            memory.release(slot.tracked);
        }
        slot.tracked = tracked;
        indexes.forEach((property, index) -> index.computeIfAbsent(keyOf(slot, property), _ -> new HashSet<>())
                .add(slot));
        if (tracked.pending()) pending.add(tracked.id());
        else pending.remove(tracked.id());
    }

    /** For one whose scope has ended. */
    public void uncount() {
        byId.values().forEach(this::uncount);
    }

    private void uncount(Slot slot) {
        memory.release(slot.tracked);
        memory.add(-SLOT_BYTES);
    }

    private void drop(List<String> ids) {
        for (String id : ids)
            Optional.ofNullable(byId.remove(id)).ifPresent(slot -> {
                unindex(slot);
                uncount(slot);
            });
        ids.forEach(pending::remove);
        ids.forEach(upserted::remove);
        inOrder.clear();
    }
}
