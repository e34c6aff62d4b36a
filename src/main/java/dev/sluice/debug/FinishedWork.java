package dev.sluice.debug;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Event;
import dev.sluice.flow.Restart;
import dev.sluice.flow.Stop;
import dev.sluice.model.Reply;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.Exchange;
import dev.sluice.value.Json;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The start of a journal without what was left unfinished, so that a run which is resumed from it makes the failed step again and nothing
 * else. A node that had ended keeps all its entries. One that hadn't keeps its own up to the last thing that it got done, such as a loop's
 * round or an agent's tool call, and starts afresh if there was none.
 */
final class FinishedWork {
    /** The steps in which an agent and a while loop read their limits. If those have been changed, the new ones must hold. */
    private static final Set<String> LIMITS = Set.of("settings", "maxIterations");

    /** How far an unfinished node got, by the {@code seq} of entries in it at any depth. */
    private static final class Progress {
        int done;
        int unwinding = Integer.MAX_VALUE;
    }

    private final List<Entry> entries;
    private final NodeRuns nodes;

    /** By path. The run as a whole has the empty one. */
    private final Map<String, Progress> unfinished = new LinkedHashMap<>();

    /** By their keys, the {@code seq} of the waits that have ended, with or without an answer. */
    private final Map<String, Integer> waits = new HashMap<>();

    FinishedWork(UUID ownFlow, List<Entry> entries) {
        this.entries = entries;
        nodes = new NodeRuns(ownFlow, entries.stream());
        unfinished.put("", new Progress());
        nodes.all().filter(NodeRun::isUnfinished).forEach(node -> unfinished.put(node.path, new Progress()));
        entries.forEach(this::count);
    }

    private void count(Entry entry) {
        NodeRun owner = nodes.around(entry.path()).orElse(null);
        boolean isOpen = owner == null || owner.isUnfinished();
        boolean isEnd = entry.is(Event.NodeFinished.class);
        boolean isDone = isOpen ? getsSomethingDone(entry) && !isAfterLoop(entry, owner) : isEnd;
        boolean unwinds = Stop.AFTER_STEP.equals(entry.stop()) || (isOpen && (isEnd || hasThrown(entry)));
        if (entry.verb() == Entry.Verb.AWAIT && !hasThrown(entry)) waits.put(entry.key(), entry.seq());
        if (!isDone && !unwinds) return;
        Stream.concat(Stream.ofNullable(owner).flatMap(NodeRun::outwards).map(node -> node.path), Stream.of(""))
                .flatMap(path -> Stream.ofNullable(unfinished.get(path)))
                .forEach(progress -> {
                    if (isDone) progress.done = entry.seq();
                    else progress.unwinding = Math.min(progress.unwinding, entry.seq());
                });
    }

    private static boolean hasThrown(Entry entry) {
        return entry.error() != null || entry.stop() != null;
    }

    /** Whether it must not be made again, as it changed something, was paid for or took a person's time. */
    static boolean getsSomethingDone(Entry entry) {
        if (hasThrown(entry)) return false;
        return switch (entry.asEvent().orElse(null)) {
            case Event.ToolFinished _, Event.WorkersFinished _ -> true;
            case Event.ModelReplied replied -> replied.reply().stop() != Reply.Stop.REFUSAL;
            case Event.ApprovalAnswered answer -> answer.decision().by() != null;
            case Event.CallbackReceived received -> received.request() != null;
            case null, default ->
                !entry.allChanges().isEmpty()
                        || entry.exchanges().stream()
                                .anyMatch(sent -> sent.changesOutside() && !wasRefused(sent, entry));
        };
    }

    /** An attempt that is to be followed by another doesn't throw. */
    private static boolean wasRefused(Exchange sent, Entry entry) {
        int status = Json.of(entry.result()).path("status").intValue(200);
        return sent.gate().equals("http") && (status == 0 || status >= 400);
    }

    /** What an agent does with its unsaved changes as it stops. It will do that again when it next stops. */
    private static boolean isAfterLoop(Entry entry, @Nullable NodeRun owner) {
        return owner != null && owner.isAgent && entry.path().startsWith(owner.path + "/$changes");
    }

    NodeRuns nodes() {
        return nodes;
    }

    List<String> unfinishedPaths() {
        return List.copyOf(unfinished.keySet());
    }

    /** The nodes that will go on where they were, and not start afresh. */
    Stream<NodeRun> halfDone() {
        return nodes.all().filter(node -> node.isUnfinished() && progressOf(node).done > 0);
    }

    private Progress progressOf(@Nullable NodeRun node) {
        return requireNonNull(unfinished.get(node == null ? "" : node.path));
    }

    /** Whether the callback node at that path has had its request. */
    boolean wasCalledBack(NodeRun node) {
        return isOver(Entry.key(node.path, "callback"), node);
    }

    private boolean isOver(String wait, @Nullable NodeRun node) {
        return waits.getOrDefault(wait, Integer.MAX_VALUE) <= progressOf(node).done;
    }

    /**
     * @param changed the keys of the nodes whose settings are no longer the same
     * @param within the path of a round that is to be entered again as it was, even if nothing in it is finished
     */
    List<Entry> copy(Set<String> changed, String within) {
        return JournalEdits.keeping(
                entries, entry -> isKept(entry, nodes.around(entry.path()).orElse(null), changed, within));
    }

    private boolean isKept(Entry entry, @Nullable NodeRun owner, Set<String> changed, String within) {
        if (Stop.AFTER_STEP.equals(entry.stop())) return false;
        if (owner == null ? entry.isNote() : !owner.isUnfinished()) return true;
        Progress progress = progressOf(owner);
        if (belongsToOneRun(entry, owner) || isAfterLoop(entry, owner) || progress.done == 0 || entry.stop() != null)
            return false;
        if (owner != null
                && entry.path().equals(owner.path)
                && entry.allDeltas().isEmpty()
                && (entry.step().equals("clock") || (LIMITS.contains(entry.step()) && changed.contains(owner.key()))))
            return false;
        // What failed before that was tried again, or an agent was told of it.
        if (owner != null && (owner.isAgent || !owner.hasNodesInside)) return entry.seq() <= progress.done;
        boolean isOnTheWay =
                owner != null && !entry.path().equals(owner.path) && Restart.isWithin(within, entry.path());
        if (getsSomethingDone(entry)) return true;
        return (entry.seq() <= progress.done || isOnTheWay) && entry.seq() < progress.unwinding;
    }

    /** A key of oneAtATime, an open question and a callback's address are the run's own, so another run needs its own. */
    private boolean belongsToOneRun(Entry entry, @Nullable NodeRun owner) {
        String step = entry.step();
        if (step.equals("lock") || step.startsWith("lock.")) return !step.equals("lock.key");
        if (step.equals("callback") || step.startsWith("callback.")) return owner == null || !wasCalledBack(owner);
        if (entry.is(Event.ApprovalRequested.class)) return !isOver(entry.key().replaceFirst("\\.asked$", ""), owner);
        return false;
    }
}
