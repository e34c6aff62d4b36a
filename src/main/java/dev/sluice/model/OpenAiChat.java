package dev.sluice.model;

import dev.sluice.outbound.Outgoing;
import dev.sluice.value.Json;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Chat Completions, as OpenAI and the many compatible servers speak it. */
final class OpenAiChat implements Protocol {
    @Override
    public String path(Model model) {
        return "/chat/completions";
    }

    @Override
    public Map<String, Outgoing> headers(Optional<Function<String, Outgoing>> key) {
        return key.map(prefixed -> Map.of("Authorization", prefixed.apply("Bearer ")))
                .orElse(Map.of());
    }

    @Override
    public JsonNode body(Turn turn, Set<Quirk> quirks) {
        ObjectNode body = Json.object().put("model", turn.model().model()).put("stream", true);
        if (!quirks.contains(Quirk.NO_STREAM_OPTIONS))
            body.putObject("stream_options").put("include_usage", true);
        if (!quirks.contains(Quirk.NO_TEMPERATURE)) body.put("temperature", turn.temperature());
        body.put(
                quirks.contains(Quirk.MAX_COMPLETION_TOKENS) ? "max_completion_tokens" : "max_tokens",
                turn.maxTokens());
        ArrayNode messages = body.putArray("messages");
        if (!turn.system().isBlank()) messages.addObject().put("role", "system").put("content", turn.system());
        turn.messages().forEach(message -> messages.add(message(message)));
        for (ToolDefinition tool : turn.tools()) {
            body.withArrayProperty("tools")
                    .addObject()
                    .put("type", "function")
                    .putObject("function")
                    .put("name", tool.name())
                    .put("description", tool.description())
                    .set("parameters", tool.parameters());
        }
        return body;
    }

    private static JsonNode message(Message message) {
        return switch (message) {
            case Message.FromUser user -> Json.object().put("role", "user").put("content", user.text());
            case Message.Result result ->
                Json.object()
                        .put("role", "tool")
                        .put("tool_call_id", result.call().id())
                        .put("content", result.text());
            case Reply reply -> {
                ObjectNode json = Json.object()
                        .put("role", "assistant")
                        .put("content", reply.text().isBlank() ? null : reply.text());
                if (reply.signed() instanceof ObjectNode reasoning) json.setAll(reasoning);
                for (ToolCall call : reply.calls()) {
                    ObjectNode sent = json.withArrayProperty("tool_calls")
                            .addObject()
                            .put("id", call.id())
                            .put("type", "function");
                    sent.putObject("function")
                            .put("name", call.nameToSendBack())
                            .put("arguments", Json.text(call.inputToSendBack()));
                    if (call.signed() != null) sent.set("extra_content", call.signed());
                }
                yield json;
            }
        };
    }

    @Override
    public ReplyReader reader(Turn turn, TextListener listener) {
        return new OpenAiChatReader(turn.model(), listener);
    }
}
