package dev.sluice.model.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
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
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Google's Gemini API. */
final class Gemini implements Protocol {
    /** What Google says to send with a call that one of its models did not sign. */
    private static final String UNSIGNED = "skip_thought_signature_validator";

    @Override
    public String path(Model model) {
        String name = requireNonNull(model.model());
        return "/%s%s:streamGenerateContent?alt=sse"
                .formatted(
                        name.contains("/") ? "" : "models/",
                        org.springframework.web.util.UriUtils.encodePath(name, UTF_8));
    }

    @Override
    public Map<String, HttpValue> headers(Optional<Function<String, HttpValue>> key) {
        return key.map(prefixed -> Map.of("x-goog-api-key", prefixed.apply(""))).orElse(Map.of());
    }

    @Override
    public JsonNode body(ModelRequest turn, Set<Quirk> quirks) {
        ObjectNode body = Json.object();
        if (!turn.system().isBlank())
            body.putObject("systemInstruction").putArray("parts").addObject().put("text", turn.system());
        var turns = new AlternatingMessages("parts");
        turn.messages().forEach(message -> write(message, turns));
        body.set("contents", turns.json()).set("generationConfig", config(turn.tuning(), quirks));
        if (turn.tools().isEmpty()) return body;
        ArrayNode declarations = body.putArray("tools").addObject().putArray("functionDeclarations");
        for (ToolDefinition tool : turn.tools()) {
            declarations
                    .addObject()
                    .put("name", tool.name())
                    .put("description", tool.description())
                    .set("parametersJsonSchema", tool.parameters());
        }
        return body;
    }

    private static JsonNode config(GenerationOptions tuning, Set<Quirk> quirks) {
        ObjectNode config = Json.object()
                .put("maxOutputTokens", tuning.maxTokens())
                .put("topP", tuning.topP())
                .put("topK", tuning.topK())
                .removeNulls();
        if (!quirks.contains(Quirk.NO_TEMPERATURE)) config.put("temperature", tuning.temperature());
        GenerationOptions.Effort effort = tuning.reasoningEffort();
        // A budget and a level are refused together.
        if (tuning.thinkingBudget() != null || effort == GenerationOptions.Effort.NONE)
            config.putObject("thinkingConfig").put("thinkingBudget", requireNonNullElse(tuning.thinkingBudget(), 0));
        else if (effort != null)
            config.putObject("thinkingConfig")
                    .put(
                            "thinkingLevel",
                            (effort == GenerationOptions.Effort.MAX ? GenerationOptions.Effort.XHIGH : effort).name());
        return config;
    }

    private static void write(Message message, AlternatingMessages turns) {
        switch (message) {
            case Message.FromUser user -> words(turns).addObject().put("text", user.text());
            case Message.Result result ->
                identified(result.call(), turns.of("user").addObject().putObject("functionResponse"))
                        .putObject("response")
                        .put(result.failed() ? "error" : "output", result.text());
            case Message.Shown file ->
                words(turns)
                        .add(Json.object().put("text", file.caption()))
                        .addObject()
                        .putObject("inlineData")
                        .put("mimeType", file.mimeType())
                        .put("data", file.base64());
            case Reply reply
            when reply.signed() instanceof ArrayNode parts -> turns.of("model").addAll(parts);
            case Reply reply -> {
                if (!reply.text().isBlank()) turns.of("model").addObject().put("text", reply.text());
                for (int i = 0; i < reply.calls().size(); i++) {
                    ObjectNode part = turns.of("model")
                            .addObject()
                            .set("functionCall", call(reply.calls().get(i)));
                    if (i == 0) part.put("thoughtSignature", UNSIGNED);
                }
            }
        }
    }

    /** A message of results may have nothing else in it. */
    private static ArrayNode words(AlternatingMessages turns) {
        ArrayNode parts = turns.of("user");
        return parts.path(0).has("functionResponse") ? turns.another("user") : parts;
    }

    static JsonNode call(ToolCall call) {
        return identified(call, Json.object()).set("args", call.inputToSendBack());
    }

    /** An id goes back only if Gemini sent it. */
    private static ObjectNode identified(ToolCall call, ObjectNode json) {
        if (call.signed() != null) json.set("id", call.signed());
        return json.put("name", call.nameToSendBack());
    }

    @Override
    public ReplyReader reader(ModelRequest turn, TextListener listener) {
        return new GeminiReader(turn.model(), listener);
    }
}
