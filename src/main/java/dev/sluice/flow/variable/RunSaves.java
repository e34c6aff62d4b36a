package dev.sluice.flow.variable;

import dev.sluice.data.Change;
import dev.sluice.data.ObjectKey;
import dev.sluice.data.classes.DataClass;
import dev.sluice.value.Json;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a run has saved of objects that may be in more than one of its data sources. An action gets a copy of each object that is
 * passed to it, pending changes and all, and those must be saved once.
 */
public final class RunSaves {
    private record Key(String object, String edit, String property) {}

    /** @param scope the path of the call whose data source had the copy */
    private record Stored(String scope, JsonNode value) {}

    private final Set<String> created = new HashSet<>();
    private final Map<Key, PropertyEdit> edits = new HashMap<>();
    /** By object and property, the latest that a copy has saved. */
    private final Map<String, Map<String, Stored>> byCopies = new HashMap<>();

    /** The ids that connected databases have given, by those that the objects had until they were saved. No two objects share one of those. */
    private final Map<String, String> savedIds = new HashMap<>();

    public void note(List<Change> changes) {
        changes.stream().filter(change -> change.before().isNull()).forEach(change -> created.add(change.id()));
    }

    public void note(String scope, Delta delta) {
        if (delta instanceof Delta.Renamed(Map<String, String> ids)) savedIds.putAll(ids);
        if (!(delta instanceof Delta.Saved saved)) return;
        for (Delta.Saved.Shared object : saved.shared()) {
            note(object.id(), object.edits());
            object.values()
                    .forEachEntry((name, value) -> byCopies.computeIfAbsent(object.id(), _ -> new HashMap<>())
                            .put(name, new Stored(scope, value)));
        }
    }

    void note(String object, PropertyEdits saved) {
        saved.list().forEach(edit -> edits.put(new Key(object, edit.id(), edit.property()), edit));
    }

    boolean hasCreated(String id) {
        return created.contains(id) || savedIds.containsKey(id);
    }

    boolean hasSavedIds() {
        return !savedIds.isEmpty();
    }

    String savedId(String id) {
        return savedIds.getOrDefault(id, id);
    }

    /** With the id that an object has now, wherever it has the one from before that was saved. */
    JsonNode withSavedIds(JsonNode value) {
        if (savedIds.isEmpty()) return value;
        return Json.map(value, key -> key, one -> one.isString() ? Json.of(savedId(one.stringValue())) : one);
    }

    /** What tells an object from those of other classes too. */
    static String nameOf(DataClass dataClass, TrackedObject tracked) {
        return dataClass.isExternal() ? new ObjectKey(dataClass.name(), tracked.id()).toString() : tracked.id();
    }

    /** Without the pending changes that another copy has saved. */
    TrackedObject stillPending(DataClass dataClass, TrackedObject tracked) {
        if (edits.isEmpty() && created.isEmpty() && savedIds.isEmpty()) return tracked;
        TrackedObject stored =
                tracked.unsaved() && hasCreated(tracked.id()) ? tracked.refreshed(Json.object()) : tracked;
        return stored.withEdits(tracked.edits().filterMap(edit -> rest(nameOf(dataClass, tracked), edit)));
    }

    private Optional<PropertyEdit> rest(String object, PropertyEdit edit) {
        PropertyEdit saved = edits.get(new Key(object, edit.id(), edit.property()));
        return saved == null ? Optional.of(edit) : edit.minusSaved(saved).flatMap(left -> rest(object, left));
    }

    /** As the action that was called at that path has saved it, with whatever is still pending. */
    TrackedObject savedAt(String call, DataClass dataClass, TrackedObject tracked) {
        ObjectNode values = Json.object();
        byCopies.getOrDefault(nameOf(dataClass, tracked), Map.of()).forEach((name, stored) -> {
            if ((stored.scope() + "/").startsWith(call + "/")) values.set(name, stored.value());
        });
        TrackedObject rest = stillPending(dataClass, tracked);
        return values.isEmpty() ? rest : rest.refreshed(values);
    }
}
