package dev.sluice.nodes.agent.tool.data;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.Change;
import dev.sluice.data.Conflicts;
import dev.sluice.data.NewValues;
import dev.sluice.data.Query;
import dev.sluice.data.Reads;
import dev.sluice.data.Writes;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.Frame;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.flow.local.ChangeAuthor;
import dev.sluice.flow.local.DataSourceAccess;
import dev.sluice.flow.local.OnConflict;
import dev.sluice.flow.local.Persist;
import dev.sluice.flow.local.TrackedObject;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolProposal;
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
public record ToolSave(
        WriteFunctions tools, boolean isOnlyOwn, @Nullable List<TrackedObject> approved) {
    private static final int MAX_APPROVED = 1_000;

    private record Shown(List<TrackedObject> objects, List<Change> changes) {}

    public static ToolFunction offer(
            WriteFunctions tools, String verb, String description, BiFunction<Frame, ToolSave, JsonNode> save) {
        return offer(new ToolSave(tools, false, null), verb, description, save);
    }

    private static ToolFunction offer(
            ToolSave whatever, String verb, String description, BiFunction<Frame, ToolSave, JsonNode> save) {
        WriteFunctions tools = whatever.tools;
        DataSourceView view = tools.view();
        BiFunction<Frame, ToolSave, JsonNode> saving = (frame, persisting) -> ConflictMessages.explained(
                view, frame, persisting.approved != null, () -> save.apply(frame, persisting));
        return view.offer(verb, description, List.of(), (frame, _) -> saving.apply(frame, whatever))
                .proposing((frame, _) -> {
                    Shown shown = ConflictMessages.explained(
                            view, frame, false, () -> frame.read("pending", Shown.class, whatever::show));
                    var agreed = new ToolSave(
                            tools,
                            whatever.isOnlyOwn,
                            IntStream.range(0, shown.objects().size())
                                    .mapToObj(i -> shown.objects()
                                            .get(i)
                                            .readAs(shown.changes().get(i).before()))
                                    .toList());
                    return new ToolProposal(
                            "Save changes to " + view.label(),
                            shown.changes(),
                            shown.changes().stream().map(view::show).toList(),
                            shown.objects().isEmpty(),
                            tools.onConflict() == OnConflict.OVERWRITE,
                            later -> saving.apply(later, agreed),
                            later -> agreed.mark(later, ChangeAuthor.Status.DENIED));
                });
    }

    /** Asks what a save would ask, and then leaves the save to whoever comes later. */
    static ToolFunction release(WriteFunctions tools, String verb) {
        return offer(
                new ToolSave(tools, true, null),
                verb,
                "Saves the new and changed objects in %s."
                        .formatted(tools.view().name()),
                (frame, persisting) -> {
                    persisting.mark(frame, ChangeAuthor.Status.UNGUARDED);
                    return Json.NULL;
                });
    }

    private DataSourceView view() {
        return tools.view();
    }

    private void mark(Frame frame, ChangeAuthor.Status status) {
        ChangeAuthor marked = tools.author().with(status);
        frame.step("mark", scope -> {
            DataSourceAccess source = view().source(scope);
            source.add(
                    approved == null
                            ? source.pending().stream()
                                    .map(tracked -> tracked.attributed(
                                            by -> by != null && by.tool().equals(marked.tool()) ? marked : by))
                                    .toList()
                            : approved.stream()
                                    .flatMap(
                                            shown -> source
                                                    .find(shown.id())
                                                    .map(tracked -> tracked.attributed(shown, marked))
                                                    .stream())
                                    .toList());
        });
    }

    /** Another branch may have gone on while a person thought about it. What it did is no part of this save. */
    public List<TrackedObject> objects(Scope scope, Reads database) {
        DataSourceAccess source = view().source(scope);
        if (approved != null)
            return approved.stream()
                    .filter(tracked -> source.find(tracked.id())
                            .filter(TrackedObject::pending)
                            .isPresent())
                    .toList();
        List<TrackedObject> pending = source.among(source.pending(), view().bounds(), database);
        if (isOnlyOwn)
            return pending.stream()
                    .filter(tracked -> tracked.authors()
                            .anyMatch(by -> by.tool().equals(tools.author().tool())))
                    .toList();
        List<TrackedObject> own = pending.stream()
                .filter(tracked -> !isAnotherToolsToSave(tracked))
                .toList();
        // With nothing else to save, the save is refused and says why.
        return own.isEmpty() || scope.format() == RunFormat.V1 ? pending : own;
    }

    private boolean isAnotherToolsToSave(TrackedObject tracked) {
        return tracked.authors().findAny().isPresent() && tracked.authors().noneMatch(by -> by.allows(tools.author()));
    }

    public Persist.Outcome save(List<TrackedObject> objects, Scope scope, Writes database) {
        DataSourceAccess source = view().source(scope);
        requireStillInBounds(
                objects.stream().filter(source::isStored).map(TrackedObject::id).toList(), database);
        var persist = new Persist(scope, database, tools.onConflict(), tools.author()).add(source, objects);
        Persist.Outcome outcome = view().discreetly(persist::save);
        // Only now is it known what an amount has come to.
        for (Change change : persist.changes())
            if (!change.added().isEmpty()) tools.requireInBounds(TrackedObject.stored(change.after()), scope, database);
        if (approved != null)
            source.add(objects.stream()
                    .flatMap(saved -> source.find(saved.id()).map(now -> now.since(saved)).stream())
                    .filter(TrackedObject::pending)
                    .toList());
        return outcome;
    }

    /** Someone may have moved a stored object out of the pinned filter since it was read. */
    private void requireStillInBounds(List<String> stored, Reads database) {
        DataSourceView view = view();
        if (stored.isEmpty() || view.bounds().tests().findAny().isEmpty()) return;
        Set<String> gone = new LinkedHashSet<>(stored);
        database.find(Query.lookUp(
                        view.dataClass(), view.bounds().and(Filter.Test.in(ObjectClass.ID, stored)), stored.size()))
                .forEach(object -> gone.remove(object.path("id").stringValue()));
        if (!gone.isEmpty())
            throw Failure.conflict(
                    "Nothing was saved: the %s %s has been changed by someone else, and is now outside what this tool may work on."
                            .formatted(view.dataClass().name(), gone.iterator().next()));
    }

    private Shown show(Scope scope, Reads database) {
        DataSourceAccess source = view().source(scope);
        List<TrackedObject> objects = objects(scope, database);
        if (objects.size() > MAX_APPROVED)
            throw Failure.limit("One approval can cover at most %s.".formatted(Texts.count(MAX_APPROVED, "object")));
        objects.forEach(tracked -> Persist.requireApproved(scope, source, tracked, tools.author()));
        List<String> stored =
                objects.stream().filter(source::isStored).map(TrackedObject::id).toList();
        Map<String, JsonNode> now = new HashMap<>();
        if (!stored.isEmpty())
            database.find(Query.byIds(view().dataClass(), stored))
                    .forEach(object -> now.put(object.path("id").stringValue(), object));
        // Nobody is asked about a save that is bound to be refused.
        if (scope.format() != RunFormat.V1)
            Conflicts.refuse(objects.stream()
                    .filter(tracked -> now.containsKey(tracked.id()))
                    .flatMap(tracked -> Conflicts.of(
                            tools.onConflict().update(view().dataClass(), source.stillPending(tracked)),
                            requireNonNull(now.get(tracked.id())),
                            true)
                            .stream())
                    .toList());
        return new Shown(
                objects,
                objects.stream()
                        .map(tracked -> change(
                                tracked,
                                stored.contains(tracked.id())
                                        ? now.getOrDefault(tracked.id(), Json.object())
                                        : Json.NULL))
                        .toList());
    }

    /** With the tool's own properties, and any other that the save would write. */
    private Change change(TrackedObject tracked, JsonNode stored) {
        DataClass dataClass = view().dataClass();
        Set<String> shown = new HashSet<>(Named.names(view().properties()));
        shown.addAll(tracked.changed());
        if (stored.isNull()) {
            tracked.object().forEachEntry((name, value) -> {
                if (dataClass.isWritable(name) && !value.isNull()) shown.add(name);
            });
            return new Change(
                    dataClass.name(),
                    tracked.id(),
                    "create",
                    Json.NULL,
                    Json.object().setAll(tracked.object().asObject()).retain(shown));
        }
        ObjectNode before = Json.object().setAll(stored.asObject()).retain(shown);
        NewValues values = tracked.newValues();
        return new Change(
                        dataClass.name(),
                        tracked.id(),
                        "update",
                        before,
                        before.deepCopy().setAll(values.on(before)))
                .adding(values.added().propertyNames());
    }
}
