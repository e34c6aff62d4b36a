package dev.sluice.run.live;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.ChatContext;
import dev.sluice.flow.ConversationAccess;
import dev.sluice.flow.Goal;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.team.Assignment;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The stored conversations. A rehearsal leaves the real one alone, so it finds no queued message and no goal. */
record LiveConversationAccess(LiveRun run, DefaultLiveStep step) implements ConversationAccess {
    @Override
    public List<ChatContext.QueuedMessage> takeQueued() {
        return run.mode() instanceof Rehearsal ? List.of() : store().takeQueued(step.transaction(), chat());
    }

    @Override
    public Optional<Goal> goal() {
        return run.mode() instanceof Rehearsal ? Optional.empty() : store().goal(chat());
    }

    @Override
    public List<Excerpt> search(String words, boolean thisChatOnly) {
        return store().search(among(thisChatOnly), words);
    }

    @Override
    public List<Excerpt> read(UUID conversation, int from, boolean thisChatOnly) {
        return store().read(among(thisChatOnly), conversation, from);
    }

    private RunConversations.Among among(boolean thisChatOnly) {
        Assignment.Work work = run.origin().work();
        return new RunConversations.Among(
                run.caller().id(), work == null ? run.origin().conversation() : work.conversation(), thisChatOnly);
    }

    private ChatContext chat() {
        return requireNonNull(run.origin().chat());
    }

    private RunConversations store() {
        return run.services().conversations();
    }
}
