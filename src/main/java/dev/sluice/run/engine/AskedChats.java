package dev.sluice.run.engine;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Chats;
import dev.sluice.flow.Chatting;
import dev.sluice.flow.Goal;
import dev.sluice.flow.Origin;
import dev.sluice.flow.team.Assignment;
import dev.sluice.run.journal.Exchange;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiFunction;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The secretary, reached through an errand. A rehearsal leaves the real conversation alone. */
record AskedChats(Course run, Errand errand) implements Chats {
    @Override
    public List<Chatting.Sent> takeQueued() {
        JsonNode queued = errand.consult(
                Exchange.Gate.QUEUE,
                Json.array(),
                reach -> Json.of(
                        reach.isRehearsal() ? List.of() : secretary(reach).takeQueued(reach.transaction(), chat())));
        return List.of(Json.MAPPER.treeToValue(queued, Chatting.Sent[].class));
    }

    @Override
    public Optional<Goal> goal() {
        JsonNode goal = errand.consult(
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
                Json.object().put("words", words), thisChatOnly, (secretary, among) -> secretary.search(among, words));
    }

    @Override
    public List<Excerpt> read(UUID conversation, int from, boolean thisChatOnly) {
        return recall(
                Json.object().put("conversation", conversation.toString()).put("from", from),
                thisChatOnly,
                (secretary, among) -> secretary.read(among, conversation, from));
    }

    private List<Excerpt> recall(
            ObjectNode request, boolean thisChatOnly, BiFunction<Secretary, Secretary.Among, List<Excerpt>> find) {
        Origin origin = run.start().origin();
        Assignment.Work work = origin.work();
        var among = new Secretary.Among(
                run.caller().id(), work == null ? origin.conversation() : work.conversation(), thisChatOnly);
        return List.of(errand.ask(
                Exchange.Gate.CHATS,
                request.put("thisChatOnly", thisChatOnly),
                Excerpt[].class,
                reach -> find.apply(secretary(reach), among).toArray(Excerpt[]::new)));
    }

    private Chatting chat() {
        return requireNonNull(run.start().origin().chat());
    }

    private static Secretary secretary(Reach reach) {
        return reach.run().host().secretary();
    }
}
