package dev.sluice.debug;

import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Restart;
import dev.sluice.flow.StepPin;
import dev.sluice.rehearsal.PastRun;
import dev.sluice.run.journal.Entry;
import dev.sluice.value.Failure;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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

    /** @param resends whether a call may be made again although it may have taken effect */
    Start toContinue(boolean resends) {
        var work = new FinishedWork(past.flowId(), entries);
        for (Entry entry : entries) {
            NodeRun node = ran.around(entry.path()).orElse(null);
            if (node == null || !FinishedWork.getsSomethingDone(entry)) continue;
            if (node.isUnfinished()
                    && !node.isAgent
                    && entry.asEvent().orElse(null) instanceof Event.ApprovalAnswered answer
                    && !answer.decision().approved())
                throw Failure.conflict("%s said no to it, so it can't be continued."
                        .formatted(answer.decision().by()));
            node.outwards().filter(change::moves).findFirst().ifPresent(moved -> {
                throw refusal("The node %s has been moved, disabled or removed, so what it did might be done again"
                        .formatted(moved.id));
            });
        }
        work.halfDone()
                .filter(node -> node.started.nodeType().equals("callback") && !work.wasCalledBack(node))
                .findFirst()
                .ifPresent(node -> {
                    throw Failure.conflict(
                            "The address that %s gave out ended with this run, so no request could reach another. Start a new run."
                                    .formatted(node.id));
                });
        work.withUnknownOutcome().filter(_ -> !resends).findFirst().ifPresent(node -> {
            throw Failure.unlessForced(
                    "The call of %s got no answer, so it may have taken effect. Check that before you send it again."
                            .formatted(node.id));
        });
        return start(work, "", null);
    }

    /** @param pins by the nodes' keys */
    Start toRunFrom(String step, @Nullable String path, boolean endsThere, Map<String, StepPin> pins) {
        if (change.places().find(step).isEmpty())
            throw Failure.conflict("That node is disabled, or is inside one that is.");
        StartingPoint point = StartingPoint.of(step, path, ran, change);
        List<Entry> earlier = entries.subList(0, Math.min(point.entries(), entries.size()));
        var work = new FinishedWork(past.flowId(), earlier);
        Map<String, Restart.Pinned> pinned = new HashMap<>();
        pins.forEach((key, pin) -> {
            // The step itself is really run.
            StepPin used = key.equals(step) ? new StepPin(Map.of(), pin.answers()) : pin;
            if (!used.equals(StepPin.NONE))
                pinned.put(key, new Restart.Pinned(used, overwritten(key, used, work.nodes(), earlier)));
        });
        boolean followsPins = Optional.ofNullable(past.started().origin().restart())
                .map(Restart::debugging)
                .filter(Restart.Debugging::usesPins)
                .isPresent();
        return start(
                work,
                point.within(),
                new Restart.Debugging(step, point.within(), endsThere ? upTo(step) : null, pinned, followsPins));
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

    /** Of a pin's names, those that a later node has changed after the pinned one had last run. */
    private static List<String> overwritten(String key, StepPin pin, NodeRuns nodes, List<Entry> earlier) {
        NodeRun last = nodes.of(key)
                .filter(node -> !node.isUnfinished())
                .reduce((_, later) -> later)
                .orElse(null);
        if (last == null) return List.of();
        return earlier.stream()
                .skip(last.last)
                .filter(entry -> !Restart.isWithin(entry.path(), last.path))
                .flatMap(entry -> entry.allDeltas().stream())
                .filter(staged ->
                        pin.values().containsKey(staged.name()) && Restart.isWithin(last.path, staged.scope()))
                .map(Entry.Staged::name)
                .distinct()
                .toList();
    }

    private Start start(FinishedWork work, String within, Restart.@Nullable Debugging debugging) {
        work.halfDone()
                .flatMap(node -> change.whyCannotGoOn(node).stream())
                .findFirst()
                .or(() -> change.whyObjectsDoNotFit(entries.stream().flatMap(entry -> entry.allChanges().stream())))
                .ifPresent(why -> {
                    throw refusal(why);
                });
        List<Entry> copy = work.copy(change.edited(), within);
        var restart = new Restart(
                past.seed(),
                copy.size(),
                Stream.concat(work.unfinishedPaths().stream(), Stream.of(within))
                        .distinct()
                        .toList(),
                change.changed(ran),
                change.added(),
                debugging);
        return new Start(copy, restart, past.forkAfter(copy, 0));
    }

    private static Failure refusal(String why) {
        return Failure.conflict("That run's steps no longer fit. %s. Start a new run.".formatted(why));
    }
}
