package dev.sluice.model;

import dev.sluice.value.Json;
import java.util.List;

/**
 * Everything that a model is given for one reply.
 *
 * @param iteration which of the agent's replies this is, from 1
 */
public record ModelRequest(
        Model model,
        String system,
        List<Message> messages,
        List<ToolDefinition> tools,
        GenerationOptions tuning,
        int iteration) {
    public ModelRequest {
        // Providers refuse a message with nothing in it.
        messages = messages.stream()
                .filter(message -> !(message instanceof Reply reply
                        && reply.text().isBlank()
                        && reply.calls().isEmpty()))
                .toList();
    }

    /** What a provider is likely to bill for a reply that was interrupted, at four characters a token. */
    public Usage estimate() {
        long characters = system.length()
                + Json.bytes(tools).length
                + messages.stream().mapToLong(Message::characters).sum();
        return model.isScripted()
                ? Usage.NONE
                : model.price().usage(characters / 4, 0, 0, Math.min(tuning.maxTokens(), 1_000));
    }
}
