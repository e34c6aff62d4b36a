package dev.sluice.run.interpreter;

import dev.sluice.data.DataWriter;
import dev.sluice.effect.ServerContext;
import dev.sluice.flow.ConversationAccess;
import dev.sluice.flow.Event;
import dev.sluice.flow.ServerFeature;
import dev.sluice.flow.team.Team;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** The server as one step of a live run or a rehearsal has it. A replay has none. */
public interface LiveStep extends ServerContext {
    /** The run's workers. */
    interface Workers extends Team {
        Event.WorkersFinished await(List<UUID> workers);

        /** Adds what the awaited workers changed to this run's journal. Needs the run's lock. */
        void adoptChanges();
    }

    /** The keys of {@code oneAtATime}. Joining and releasing are inside a write. */
    interface Keys {
        OneAtATimeSteps.Standing join(String key, Consumer<Event> log);

        void await(String key);

        void release();
    }

    /** The run's one-time addresses. A rehearsal's lead nowhere. All but the wait are inside a write. */
    interface Callbacks {
        /** Gives the address. */
        String open(UUID id, Instant until, boolean takesGet);

        void beginWait(UUID id);

        Event.CallbackReceived await(UUID id, Instant until);

        void close(UUID id);
    }

    @Override
    DataWriter data();

    Workers workers();

    ConversationAccess chats();

    Keys keys();

    Callbacks callbacks();

    /** Why this server doesn't have that, if it doesn't. */
    Optional<String> lacks(ServerFeature feature);

    /** Inside a write: puts the question into the inboxes of those who may answer it. */
    void requestApproval(Event.ApprovalRequested request, Instant now);

    Event.ApprovalAnswered awaitApproval(Event.ApprovalRequested request);

    void sleep(Duration time, Instant until);

    /** Inside a call: commits the journal, so that what came before shows and is kept while something slow goes on. */
    void commit();
}
