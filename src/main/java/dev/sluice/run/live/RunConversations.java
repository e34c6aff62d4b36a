package dev.sluice.run.live;

import dev.sluice.flow.ChatContext;
import dev.sluice.flow.ConversationAccess;
import dev.sluice.flow.Event;
import dev.sluice.flow.Goal;
import dev.sluice.flow.team.WorkerResult;
import dev.sluice.run.journal.Run;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/** What a live run needs of the stored conversations. */
public interface RunConversations {
    /** In the transaction that commits these events. */
    void record(DSLContext transaction, ChatContext chat, Run run, List<Event> events);

    /** Empties the conversation's queue, if and only if the transaction commits. */
    List<ChatContext.QueuedMessage> takeQueued(DSLContext transaction, ChatContext chat);

    /** For an incognito conversation: the bytes of its files, by their ids, to read and to add to. */
    Map<UUID, byte[]> files(ChatContext chat);

    /** Throws if incognito conversations have taken all the memory that they may. */
    void requireRoom(ChatContext chat);

    /** @param present the conversation that is under way */
    record Among(UUID owner, @Nullable UUID present, boolean thisChatOnly) {}

    /** The conversation's, if it is active. */
    Optional<Goal> goal(ChatContext chat);

    List<ConversationAccess.Excerpt> search(Among among, String words);

    List<ConversationAccess.Excerpt> read(Among among, UUID conversation, int from);

    /** Queues a turn with what workers have found. The conversation is locked before that is asked for, and there may be nothing yet. */
    void report(DSLContext transaction, UUID conversation, int depth, Supplier<List<WorkerResult>> findings);
}
