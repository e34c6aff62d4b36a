package dev.sluice.nodes.agent.history;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.Event;
import dev.sluice.flow.Event.MessageDeferred.Unless;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NoAnswerText;
import dev.sluice.flow.TerminationReason;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What an agent in a chat has done since its last message when it ends, and the message that shows it to the person.
 *
 * @param fails whether its node fails, so that the person is shown an error
 * @param rounds the traces of its tool calls
 * @param hasSpoken whether it has said anything since the person's last message
 */
record UnfinishedTurn(TerminationReason reason, boolean fails, JsonNode rounds, boolean hasSpoken) {
    private static final int MAX_CAUSE = 600;

    /**
     * @param partial the start of a reply that never became whole
     * @param mark notes in a message what the agent had read
     */
    void keep(String partial, ChatContext chat, Frame frame, UnaryOperator<ObjectNode> mark) {
        // In a step, as a resumed run has not heard the text.
        String heard = reason.isWhole() ? "" : frame.step("partial", String.class, _ -> partial);
        Optional<ObjectNode> notice = heard.isBlank() ? notice() : Optional.empty();
        if (notice.isPresent())
            frame.step(
                    "unfinished",
                    Event.MessageDeferred.class,
                    scope -> chat.defer(notice.get(), Unless.ANSWERED, steps().orElse(null), scope));
        else
            (heard.isBlank() ? steps() : Optional.of(cutOff(heard)))
                    .map(mark)
                    .ifPresent(values ->
                            frame.step("unfinished", Event.MessageAdded.class, scope -> chat.add(values, scope)));
    }

    private ObjectNode cutOff(String partial) {
        ObjectNode values = reply(Texts.storable(partial));
        values.withObjectProperty(MessageClass.TRACE).put(MessageClass.UNFINISHED, true);
        return values;
    }

    /** Says that there is no answer, unless there is one, or an error says all that there is to say. */
    private Optional<ObjectNode> notice() {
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
    private Optional<ObjectNode> steps() {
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
