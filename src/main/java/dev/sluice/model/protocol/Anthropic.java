package dev.sluice.model.protocol;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.model.GenerationOptions;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.model.ModelRequest;
import dev.sluice.model.Reply;
import dev.sluice.model.TextListener;
import dev.sluice.model.ToolCall;
import dev.sluice.model.ToolDefinition;
import dev.sluice.outbound.HttpValue;
import dev.sluice.value.Json;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Anthropic's Messages API. */
final class Anthropic implements Protocol {
    @Override
    public String path(Model model) {
        return "/messages";
    }

    @Override
    public Map<String, HttpValue> headers(Optional<Function<String, HttpValue>> key) {
        Map<String, HttpValue> headers = new HashMap<>(Map.of("anthropic-version", new HttpValue.Plain("2023-06-01")));
        key.ifPresent(prefixed -> headers.put("x-api-key", prefixed.apply("")));
        return headers;
    }

    @Override
    public JsonNode body(ModelRequest turn, Set<Quirk> quirks) {
        ObjectNode body = Json.object()
                .put("model", turn.model().model())
                .put("stream", true)
                .put("max_tokens", turn.tuning().maxTokens());
        tune(turn.tuning(), quirks, body);
        for (ToolDefinition tool : turn.tools()) {
            body.withArrayProperty("tools")
                    .addObject()
                    .put("name", tool.name())
                    .put("description", tool.description())
                    .set("input_schema", tool.parameters());
        }
        var turns = new AlternatingMessages("content");
        turn.messages().forEach(message -> write(message, turns));
        body.set("messages", turns.json());
        // All up to a mark is cached: the first serves other runs of this agent, and the second its next iteration.
        if (!turn.system().isBlank()) cacheUpTo(body.putArray("system").add(text(turn.system())));
        if (!turn.tools().isEmpty()) cacheUpTo(turns.of("user"));
        return body;
    }

    private static void tune(GenerationOptions tuning, Set<Quirk> quirks, ObjectNode body) {
        GenerationOptions.Effort effort = tuning.reasoningEffort();
        boolean reasons = effort != null && effort != GenerationOptions.Effort.NONE;
        int budget = requireNonNullElse(tuning.thinkingBudget(), 0);
        if (budget > 0) body.putObject("thinking").put("type", "enabled").put("budget_tokens", budget);
        else if (reasons) body.putObject("thinking").put("type", "adaptive");
        if (reasons)
            body.putObject("output_config")
                    .put("effort", effort == GenerationOptions.Effort.MINIMAL ? "low" : String.valueOf(effort));
        // Sampling can't be set while the model thinks, nor a temperature beside top_p.
        if (body.has("thinking")) return;
        if (tuning.topP() != null && !quirks.contains(Quirk.NO_TOP_P)) body.put("top_p", tuning.topP());
        else if (!quirks.contains(Quirk.NO_TEMPERATURE)) body.put("temperature", tuning.temperature());
        if (tuning.topK() != null && !quirks.contains(Quirk.NO_TOP_K)) body.put("top_k", tuning.topK());
    }

    private static void write(Message message, AlternatingMessages turns) {
        switch (message) {
            case Message.FromUser user -> turns.of("user").add(text(user.text()));
            case Message.Result result ->
                turns.of("user")
                        .addObject()
                        .put("type", "tool_result")
                        .put("tool_use_id", id(result.call()))
                        .put("content", result.text())
                        .put("is_error", result.failed());
            case Message.Shown file ->
                turns.of("user")
                        .add(text(file.caption()))
                        .addObject()
                        .put("type", file.isPdf() ? "document" : "image")
                        .putObject("source")
                        .put("type", "base64")
                        .put("media_type", file.mimeType())
                        .put("data", file.base64());
            case Reply reply
            when reply.signed() instanceof ArrayNode blocks ->
                turns.of("assistant").addAll(blocks);
            case Reply reply -> {
                if (!reply.text().isBlank()) turns.of("assistant").add(text(reply.text()));
                reply.calls().forEach(call -> turns.of("assistant").add(block(call)));
            }
        }
    }

    static ObjectNode text(String text) {
        return Json.object().put("type", "text").put("text", text);
    }

    static ObjectNode block(ToolCall call) {
        return Json.object()
                .put("type", "tool_use")
                .put("id", id(call))
                .put("name", call.nameToSendBack())
                .set("input", call.inputToSendBack());
    }

    private static String id(ToolCall call) {
        return call.id().replaceAll("[^A-Za-z0-9_-]", "_");
    }

    private static void cacheUpTo(ArrayNode blocks) {
        blocks.get(blocks.size() - 1).asObject().putObject("cache_control").put("type", "ephemeral");
    }

    @Override
    public ReplyReader reader(ModelRequest turn, TextListener listener) {
        return new AnthropicReader(turn.model(), listener);
    }
}
