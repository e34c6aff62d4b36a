package dev.sluice.chat;

import dev.sluice.flow.ChatContext.QueuedMessage;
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
record ConversationState(
        @Nullable UUID run,
        int runs,
        @Nullable QueuedMessage opening,
        List<QueuedMessage> queue,
        @Nullable TurnEnding last,
        Event.@Nullable ContextUse context,
        List<String> suggestions) {
    static final ConversationState NONE = new ConversationState(null, 0, null, List.of(), null, null, List.of());

    ConversationState running(UUID now, @Nullable QueuedMessage fromQueue) {
        return new ConversationState(now, runs + 1, fromQueue, queue, null, context, List.of());
    }

    ConversationState opened() {
        return new ConversationState(run, runs, null, queue, last, context, suggestions);
    }

    /** A queued message whose run failed before taking it in goes back, and holds the rest, which would fail the same way. */
    ConversationState ended(TurnEnding how) {
        if (opening == null || how.status() != Run.Status.FAILED)
            return new ConversationState(null, runs, null, queue, how, context, suggestions);
        return new ConversationState(
                null,
                runs,
                null,
                Stream.concat(Stream.of(opening), queue.stream()).toList(),
                new TurnEnding(Run.Status.SKIPPED, how.error()),
                context,
                suggestions);
    }

    /** Lets a queue that was held back be tried again. */
    ConversationState released() {
        return new ConversationState(
                run, runs, opening, queue, last != null && last.holdsTheQueue() ? null : last, context, suggestions);
    }

    ConversationState withQueue(List<QueuedMessage> now) {
        return new ConversationState(run, runs, opening, List.copyOf(now), last, context, suggestions);
    }

    ConversationState enqueue(QueuedMessage sent) {
        return withQueue(Stream.concat(queue.stream(), Stream.of(sent)).toList())
                .released();
    }

    /** Its queue without Sluice's own messages, and without what only the model is told. */
    List<QueuedMessage> shownQueue() {
        return queue.stream()
                .filter(sent -> !sent.isNotice())
                .map(QueuedMessage::shown)
                .toList();
    }

    ConversationState withContext(Event.ContextUse now) {
        return new ConversationState(run, runs, opening, queue, last, now, suggestions);
    }

    ConversationState withSuggestions(List<String> now) {
        return new ConversationState(run, runs, opening, queue, last, context, now);
    }

    boolean awaitsARun() {
        return run == null && !queue.isEmpty() && (last == null || !last.holdsTheQueue());
    }
}
