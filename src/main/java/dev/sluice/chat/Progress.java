package dev.sluice.chat;

import dev.sluice.flow.Chatting;
import dev.sluice.flow.Event;
import dev.sluice.run.journal.Run;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Where a conversation stands.
 *
 * @param run the one that is under way
 * @param runs how many it has had, which tells whether a history that was read is still whole
 * @param opening the queued message that the run answers, until it is in the conversation
 * @param queue what has been sent and has not joined a run
 * @param last how the latest run ended
 */
record Progress(
        @Nullable UUID run,
        int runs,
        Chatting.@Nullable Sent opening,
        List<Chatting.Sent> queue,
        @Nullable Ending last,
        Event.@Nullable ContextUse context,
        List<String> suggestions) {
    static final Progress NONE = new Progress(null, 0, null, List.of(), null, null, List.of());

    Progress running(UUID now, Chatting.@Nullable Sent fromQueue) {
        return new Progress(now, runs + 1, fromQueue, queue, null, context, List.of());
    }

    Progress opened() {
        return new Progress(run, runs, null, queue, last, context, suggestions);
    }

    /** A queued message whose run failed before taking it in goes back, and holds the rest, which would fail the same way. */
    Progress ended(Ending how) {
        if (opening == null || how.status() != Run.Status.FAILED)
            return new Progress(null, runs, null, queue, how, context, suggestions);
        return new Progress(
                null,
                runs,
                null,
                Stream.concat(Stream.of(opening), queue.stream()).toList(),
                new Ending(Run.Status.SKIPPED, how.error()),
                context,
                suggestions);
    }

    /** Lets a queue that was held back be tried again. */
    Progress released() {
        return new Progress(
                run, runs, opening, queue, last != null && last.holdsTheQueue() ? null : last, context, suggestions);
    }

    Progress queueing(List<Chatting.Sent> now) {
        return new Progress(run, runs, opening, List.copyOf(now), last, context, suggestions);
    }

    Progress adding(Chatting.Sent sent) {
        return queueing(Stream.concat(queue.stream(), Stream.of(sent)).toList()).released();
    }

    /** Its queue without Sluice's own messages, and without what only the model is told. */
    List<Chatting.Sent> shownQueue() {
        return queue.stream()
                .filter(sent -> !sent.isNotice())
                .map(Chatting.Sent::shown)
                .toList();
    }

    Progress using(Event.ContextUse now) {
        return new Progress(run, runs, opening, queue, last, now, suggestions);
    }

    Progress suggesting(List<String> now) {
        return new Progress(run, runs, opening, queue, last, context, now);
    }

    boolean awaitsARun() {
        return run == null && !queue.isEmpty() && (last == null || !last.holdsTheQueue());
    }
}
