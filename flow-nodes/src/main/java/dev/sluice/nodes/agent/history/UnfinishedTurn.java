package dev.sluice.nodes.agent.history;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.NoAnswerText;
import dev.sluice.flow.TerminationReason;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What an agent in a chat has done since its last message when it ends, as the values of the messages that can show it to the person.
 *
 * @param fails whether its node fails, so that the person is shown an error
 * @param rounds the traces of its tool calls
 * @param hasSpoken whether it has said anything since the person's last message
 */
record UnfinishedTurn(TerminationReason reason, boolean fails, JsonNode rounds, boolean hasSpoken) {
    private static final int MAX_CAUSE = 600;

    /** @param partial the start of a reply that never became whole */
    ObjectNode cutOff(String partial) {
        ObjectNode values = reply(Texts.storable(partial));
        values.withObjectProperty(MessageClass.TRACE).put(MessageClass.UNFINISHED, true);
        return values;
    }

    /** Says that there is no answer, unless there is one, or an error says all that there is to say. */
    Optional<ObjectNode> notice() {
        if (reason.isWhole() ? hasSpoken : fails && rounds.isEmpty()) return Optional.empty();
        boolean hasDoneAny = !reason.isWhole()
                && calls().stream().anyMatch(call -> !call.path("failed").booleanValue());
        ObjectNode values = withSteps(MessageClass.noAnswer(NoAnswerText.of(reason, fails, hasSpoken)
                + (hasDoneAny ? " Anything that it had saved or sent by then stays so." : "")));
        if (reason == TerminationReason.MAX_FAILURES && !rounds.isEmpty())
            values.withObjectProperty(MessageClass.TRACE)
                    .put(
                            MessageClass.CAUSE,
                            Texts.shorten(calls().getLast().path("result").stringValue(), MAX_CAUSE));
        return Optional.of(values);
    }

    /** The calls alone, for a turn that has an answer before or after them. */
    Optional<ObjectNode> steps() {
        return rounds.isEmpty() ? Optional.empty() : Optional.of(reply(""));
    }

    private ObjectNode reply(String text) {
        return withSteps(Json.object().put("role", "assistant").put("content", text));
    }

    private ObjectNode withSteps(ObjectNode values) {
        values.withObjectProperty(MessageClass.TRACE).set(MessageClass.STEPS, MessageClass.steps(rounds));
        return values;
    }

    private List<JsonNode> calls() {
        return rounds.valueStream().flatMap(JsonNode::valueStream).toList();
    }
}
