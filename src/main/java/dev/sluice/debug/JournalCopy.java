package dev.sluice.debug;

import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Restart;
import dev.sluice.flow.StepPin;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.rehearsal.PastRun;
import dev.sluice.run.interpreter.PinnedValues;
import dev.sluice.run.journal.Entry;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a new run takes over from a past one, and how it goes on from there with another version. */
final class JournalCopy {
    private final PastRun past;
    private final List<Entry> entries;
    private final NodeRuns ran;
    private final VersionChange change;

    JournalCopy(PastRun past, FlowContext then, FlowContext now) {
        this.past = past;
        // A commit or an undo adds an entry after the end.
        entries = past.whole().stream()
                .takeWhile(entry -> !entry.is(Event.RunFinished.class))
                .toList();
        ran = new NodeRuns(past.flowId(), entries.stream());
        change = new VersionChange(then, now, ran);
    }

    /** The entries to begin with, and the event that follows them. */
    record Start(List<Entry> entries, Restart restart, Event.RunForked mark) {}

    /** @param isForced whether it goes on in spite of any {@link ContinuationRisks} */
    Start toContinue(boolean isForced) {
        FinishedWork work = finishedIn(entries);
        for (Entry entry : entries)
            if (entry.is(Event.ApprovalAnswered.class)
                    && ran.around(entry.path())
                            .filter(node -> node.isUnfinished() && !node.isAgent)
                            .isPresent()) {
                ApprovalDecision decision =
                        entry.outcome(Event.ApprovalAnswered.class).decision();
                if (!decision.approved() && decision.by() != null)
                    throw Failure.conflict("%s said no to it, so it can't be continued.".formatted(decision.by()));
            }
        work.halfDone()
                .filter(node -> node.started.nodeType().equals("callback") && !work.wasCalledBack(node))
                .findFirst()
                .ifPresent(node -> {
                    throw Failure.conflict(
                            "The address that %s gave out ended with this run, so no request could reach another. Start a new run."
                                    .formatted(node.id));
                });
        refuseIf(change.whyParamsDoNotFit(past.started().params()));
        Start start = start(work, "", null);
        List<String> risks = ContinuationRisks.about(entries, start.entries(), ran);
        if (!risks.isEmpty() && !isForced) throw Failure.unlessForced(String.join(" ", risks) + " Check that first.");
        return start;
    }

    /** A call of an action or an app that has been edited starts afresh, as its new arguments would otherwise be ignored. */
    private FinishedWork finishedIn(List<Entry> earlier) {
        List<Entry> mended = FailedAgents.withoutTheirFailures(past.flowId(), earlier);
        var work = new FinishedWork(past.flowId(), mended);
        List<NodeRun> calls = work.halfDone().filter(change::isEditedCall).toList();
        if (calls.isEmpty()) return work;
        return new FinishedWork(past.flowId(), JournalEdits.keeping(mended, entry -> {
            Optional<NodeRun> call = calls.stream()
                    .filter(node -> Restart.isWithin(entry.path(), node.path))
                    .findFirst();
            refuseIf(call.filter(_ -> FinishedWork.getsSomethingDone(entry))
                    .map(node -> "The call %s was half done, and has been edited".formatted(node.id)));
            return call.isEmpty() || entry.seq() == call.get().first || entry.seq() == call.get().last;
        }));
    }

    /** @param pins by the nodes' keys */
    Start toRunFrom(String step, @Nullable String path, boolean endsThere, Map<String, StepPin> pins) {
        if (change.places().find(step).isEmpty())
            throw Failure.conflict("That node is disabled, or is inside one that is.");
        if (path != null && ran.around(path).isEmpty())
            throw Failure.validation("Nothing ran at the path %s.".formatted(Json.quoted(path)));
        Optional<StepFinder.Found> point =
                new StepFinder(ran, StepFinder.near(path, past, ran), change.places(), change::keeps).find(step);
        String within = point.map(StepFinder.Found::within).orElse("");
        List<Entry> earlier =
                entries.subList(0, Math.min(point.map(StepFinder.Found::entries).orElse(1), entries.size()));
        FinishedWork work = finishedIn(earlier);
        Map<String, Restart.Pinned> pinned = new HashMap<>();
        pins.forEach((key, pin) -> {
            // The step itself is really run.
            StepPin used = key.equals(step) ? new StepPin(Map.of(), pin.answers()) : pin;
            if (!used.equals(StepPin.NONE)) pinned.put(key, PinUses.of(key, used, work, earlier, change.places()));
        });
        return start(work, within, new Restart.Debugging(step, within, endsThere ? upTo(step) : null, pinned));
    }

    private Set<String> upTo(String step) {
        Set<String> keys = new HashSet<>(Set.of(step));
        Set<String> inside = new HashSet<>(keys);
        change.places()
                .all()
                .filter(place -> Restart.around(place.key()).equals(Restart.around(step)))
                .takeWhile(place -> !place.key().equals(step))
                .forEach(place -> keys.add(place.key()));
        change.places()
                .all()
                .filter(place -> inside.contains(place.parent()))
                .forEach(place -> inside.add(place.key()));
        keys.addAll(inside);
        return keys;
    }

    private Start start(FinishedWork work, String within, Restart.@Nullable Debugging debugging) {
        refuseIf(work.halfDone()
                .flatMap(node -> change.whyCannotGoOn(node).stream())
                .findFirst());
        refuseIf(change.whyObjectsDoNotFit(entries.stream().flatMap(entry -> entry.allChanges().stream())));
        List<Entry> copy = work.copy(change.edited(), within);
        for (Entry entry : copy)
            ran.around(entry.path()).ifPresent(node -> refuseIf(change.whyCannotStand(entry, node, debugging == null)));
        // The copy may hold steps of a version before the past run's own.
        Optional<Restart> earlier = Optional.ofNullable(past.started().origin().restart());
        var restart = new Restart(
                past.seed(),
                copy.size(),
                Stream.concat(work.unfinishedPaths().stream(), Stream.of(within))
                        .distinct()
                        .toList(),
                union(union(change.changed(ran), Optional.of(pinnedIn(copy))), earlier.map(Restart::changed)),
                union(change.added(), earlier.map(Restart::added)),
                debugging);
        return new Start(copy, restart, past.forkAfter(copy, 0));
    }

    /** Those never took their own steps, so going through them again would run them. */
    private Set<String> pinnedIn(List<Entry> copy) {
        return copy.stream()
                .filter(entry -> entry.step().equals(PinnedValues.STEP))
                .flatMap(entry -> ran.at(entry.path()).stream())
                .map(NodeRun::key)
                .collect(Collectors.toSet());
    }

    private static Set<String> union(Set<String> keys, Optional<Set<String>> others) {
        return Stream.concat(keys.stream(), others.stream().flatMap(Set::stream))
                .collect(Collectors.toSet());
    }

    private static void refuseIf(Optional<String> why) {
        if (why.isPresent())
            throw Failure.conflict("That run's steps no longer fit. %s. Start a new run.".formatted(why.get()));
    }
}
