package dev.sluice.run.engine;

import dev.sluice.flow.Chats;
import dev.sluice.flow.Chatting;
import dev.sluice.flow.Event;
import dev.sluice.flow.Goal;
import dev.sluice.flow.team.Finding;
import dev.sluice.run.journal.Run;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/** Keeps a conversation up with its runs. */
public interface Secretary {
    /** In the transaction that commits these events. */
    void record(DSLContext transaction, Chatting chat, Run run, List<Event> events);

    /** Empties the conversation's queue, if and only if the transaction commits. */
    List<Chatting.Sent> takeQueued(DSLContext transaction, Chatting chat);

    /** For an incognito conversation: the bytes of its files, by their ids, to read and to add to. */
    Map<UUID, byte[]> files(Chatting chat);

    /** @param present the conversation that is under way */
    record Among(UUID owner, @Nullable UUID present, boolean thisChatOnly) {}

    /** The conversation's, if it is active. */
    Optional<Goal> goal(Chatting chat);

    List<Chats.Excerpt> search(Among among, String words);

    List<Chats.Excerpt> read(Among among, UUID conversation, int from);

    /** Queues a turn with what workers have found. The conversation is locked before that is asked for, and there may be nothing yet. */
    void report(DSLContext transaction, UUID conversation, int depth, Supplier<List<Finding>> findings);
}
