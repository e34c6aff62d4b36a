package dev.sluice.chat;

import dev.sluice.flow.ChatContext.QueuedMessage;
import dev.sluice.flow.Event;
import dev.sluice.run.journal.Run;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The current run and the message queue of a conversation.
 *
 * @param run the run that is under way
 * @param runs how many runs it has had, which shows whether a history that was read earlier is still current
 * @param opening the queued message that started the run, until the run has added it to the conversation
 * @param queue the messages that have been sent and that no run has taken yet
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

    /** If the run failed before it added its queued message, that goes back in the queue. The queue is then paused, as the rest would fail too. */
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

    /** Unpauses the queue. */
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

    /** The queue as the person sees it: without Sluice's own notices, and without the notes that only the model gets. */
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
