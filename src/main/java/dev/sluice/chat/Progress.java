package dev.sluice.chat;

import dev.sluice.flow.Chatting;
import dev.sluice.flow.Event;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Where a conversation stands.
 *
 * @param run the one that is under way
 * @param runs how many it has had, which tells whether a history that was read is still whole
 * @param queue what has been sent and has not joined a run
 * @param last how the latest run ended
 */
record Progress(
        @Nullable UUID run,
        int runs,
        List<Chatting.Sent> queue,
        @Nullable Ending last,
        Event.@Nullable ContextUse context,
        List<String> suggestions) {
    static final Progress NONE = new Progress(null, 0, List.of(), null, null, List.of());

    Progress running(UUID now) {
        return new Progress(now, runs + 1, queue, null, context, List.of());
    }

    Progress ended(Ending how) {
        return new Progress(null, runs, queue, how, context, suggestions);
    }

    /** Lets a queue that was held back be tried again. */
    Progress released() {
        return new Progress(run, runs, queue, last != null && last.holdsTheQueue() ? null : last, context, suggestions);
    }

    Progress queueing(List<Chatting.Sent> now) {
        return new Progress(run, runs, List.copyOf(now), last, context, suggestions);
    }

    Progress using(Event.ContextUse now) {
        return new Progress(run, runs, queue, last, now, suggestions);
    }

    Progress suggesting(List<String> now) {
        return new Progress(run, runs, queue, last, context, now);
    }

    boolean awaitsARun() {
        return run == null && !queue.isEmpty() && (last == null || !last.holdsTheQueue());
    }
}
