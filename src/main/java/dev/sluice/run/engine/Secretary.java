package dev.sluice.run.engine;

import dev.sluice.flow.Chatting;
import dev.sluice.flow.Event;
import dev.sluice.run.journal.Run;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jooq.DSLContext;

/** Keeps a conversation up with its runs. */
public interface Secretary {
    /** In the transaction that commits these events. */
    void record(DSLContext transaction, Chatting chat, Run run, List<Event> events);

    /** Empties the conversation's queue, if and only if the transaction commits. */
    List<Chatting.Sent> takeQueued(DSLContext transaction, Chatting chat);

    /** For an incognito conversation: the bytes of its files, by their ids, to read and to add to. */
    Map<UUID, byte[]> files(Chatting chat);
}
