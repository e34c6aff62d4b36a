package dev.sluice.model.protocol;

import dev.sluice.model.Model;
import dev.sluice.model.Reply;
import dev.sluice.model.TextListener;
import dev.sluice.model.ToolCall;
import dev.sluice.model.Usage;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

final class GeminiReader implements Protocol.ReplyReader {
    private static final Set<String> BAD_CALL =
            Set.of("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL", "TOO_MANY_TOOL_CALLS");
    private static final Set<String> BROKEN = Set.of("OTHER", "MALFORMED_RESPONSE", "FINISH_REASON_UNSPECIFIED");

    private final Model model;
    private final StreamedText heard;
    private final List<ToolCall> calls = new ArrayList<>();
    private final ArrayNode parts = Json.array();
    private Usage usage = Usage.NONE;
    private String reason = "";
    private String remark = "";

    GeminiReader(Model model, TextListener listener) {
        this.model = model;
        heard = new StreamedText(listener);
    }

    @Override
    public void event(JsonNode chunk) {
        JsonNode candidate = chunk.path("candidates").path(0);
        candidate.path("content").path("parts").forEach(this::readPart);
        reason = candidate
                .path("finishReason")
                .stringValue(chunk.path("promptFeedback").has("blockReason") ? "SAFETY" : reason);
        remark = candidate.path("finishMessage").stringValue(remark);
        JsonNode counts = chunk.path("usageMetadata");
        if (!counts.has("promptTokenCount")) return;
        ToLongFunction<String> count = name -> counts.path(name + "TokenCount").asLong(0);
        usage = model.price()
                .usage(
                        count.applyAsLong("prompt") + count.applyAsLong("toolUsePrompt"),
                        count.applyAsLong("cachedContent"),
                        0,
                        count.applyAsLong("candidates") + count.applyAsLong("thoughts"));
    }

    /** Without {@code alt=sse}, as through some proxies, a stream is one JSON list. */
    @Override
    public void whole(JsonNode answer) {
        if (!answer.isArray() && !answer.has("candidates") && !answer.has("promptFeedback"))
            throw ProviderError.foreign(answer);
        for (JsonNode chunk : Json.items(answer)) {
            if (chunk.hasNonNull("error")) throw ProviderError.inStream(chunk);
            event(chunk);
        }
    }

    private void readPart(JsonNode part) {
        boolean thought = part.path("thought").booleanValue(false);
        String text = thought ? "" : part.path("text").stringValue("");
        heard.add(text);
        if (part.get("functionCall") instanceof ObjectNode call) {
            String id = call.path("id").stringValue("");
            calls.add(ToolCall.of(
                    id, call.path("name").stringValue(""), call.path("args"), id.isEmpty() ? null : Json.of(id)));
            parts.add(Json.object().setAll(part.asObject()).set("functionCall", Gemini.call(calls.getLast())));
        } else if (part.has("thoughtSignature") || !text.isEmpty()) {
            // A signature must stay on the part that it came on, so parts are never joined.
            parts.add(part);
        }
    }

    @Override
    public Optional<Reply> reply() {
        if (reason.isEmpty()) return Optional.empty();
        if (BROKEN.contains(reason))
            throw new ProviderError(
                    ProviderError.Kind.SERVER,
                    "the reply ended with %s %s".formatted(reason, remark).strip());
        if (BAD_CALL.contains(reason))
            return Optional.of(Reply.refusedCall(
                    Json.object(), Reply.malformed(reason + " " + Texts.shorten(remark, 500)), usage));
        Reply.Stop stop = switch (reason) {
            case "STOP" -> Reply.Stop.END;
            case "MAX_TOKENS", "CONTINUATION" -> Reply.Stop.MAX_TOKENS;
            default -> Reply.Stop.REFUSAL;
        };
        boolean signed = parts.valueStream().anyMatch(part -> part.has("thoughtSignature"));
        return Optional.of(new Reply(heard.toString(), calls, stop, usage, signed ? parts : null, null));
    }
}
