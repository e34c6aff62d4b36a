package dev.sluice.run.interpreter;

import dev.sluice.flow.ChatContext;
import dev.sluice.flow.ConversationAccess;
import dev.sluice.flow.Goal;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A step's access to conversations, which goes through its executor. */
record RecordedConversationAccess(EffectExecutor executor) implements ConversationAccess {
    @Override
    public List<ChatContext.QueuedMessage> takeQueued() {
        JsonNode queued = executor.lookUp(
                "queue", Json.array(), live -> Json.of(live.chats().takeQueued()));
        return List.of(Json.MAPPER.treeToValue(queued, ChatContext.QueuedMessage[].class));
    }

    @Override
    public Optional<Goal> goal() {
        JsonNode goal = executor.lookUp(
                "goal", Json.NULL, live -> Json.of(live.chats().goal().orElse(null)));
        return goal.isNull() ? Optional.empty() : Optional.of(Json.MAPPER.treeToValue(goal, Goal.class));
    }

    @Override
    public List<Excerpt> search(String words, boolean thisChatOnly) {
        return excerpts(Json.object().put("words", words), thisChatOnly, chats -> chats.search(words, thisChatOnly));
    }

    @Override
    public List<Excerpt> read(UUID conversation, int from, boolean thisChatOnly) {
        ObjectNode request =
                Json.object().put("conversation", conversation.toString()).put("from", from);
        return excerpts(request, thisChatOnly, chats -> chats.read(conversation, from, thisChatOnly));
    }

    private List<Excerpt> excerpts(
            ObjectNode request, boolean thisChatOnly, Function<ConversationAccess, List<Excerpt>> find) {
        return List.of(executor.ask(
                "chats",
                request.put("thisChatOnly", thisChatOnly),
                Excerpt[].class,
                live -> find.apply(live.chats()).toArray(Excerpt[]::new)));
    }
}
