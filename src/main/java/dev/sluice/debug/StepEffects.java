package dev.sluice.debug;

import dev.sluice.flow.Event;
import dev.sluice.flow.variable.Delta;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.flow.variable.ValueEdit;
import dev.sluice.run.journal.Entry;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Gathers from a step's entries what it asked for, what it saved, and how it changed variables and data sources. */
final class StepEffects {
    static final int MAX_EACH = 20;

    private final boolean isRehearsal;
    private final int characters;
    private final List<StepRequest> requests = new ArrayList<>();
    private final List<JsonNode> saved = new ArrayList<>();
    private final List<JsonNode> edits = new ArrayList<>();
    private int leftOut;

    /** @param characters about how much is shown of each value */
    StepEffects(boolean isRehearsal, int characters) {
        this.isRehearsal = isRehearsal;
        this.characters = characters;
    }

    void add(Entry entry) {
        StepRequest.in(entry, isRehearsal, characters).forEach(request -> keep(requests, () -> request));
        entry.allChanges()
                .forEach(change ->
                        keep(saved, () -> ShownValues.cut(Json.of(change.shown().withoutBytes()), characters)));
    }

    void addLogLine(Entry entry) {
        if (entry.is(Event.Log.class))
            keep(
                    requests,
                    () -> new StepRequest(
                            "log", ShownValues.cut(Json.of(entry.result()), characters), null, null, false, false));
    }

    /** As the journal has them, which takes no other entry to read. */
    void addEdits(Entry entry, String except) {
        for (Entry.Staged staged : entry.allDeltas()) {
            ObjectNode edit = Json.object().put("name", staged.name());
            Optional.ofNullable(
                            switch (staged.delta()) {
                                case Delta.Assign assign -> edit.set("value", assign.value());
                                case Delta.Edit(ValueEdit change) -> edit.set("edit", Json.of(change));
                                case Delta.Hold hold ->
                                    edit.set(
                                            "added",
                                            Json.array()
                                                    .addAll(hold.objects().stream()
                                                            .map(TrackedObject::object)
                                                            .toList()));
                                case Delta.Patch patch ->
                                    edit.set("updated", Json.of(patch.ids())).set("to", patch.values());
                                case Delta.Drop drop -> edit.set("removed", Json.of(drop.ids()));
                                case Delta.Clear _ -> edit.put("emptied", true);
                                case Delta.Upserted _, Delta.Renamed _, Delta.Saved _ -> null;
                            })
                    .filter(_ ->
                            !staged.name().startsWith("$") && !staged.name().equals(except))
                    .ifPresent(made -> keep(edits, () -> ShownValues.cut(made, characters)));
        }
    }

    private <T> void keep(List<T> list, Supplier<T> item) {
        if (list.size() == MAX_EACH) leftOut++;
        else list.add(Memory.kept(item.get()));
    }

    /** Without the keys that would be empty. */
    ObjectNode toJson() {
        ObjectNode json = Json.object()
                .set("requests", Json.of(requests))
                .set("saved", Json.of(saved))
                .set("edits", Json.of(edits));
        json.removeIf(JsonNode::isEmpty);
        return leftOut == 0 ? json : json.put("leftOut", leftOut);
    }
}
