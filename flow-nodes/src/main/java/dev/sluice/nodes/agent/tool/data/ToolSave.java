package dev.sluice.nodes.agent.tool.data;

import static java.util.stream.Collectors.joining;

import dev.sluice.data.AppliedChanges;
import dev.sluice.data.Change;
import dev.sluice.data.Conflicts;
import dev.sluice.data.DataReader;
import dev.sluice.data.DataWriter;
import dev.sluice.data.NewValues;
import dev.sluice.data.Query;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.Frame;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolProposal;
import dev.sluice.flow.variable.ChangeAuthor;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.OnConflict;
import dev.sluice.flow.variable.Persist;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.filter.Filter;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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
        WriteFunctions functions,
        boolean isOnlyOwn,
        @Nullable List<TrackedObject> approved) {
    private static final int MAX_APPROVED = 1_000;
    private static final int MAX_EXPLAINED = 20;

    private record Shown(List<TrackedObject> objects, List<Change> changes) {
        List<TrackedObject> withReadValues() {
            return IntStream.range(0, objects.size())
                    .mapToObj(i -> objects.get(i).withReadValues(changes.get(i).before()))
                    .toList();
        }
    }

    public static ToolFunction function(
            WriteFunctions functions, String verb, String description, BiFunction<Frame, ToolSave, JsonNode> save) {
        return function(new ToolSave(functions, false, null), verb, description, save);
    }

    private static ToolFunction function(
            ToolSave unapproved, String verb, String description, BiFunction<Frame, ToolSave, JsonNode> save) {
        WriteFunctions functions = unapproved.functions;
        DataSourceView view = functions.view();
        BiFunction<Frame, ToolSave, JsonNode> saving = (frame, toolSave) ->
                explainingConflicts(view, frame, toolSave.approved != null, () -> save.apply(frame, toolSave));
        return view.function(verb, description, List.of(), (frame, _) -> saving.apply(frame, unapproved))
                .proposing((frame, _) -> unapproved.propose(frame, saving));
    }

    private ToolProposal propose(Frame frame, BiFunction<Frame, ToolSave, JsonNode> saving) {
        DataSourceView view = view();
        Shown shown = explainingConflicts(view, frame, false, () -> frame.read("pending", Shown.class, this::show));
        var agreed = new ToolSave(functions, isOnlyOwn, shown.withReadValues());
        return new ToolProposal(
                "Save changes to " + view.label(),
                shown.changes(),
                shown.changes().stream().map(view::show).toList(),
                shown.objects().isEmpty(),
                functions.onConflict() == OnConflict.OVERWRITE,
                later -> saving.apply(later, agreed),
                later -> agreed.mark(later, ChangeAuthor.Status.DENIED),
                new RowEdits(functions, shown.changes()));
    }

    /** Asks for the approval that a save would need, and then marks the changes so that a later node may save them. */
    static ToolFunction approvalOnly(WriteFunctions functions, String verb) {
        return function(
                new ToolSave(functions, true, null),
                verb,
                "Saves the new and changed objects in %s."
                        .formatted(functions.view().name()),
                (frame, toolSave) -> {
                    toolSave.mark(frame, ChangeAuthor.Status.UNGUARDED);
                    return Json.NULL;
                });
    }

    private DataSourceView view() {
        return functions.view();
    }

    private void mark(Frame frame, ChangeAuthor.Status status) {
        ChangeAuthor marked = functions.author().with(status);
        frame.step("mark", scope -> {
            DataSourceAccess source = view().source(scope);
            Stream<TrackedObject> objects = approved == null
                    ? source.pending().stream()
                            .map(tracked -> tracked.attributed(
                                    by -> by != null && by.tool().equals(marked.tool()) ? marked : by))
                    : approved.stream()
                            .flatMap(shown ->
                                    source.find(shown.id()).stream().map(tracked -> tracked.attributed(shown, marked)));
            source.add(objects.toList());
        });
    }

    /** What to save. It leaves out what another branch has changed while the approval was awaited. */
    public List<TrackedObject> objects(Scope scope, DataReader database) {
        DataSourceAccess source = view().source(scope);
        if (approved != null)
            return approved.stream()
                    .filter(tracked -> source.find(tracked.id()).stream().anyMatch(TrackedObject::pending))
                    .toList();
        List<TrackedObject> pending = source.matchingAmong(source.pending(), view().pinnedFilter(), database);
        if (isOnlyOwn)
            return pending.stream()
                    .filter(tracked -> tracked.authors()
                            .anyMatch(by -> by.tool().equals(functions.author().tool())))
                    .toList();
        List<TrackedObject> own = pending.stream()
                .filter(tracked -> !isAnotherToolsToSave(tracked))
                .toList();
        // With nothing else to save, the save is refused and says why.
        return own.isEmpty() || scope.format() == RunFormat.V1 ? pending : own;
    }

    private boolean isAnotherToolsToSave(TrackedObject tracked) {
        return tracked.authors().findAny().isPresent()
                && tracked.authors().noneMatch(by -> by.allows(functions.author()));
    }

    public Persist.Outcome save(List<TrackedObject> objects, Scope scope, DataWriter database) {
        DataSourceAccess source = view().source(scope);
        requireStillInFilter(
                objects.stream().filter(source::isStored).map(TrackedObject::id).toList(), database);
        var persist = new Persist(scope, database, functions.onConflict(), functions.author()).add(source, objects);
        Persist.Outcome outcome = view().maskingErrors(persist::save);
        // The result of an add is known only after the save.
        for (Change change : persist.changes())
            if (!change.added().isEmpty())
                functions.requireInFilter(TrackedObject.stored(change.after()), scope, database);
        if (approved != null)
            source.add(objects.stream()
                    .flatMap(saved -> source.find(saved.id()).map(now -> now.minusSaved(saved)).stream())
                    .filter(TrackedObject::pending)
                    .toList());
        return outcome;
    }

    /** Someone may have moved a stored object out of the pinned filter since it was read. */
    private void requireStillInFilter(List<String> stored, DataReader database) {
        DataSourceView view = view();
        if (stored.isEmpty() || view.pinnedFilter().tests().findAny().isEmpty()) return;
        Set<String> gone = new LinkedHashSet<>(stored);
        database.find(Query.lookUp(
                        view.dataClass(),
                        view.pinnedFilter().and(Filter.Test.in(ObjectClass.ID, stored)),
                        stored.size()))
                .forEach(object -> gone.remove(ObjectClass.idOf(object)));
        if (!gone.isEmpty())
            throw Failure.conflict(
                    "Nothing was saved: the %s %s has been changed by someone else, and is now outside what this tool may work on."
                            .formatted(
                                    view.dataClass().name(),
                                    view.ids().of(gone.iterator().next())));
    }

    private Shown show(Scope scope, DataReader database) {
        DataSourceAccess source = view().source(scope);
        List<TrackedObject> objects = objects(scope, database);
        if (objects.size() > MAX_APPROVED)
            throw Failure.limit("One approval can cover at most %s.".formatted(Texts.count(MAX_APPROVED, "object")));
        objects.forEach(tracked -> Persist.requireApproved(scope, source, tracked, functions.author()));
        List<String> stored =
                objects.stream().filter(source::isStored).map(TrackedObject::id).toList();
        DataClass dataClass = view().dataClass();
        Map<String, JsonNode> now = database.findByIds(dataClass, stored);
        List<AppliedChanges.Conflict> conflicts = new ArrayList<>();
        List<Change> changes = new ArrayList<>();
        for (TrackedObject tracked : objects) {
            JsonNode present = now.get(tracked.id());
            if (present != null && scope.format() != RunFormat.V1)
                Conflicts.of(functions.onConflict().update(dataClass, source.stillPending(tracked)), present)
                        .forEach(conflicts::add);
            changes.add(
                    change(tracked, present != null ? present : source.isStored(tracked) ? Json.object() : Json.NULL));
        }
        // Nobody is asked about a save that is bound to be refused.
        Conflicts.refuse(conflicts, _ -> dataClass);
        return new Shown(objects, changes);
    }

    /** With the tool's own properties, and any other that the save would write. */
    private Change change(TrackedObject tracked, JsonNode stored) {
        DataClass dataClass = view().dataClass();
        Set<String> shown = new HashSet<>(Named.names(view().properties()));
        shown.add(ObjectClass.ID.name());
        shown.addAll(tracked.changed());
        if (stored.isNull()) {
            tracked.object().forEachEntry((name, value) -> {
                if (dataClass.isWritable(name) && !value.isNull()) shown.add(name);
            });
            JsonNode created = Json.copy(tracked.object()).retain(shown);
            return Change.between(dataClass.name(), tracked.id(), Json.NULL, created, null);
        }
        ObjectNode before = Json.copy(stored).retain(shown);
        NewValues values = tracked.newValues();
        JsonNode after = Json.copy(before).setAll(values.on(before));
        return Change.between(dataClass.name(), tracked.id(), before, after, null)
                .adding(values.added().propertyNames());
    }

    /** On a conflict, tells the agent the present values, so that it can try again from those. */
    private static <T> T explainingConflicts(DataSourceView view, Frame frame, boolean wasApproved, Supplier<T> save) {
        try {
            return save.get();
        } catch (Failure failure) {
            List<AppliedChanges.Conflict> conflicts =
                    Conflicts.in(failure).stream().limit(MAX_EXPLAINED).toList();
            if (conflicts.isEmpty()) throw failure;
            frame.step("told", scope -> {
                DataSourceAccess source = view.source(scope);
                source.add(conflicts.stream()
                        .flatMap(conflict -> source.find(conflict.id()).stream()
                                .map(tracked -> tracked.afterConflict(visible(view, conflict))))
                        .toList());
            });
            String start = wasApproved ? "The approval has gone stale, because of a conflict." : "There is a conflict.";
            String each =
                    conflicts.stream().map(conflict -> describe(view, conflict)).collect(joining(" "));
            throw Failure.conflict(
                    "%s %s Nothing was saved. For each value that should still change, update it again, starting from the present one. Then persist again."
                            .formatted(start, each));
        }
    }

    private static ObjectNode visible(DataSourceView view, AppliedChanges.Conflict conflict) {
        return Json.copy(conflict.current()).retain(Named.names(view.properties()));
    }

    private static String describe(DataSourceView view, AppliedChanges.Conflict conflict) {
        ObjectNode present = visible(view, conflict);
        String how =
                present.isEmpty() ? ", in a way that this tool can't see" : ", and it now has " + Json.text(present);
        return "Someone else has changed the %s %s since it was read%s."
                .formatted(conflict.objectClass(), view.ids().of(conflict.id()), how);
    }
}
