package dev.sluice.debug;

import dev.sluice.flow.Event;
import dev.sluice.flow.Restart;
import dev.sluice.model.Reply;
import dev.sluice.run.journal.Entry;
import java.util.List;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Takes out of a journal what led its failed agents to fail: the replies and the tool calls after the last that got something done. An agent that
 * is resumed with those would only fail in the same way. The first such reply stays if it made calls, so that those are made again unpaid.
 */
final class FailedAgents {
    private FailedAgents() {}

    static List<Entry> withoutTheirFailures(UUID ownFlow, List<Entry> entries) {
        var nodes = new NodeRuns(ownFlow, entries.stream());
        List<Entry> left = entries;
        for (NodeRun agent : nodes.all()
                .filter(node -> node.isAgent && node.finished != null && node.isUnfinished())
                .toList()
                .reversed()) left = withoutFailure(agent, left);
        return left;
    }

    private static List<Entry> withoutFailure(NodeRun agent, List<Entry> entries) {
        List<Entry> inside = entries.subList(agent.first, agent.last).stream()
                .filter(entry -> Restart.isWithin(entry.path(), agent.path))
                .toList();
        Predicate<Entry> isReply = entry -> entry.is(Event.ModelReplied.class)
                && Restart.around(entry.path()).equals(agent.path)
                && entry.path().matches(".*/\\d+");
        int done = inside.stream()
                .filter(entry -> FinishedWork.getsSomethingDone(entry) && !isReply.test(entry) && !isFailedCall(entry))
                .mapToInt(Entry::seq)
                .max()
                .orElse(agent.first);
        // The calls that failed beside the last good one belong to a reply that stays.
        boolean hasCallsLeft = inside.stream()
                .filter(entry -> entry.seq() > done)
                .takeWhile(isReply.negate())
                .anyMatch(FailedAgents::isFailedCall);
        int last = inside.stream()
                .filter(entry -> entry.seq() > done && isReply.test(entry) && !hasCallsLeft)
                .findFirst()
                .filter(entry ->
                        makesCalls(entry.outcome(Event.ModelReplied.class).reply()))
                .map(Entry::seq)
                .orElse(done);
        // A call that was stopped from outside has no result of its own, wherever it stands.
        List<String> stopped = inside.stream()
                .filter(entry -> entry.stop() != null && !entry.stop().startsWith(agent.path + "/"))
                .map(Entry::path)
                .toList();
        return JournalEdits.keeping(
                entries,
                entry -> !Restart.isWithin(entry.path(), agent.path)
                        || entry.seq() == agent.last
                        || (entry.seq() <= last
                                && !(isFailedCall(entry)
                                        && stopped.stream().anyMatch(path -> Restart.isWithin(path, entry.path())))));
    }

    private static boolean makesCalls(Reply reply) {
        return reply.stop() == Reply.Stop.END && !reply.calls().isEmpty();
    }

    private static boolean isFailedCall(Entry entry) {
        return entry.is(Event.ToolFinished.class)
                && entry.outcome(Event.ToolFinished.class).error() != null;
    }
}
