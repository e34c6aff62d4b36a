package dev.sluice.flow;

import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** A step's way to the run's conversation, and to its caller's others. */
public interface ConversationAccess {
    /** A part of a past conversation. */
    record Excerpt(UUID conversation, String title, int position, String role, String text, Instant at) {}

    /** Inside a write only: takes the messages that have been sent to the run's conversation since it began. */
    List<ChatContext.QueuedMessage> takeQueued();

    /** The conversation's, if one is being worked on. */
    Optional<Goal> goal();

    /**
     * The caller's messages that best match some of these words, outside the run's own conversation.
     *
     * @param thisChatOnly leaves out the conversations with other chats than the run's
     */
    List<Excerpt> search(String words, boolean thisChatOnly);

    /** The messages of one of the caller's conversations, from a position on. None if it is not theirs. */
    List<Excerpt> read(UUID conversation, int from, boolean thisChatOnly);
}
