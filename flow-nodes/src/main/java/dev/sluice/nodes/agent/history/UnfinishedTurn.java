package dev.sluice.nodes.agent.history;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.TerminationReason;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What an agent in a chat has done and said since its last message, when it ends.
 *
 * @param rounds the traces of its tool calls
 * @param partial the start of a reply that never became whole
 * @param isEmpty whether the model's last reply had no text
 */
record UnfinishedTurn(TerminationReason reason, JsonNode rounds, String partial, boolean isEmpty) {
    private static final int MAX_CAUSE = 600;

    /** The values of the message that shows it to the person, if there is anything to show. */
    Optional<ObjectNode> message() {
        if (partial.isBlank() && rounds.isEmpty() && !(isEmpty && reason == TerminationReason.COMPLETED))
            return Optional.empty();
        ObjectNode values = partial.isBlank()
                ? notice()
                : Json.object().put("role", "assistant").put("content", Texts.storable(partial));
        ObjectNode trace = values.withObjectProperty(MessageClass.TRACE)
                .put(MessageClass.UNFINISHED, true)
                .set(MessageClass.STEPS, MessageClass.steps(rounds));
        if (reason == TerminationReason.MAX_FAILURES && !rounds.isEmpty())
            trace.put(
                    MessageClass.CAUSE,
                    Texts.shorten(calls().getLast().path("result").stringValue(), MAX_CAUSE));
        return Optional.of(values);
    }

    private ObjectNode notice() {
        if (reason == TerminationReason.COMPLETED) return MessageClass.emptyReply();
        boolean hasDoneAny =
                calls().stream().anyMatch(call -> !call.path("failed").booleanValue());
        return MessageClass.noAnswer("The turn ended before the assistant could answer."
                + (hasDoneAny ? " Anything that it had saved or sent by then stays so." : ""));
    }

    private List<JsonNode> calls() {
        return rounds.valueStream().flatMap(JsonNode::valueStream).toList();
    }
}
