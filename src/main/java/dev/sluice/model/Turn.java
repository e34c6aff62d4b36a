package dev.sluice.model;

import java.util.List;

/**
 * Everything that a model is given for one reply.
 *
 * @param iteration which of the agent's replies this is, from 1
 */
public record Turn(
        Model model, String system, List<Message> messages, List<ToolDefinition> tools, Tuning tuning, int iteration) {
    public Turn {
        // Providers refuse a message with nothing in it.
        messages = messages.stream()
                .filter(message -> !(message instanceof Reply reply
                        && reply.text().isBlank()
                        && reply.calls().isEmpty()))
                .toList();
    }
}
