package dev.sluice.nodes.agent.tool;

import dev.sluice.data.Change;
import dev.sluice.data.Query;
import dev.sluice.data.Reads;
import dev.sluice.data.Writes;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.Tool;
import dev.sluice.flow.local.Held;
import dev.sluice.flow.local.Persist;
import dev.sluice.flow.local.Source;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.filter.Filter;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One save of a tool's pending objects.
 *
 * @param approved set if someone has agreed to the save: the objects as they were shown
 */
record Persisting(Window window, @Nullable List<Held> approved) {
    private static final int MAX_APPROVED = 1_000;

    private record Shown(List<Held> objects, List<Change> changes) {}

    static Tool.Offer offer(
            Window window, String verb, String description, BiFunction<Frame, Persisting, JsonNode> save) {
        var whatever = new Persisting(window, null);
        return window.offer(verb, description, List.of(), (frame, _) -> save.apply(frame, whatever))
                .proposing((frame, _) -> {
                    Shown shown = frame.read("pending", Shown.class, whatever::show);
                    return new Tool.Proposal(
                            "Save changes to " + window.label(),
                            shown.changes(),
                            shown.changes().stream().map(window::show).toList(),
                            shown.objects().isEmpty(),
                            later -> save.apply(later, new Persisting(window, shown.objects())));
                });
    }

    /** Another branch may have gone on while a person thought about it. What it did is no part of this save. */
    List<Held> objects(Scope scope, Reads database) {
        Source source = window.source(scope);
        if (approved == null) return source.among(source.pending(), window.bounds(), database);
        return approved.stream()
                .filter(held -> source.find(held.id()).filter(Held::pending).isPresent())
                .toList();
    }

    Persist.Outcome save(List<Held> objects, Scope scope, Writes database) {
        Source source = window.source(scope);
        requireStillInBounds(
                objects.stream().filter(source::isStored).map(Held::id).toList(), database);
        Persist.Outcome outcome = window.discreetly(
                () -> new Persist(scope, database).add(source, objects).save());
        if (approved != null)
            source.add(objects.stream()
                    .flatMap(saved -> source.find(saved.id()).map(now -> now.since(saved)).stream())
                    .filter(Held::pending)
                    .toList());
        return outcome;
    }

    /** Someone may have moved a stored object out of the pinned filter since it was read. */
    private void requireStillInBounds(List<String> stored, Reads database) {
        if (stored.isEmpty() || window.bounds().tests().findAny().isEmpty()) return;
        Set<String> gone = new LinkedHashSet<>(stored);
        database.find(Query.of(
                        window.table(), window.bounds().and(Filter.Test.in(ObjectClass.ID, stored)), stored.size()))
                .forEach(object -> gone.remove(object.path("id").stringValue()));
        if (!gone.isEmpty())
            throw Failure.conflict(
                    "Nothing was saved: the %s %s has been changed by someone else, and is now outside what this tool may work on."
                            .formatted(window.table().name(), gone.iterator().next()));
    }

    private Shown show(Scope scope, Reads database) {
        List<Held> objects = objects(scope, database);
        if (objects.size() > MAX_APPROVED)
            throw Failure.limit("One approval can cover at most %s.".formatted(Texts.count(MAX_APPROVED, "object")));
        List<String> stored = objects.stream()
                .filter(window.source(scope)::isStored)
                .map(Held::id)
                .toList();
        Map<String, JsonNode> now = new HashMap<>();
        if (!stored.isEmpty())
            database.find(Query.byIds(window.table(), stored))
                    .forEach(object -> now.put(object.path("id").stringValue(), object));
        return new Shown(
                objects,
                objects.stream()
                        .map(held -> change(
                                held,
                                stored.contains(held.id()) ? now.getOrDefault(held.id(), Json.object()) : Json.NULL))
                        .toList());
    }

    /** With the tool's own properties, and any other that the save would write. */
    private Change change(Held held, JsonNode stored) {
        Set<String> shown = new HashSet<>(Named.names(window.properties()));
        shown.addAll(held.changed());
        if (stored.isNull()) {
            held.object().forEachEntry((name, value) -> {
                if (window.table().isWritable(name) && !value.isNull()) shown.add(name);
            });
            return new Change(
                    window.table().name(),
                    held.id(),
                    "create",
                    Json.NULL,
                    Json.object().setAll(held.object().asObject()).retain(shown));
        }
        ObjectNode before = Json.object().setAll(stored.asObject()).retain(shown);
        return new Change(
                window.table().name(),
                held.id(),
                "update",
                before,
                before.deepCopy().setAll(held.values(held.changed())));
    }
}
