package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.ChatContext;
import dev.sluice.flow.ConversationAccess;
import dev.sluice.flow.Goal;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.team.Assignment;
import dev.sluice.run.journal.Exchange;
import dev.sluice.run.live.LiveEffectContext;
import dev.sluice.run.live.RunConversations;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The secretary, reached through an errand. A rehearsal leaves the real conversation alone. */
record RecordedConversationAccess(RunContext run, EffectExecutor executor) implements ConversationAccess {
    @Override
    public List<ChatContext.QueuedMessage> takeQueued() {
        JsonNode queued = executor.consult(
                Exchange.Gate.QUEUE,
                Json.array(),
                reach -> Json.of(
                        reach.isRehearsal() ? List.of() : secretary(reach).takeQueued(reach.transaction(), chat())));
        return List.of(Json.MAPPER.treeToValue(queued, ChatContext.QueuedMessage[].class));
    }

    @Override
    public Optional<Goal> goal() {
        JsonNode goal = executor.consult(
                Exchange.Gate.GOAL,
                Json.NULL,
                reach -> Json.of(
                        reach.isRehearsal()
                                ? null
                                : secretary(reach).goal(chat()).orElse(null)));
        return goal.isNull() ? Optional.empty() : Optional.of(Json.MAPPER.treeToValue(goal, Goal.class));
    }

    @Override
    public List<Excerpt> search(String words, boolean thisChatOnly) {
        return recall(
                Json.object().put("words", words),
                thisChatOnly,
                (conversations, among) -> conversations.search(among, words));
    }

    @Override
    public List<Excerpt> read(UUID conversation, int from, boolean thisChatOnly) {
        return recall(
                Json.object().put("conversation", conversation.toString()).put("from", from),
                thisChatOnly,
                (conversations, among) -> conversations.read(among, conversation, from));
    }

    private List<Excerpt> recall(
            ObjectNode request,
            boolean thisChatOnly,
            BiFunction<RunConversations, RunConversations.Among, List<Excerpt>> find) {
        RunOrigin origin = run.start().origin();
        Assignment.Work work = origin.work();
        var among = new RunConversations.Among(
                run.caller().id(), work == null ? origin.conversation() : work.conversation(), thisChatOnly);
        return List.of(executor.ask(
                Exchange.Gate.CHATS,
                request.put("thisChatOnly", thisChatOnly),
                Excerpt[].class,
                reach -> find.apply(secretary(reach), among).toArray(Excerpt[]::new)));
    }

    private ChatContext chat() {
        return requireNonNull(run.start().origin().chat());
    }

    private static RunConversations secretary(LiveEffectContext reach) {
        return reach.run().host().conversations();
    }
}
