package dev.sluice.nodes.agent.tool;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.Change;
import dev.sluice.data.Conflicts;
import dev.sluice.data.NewValues;
import dev.sluice.data.Query;
import dev.sluice.data.Reads;
import dev.sluice.data.Writes;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.Frame;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.flow.Tool;
import dev.sluice.flow.local.Author;
import dev.sluice.flow.local.Held;
import dev.sluice.flow.local.OnConflict;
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
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * One save of a tool's pending objects.
 *
 * @param isOnlyOwn it leaves out the objects that the tool has not changed
 * @param approved set if someone has agreed to the save: the objects as they were shown
 */
record Persisting(
        ChangingTools tools, boolean isOnlyOwn, @Nullable List<Held> approved) {
    private static final int MAX_APPROVED = 1_000;

    private record Shown(List<Held> objects, List<Change> changes) {}

    static Tool.Offer offer(
            ChangingTools tools, String verb, String description, BiFunction<Frame, Persisting, JsonNode> save) {
        return offer(new Persisting(tools, false, null), verb, description, save);
    }

    private static Tool.Offer offer(
            Persisting whatever, String verb, String description, BiFunction<Frame, Persisting, JsonNode> save) {
        ChangingTools tools = whatever.tools;
        Window window = tools.window();
        BiFunction<Frame, Persisting, JsonNode> saving = (frame, persisting) ->
                StaleWrites.explained(window, frame, persisting.approved != null, () -> save.apply(frame, persisting));
        return window.offer(verb, description, List.of(), (frame, _) -> saving.apply(frame, whatever))
                .proposing((frame, _) -> {
                    Shown shown = StaleWrites.explained(
                            window, frame, false, () -> frame.read("pending", Shown.class, whatever::show));
                    var agreed = new Persisting(
                            tools,
                            whatever.isOnlyOwn,
                            IntStream.range(0, shown.objects().size())
                                    .mapToObj(i -> shown.objects()
                                            .get(i)
                                            .readAs(shown.changes().get(i).before()))
                                    .toList());
                    return new Tool.Proposal(
                            "Save changes to " + window.label(),
                            shown.changes(),
                            shown.changes().stream().map(window::show).toList(),
                            shown.objects().isEmpty(),
                            tools.onConflict() == OnConflict.OVERWRITE,
                            later -> saving.apply(later, agreed),
                            later -> agreed.mark(later, Author.Status.DENIED));
                });
    }

    /** Asks what a save would ask, and then leaves the save to whoever comes later. */
    static Tool.Offer release(ChangingTools tools, String verb) {
        return offer(
                new Persisting(tools, true, null),
                verb,
                "Saves the new and changed objects in %s."
                        .formatted(tools.window().name()),
                (frame, persisting) -> {
                    persisting.mark(frame, Author.Status.UNGUARDED);
                    return Json.NULL;
                });
    }

    private Window window() {
        return tools.window();
    }

    private void mark(Frame frame, Author.Status status) {
        Author marked = tools.author().with(status);
        frame.step("mark", scope -> {
            Source source = window().source(scope);
            source.add(
                    approved == null
                            ? source.pending().stream()
                                    .map(held -> held.attributed(
                                            by -> by != null && by.tool().equals(marked.tool()) ? marked : by))
                                    .toList()
                            : approved.stream()
                                    .flatMap(shown ->
                                            source
                                                    .find(shown.id())
                                                    .map(held -> held.attributed(shown, marked))
                                                    .stream())
                                    .toList());
        });
    }

    /** Another branch may have gone on while a person thought about it. What it did is no part of this save. */
    List<Held> objects(Scope scope, Reads database) {
        Source source = window().source(scope);
        if (approved != null)
            return approved.stream()
                    .filter(held -> source.find(held.id()).filter(Held::pending).isPresent())
                    .toList();
        List<Held> pending = source.among(source.pending(), window().bounds(), database);
        if (isOnlyOwn)
            return pending.stream()
                    .filter(held -> held.authors()
                            .anyMatch(by -> by.tool().equals(tools.author().tool())))
                    .toList();
        List<Held> own =
                pending.stream().filter(held -> !isAnotherToolsToSave(held)).toList();
        // With nothing else to save, the save is refused and says why.
        return own.isEmpty() || scope.format() == RunFormat.V1 ? pending : own;
    }

    private boolean isAnotherToolsToSave(Held held) {
        return held.authors().findAny().isPresent() && held.authors().noneMatch(by -> by.allows(tools.author()));
    }

    Persist.Outcome save(List<Held> objects, Scope scope, Writes database) {
        Source source = window().source(scope);
        requireStillInBounds(
                objects.stream().filter(source::isStored).map(Held::id).toList(), database);
        var persist = new Persist(scope, database, tools.onConflict(), tools.author()).add(source, objects);
        Persist.Outcome outcome = window().discreetly(persist::save);
        // Only now is it known what an amount has come to.
        for (Change change : persist.changes())
            if (!change.added().isEmpty()) tools.requireInBounds(Held.stored(change.after()), scope, database);
        if (approved != null)
            source.add(objects.stream()
                    .flatMap(saved -> source.find(saved.id()).map(now -> now.since(saved)).stream())
                    .filter(Held::pending)
                    .toList());
        return outcome;
    }

    /** Someone may have moved a stored object out of the pinned filter since it was read. */
    private void requireStillInBounds(List<String> stored, Reads database) {
        Window window = window();
        if (stored.isEmpty() || window.bounds().tests().findAny().isEmpty()) return;
        Set<String> gone = new LinkedHashSet<>(stored);
        database.find(Query.lookUp(
                        window.table(), window.bounds().and(Filter.Test.in(ObjectClass.ID, stored)), stored.size()))
                .forEach(object -> gone.remove(object.path("id").stringValue()));
        if (!gone.isEmpty())
            throw Failure.conflict(
                    "Nothing was saved: the %s %s has been changed by someone else, and is now outside what this tool may work on."
                            .formatted(window.table().name(), gone.iterator().next()));
    }

    private Shown show(Scope scope, Reads database) {
        Source source = window().source(scope);
        List<Held> objects = objects(scope, database);
        if (objects.size() > MAX_APPROVED)
            throw Failure.limit("One approval can cover at most %s.".formatted(Texts.count(MAX_APPROVED, "object")));
        objects.forEach(held -> Persist.requireApproved(scope, source, held, tools.author()));
        List<String> stored =
                objects.stream().filter(source::isStored).map(Held::id).toList();
        Map<String, JsonNode> now = new HashMap<>();
        if (!stored.isEmpty())
            database.find(Query.byIds(window().table(), stored))
                    .forEach(object -> now.put(object.path("id").stringValue(), object));
        // Nobody is asked about a save that is bound to be refused.
        if (scope.format() != RunFormat.V1)
            Conflicts.refuse(objects.stream()
                    .filter(held -> now.containsKey(held.id()))
                    .flatMap(held -> Conflicts.of(
                            tools.onConflict().update(window().table(), source.stillPending(held)),
                            requireNonNull(now.get(held.id())),
                            true)
                            .stream())
                    .toList());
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
        ClassTable table = window().table();
        Set<String> shown = new HashSet<>(Named.names(window().properties()));
        shown.addAll(held.changed());
        if (stored.isNull()) {
            held.object().forEachEntry((name, value) -> {
                if (table.isWritable(name) && !value.isNull()) shown.add(name);
            });
            return new Change(
                    table.name(),
                    held.id(),
                    "create",
                    Json.NULL,
                    Json.object().setAll(held.object().asObject()).retain(shown));
        }
        ObjectNode before = Json.object().setAll(stored.asObject()).retain(shown);
        NewValues values = held.newValues();
        return new Change(
                        table.name(),
                        held.id(),
                        "update",
                        before,
                        before.deepCopy().setAll(values.on(before)))
                .adding(values.added().propertyNames());
    }
}
