package dev.sluice.chat;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.ChatContext.QueuedMessage;
import dev.sluice.flow.Event;
import dev.sluice.run.journal.Run;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The current run and the message queue of a conversation.
 *
 * @param run the run that is under way
 * @param runs how many runs it has had, which shows whether a history that was read earlier is still current
 * @param opening the queued message that started the run, until the run has added it to the conversation
 * @param unsent the same for a message that started the run at once, in a chat that keeps its messages
 * @param queue the messages that have been sent and that no run has taken yet
 * @param last how the latest run ended
 */
record ConversationState(
        @Nullable UUID run,
        int runs,
        @Nullable QueuedMessage opening,
        @Nullable QueuedMessage unsent,
        List<QueuedMessage> queue,
        @Nullable TurnEnding last,
        Event.@Nullable ContextUse context,
        List<String> suggestions,
        DeferredMessages deferred) {
    static final ConversationState NONE =
            new ConversationState(null, 0, null, null, List.of(), null, null, List.of(), DeferredMessages.NONE);

    ConversationState {
        deferred = requireNonNullElse(deferred, DeferredMessages.NONE);
    }

    /** @param isKept whether the chat keeps its messages */
    ConversationState running(UUID now, QueuedMessage sent, boolean isKept) {
        boolean wasQueued = queue.contains(sent);
        return new ConversationState(
                now,
                runs + 1,
                wasQueued ? sent : null,
                !wasQueued && isKept ? sent : null,
                queue.stream().filter(queued -> !queued.equals(sent)).toList(),
                null,
                context,
                List.of(),
                DeferredMessages.NONE);
    }

    /** The person's message, if a run that ends like this neither has added it nor gives it back to the queue. */
    Optional<QueuedMessage> leftOver(Run.Status status) {
        if (status == Run.Status.SUCCEEDED) return Optional.empty();
        return Optional.ofNullable(opening != null && status != Run.Status.FAILED ? opening : unsent)
                .filter(sent -> !sent.isNotice());
    }

    ConversationState opened() {
        return new ConversationState(run, runs, null, null, queue, last, context, suggestions, deferred);
    }

    /** If the run failed before it added its queued message, that goes back in the queue. The queue is then paused, as the rest would fail too. */
    ConversationState ended(TurnEnding how) {
        if (opening == null || how.status() != Run.Status.FAILED)
            return new ConversationState(null, runs, null, null, queue, how, context, suggestions, deferred);
        return new ConversationState(
                null,
                runs,
                null,
                null,
                Stream.concat(Stream.of(opening), queue.stream()).toList(),
                new TurnEnding(Run.Status.SKIPPED, how.error()),
                context,
                suggestions,
                deferred);
    }

    /** Unpauses the queue. */
    ConversationState released() {
        return new ConversationState(
                run,
                runs,
                opening,
                unsent,
                queue,
                last != null && last.holdsTheQueue() ? null : last,
                context,
                suggestions,
                deferred);
    }

    ConversationState withQueue(List<QueuedMessage> now) {
        return new ConversationState(
                run, runs, opening, unsent, List.copyOf(now), last, context, suggestions, deferred);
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
        return new ConversationState(run, runs, opening, unsent, queue, last, now, suggestions, deferred);
    }

    ConversationState withSuggestions(List<String> now) {
        return new ConversationState(run, runs, opening, unsent, queue, last, context, now, deferred);
    }

    ConversationState withDeferred(DeferredMessages now) {
        return new ConversationState(run, runs, opening, unsent, queue, last, context, suggestions, now);
    }

    boolean awaitsARun() {
        return run == null && !queue.isEmpty() && (last == null || !last.holdsTheQueue());
    }
}
