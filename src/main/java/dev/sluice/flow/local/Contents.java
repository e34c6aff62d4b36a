package dev.sluice.flow.local;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;

/** What a data source holds. Changing or finding one object costs the same however many there are. */
public final class Contents {
    private static final class Slot {
        Held held;

        Slot(Held held) {
            this.held = held;
        }
    }

    private final Map<String, Slot> byId = new LinkedHashMap<>();
    private final Set<String> pending = new LinkedHashSet<>();
    /** For access by position. Dropping objects empties it, and it is filled again when it is next needed. */
    private final List<Slot> inOrder = new ArrayList<>();

    public int size() {
        return byId.size();
    }

    Optional<Held> find(String id) {
        return Optional.ofNullable(byId.get(id)).map(slot -> slot.held);
    }

    List<Held> all() {
        return byId.values().stream().map(slot -> slot.held).toList();
    }

    List<Held> pending() {
        return pending.stream().flatMap(id -> find(id).stream()).toList();
    }

    /** A view, good until the next change. */
    public JsonNode asValue() {
        return new ArrayNode(JsonNodeFactory.instance, new AbstractList<JsonNode>() {
            @Override
            public JsonNode get(int index) {
                if (inOrder.isEmpty()) inOrder.addAll(byId.values());
                return inOrder.get(index).held.object();
            }

            @Override
            public int size() {
                return byId.size();
            }
        });
    }

    public void apply(Delta delta) {
        switch (delta) {
            case Delta.Hold hold -> hold.objects().forEach(this::put);
            case Delta.Patch patch ->
                patch.ids().forEach(id -> find(id).ifPresent(held -> put(held.with(patch.values()))));
            case Delta.Saved saved ->
                saved.ids()
                        .forEach(id -> find(id).ifPresent(held ->
                                put(Held.stored(held.with(saved.stamps()).object()))));
            case Delta.Drop drop -> drop(drop.ids());
            case Delta.Clear _ -> drop(List.copyOf(byId.keySet()));
            case Delta.Assign _ -> throw new IllegalArgumentException("A data source can't be assigned to");
        }
    }

    private void put(Held held) {
        Slot slot = byId.computeIfAbsent(held.id(), _ -> {
            var added = new Slot(held);
            if (!inOrder.isEmpty()) inOrder.add(added);
            return added;
        });
        slot.held = held;
        if (held.pending()) pending.add(held.id());
        else pending.remove(held.id());
    }

    private void drop(List<String> ids) {
        ids.forEach(byId::remove);
        ids.forEach(pending::remove);
        inOrder.clear();
    }
}
