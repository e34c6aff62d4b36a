package dev.sluice.model.protocol;

import dev.sluice.model.Model;
import dev.sluice.model.Reply;
import dev.sluice.model.TextListener;
import dev.sluice.model.ToolCall;
import dev.sluice.model.Usage;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

final class AnthropicReader implements Protocol.ReplyReader {
    /** A content block as it began, and what has been added to each of its fields since. */
    private record Block(JsonNode start, Map<String, StringBuilder> added) {
        String field(String name) {
            return start.path(name).stringValue("") + added.getOrDefault(name, new StringBuilder());
        }
    }

    private final Model model;
    private final StreamedText heard;
    private final Map<Integer, Block> blocks = new TreeMap<>();
    /** Counts are running totals, so the last of each holds. */
    private final ObjectNode counts = Json.object();

    private String stopReason = "";
    private boolean ended;

    AnthropicReader(Model model, TextListener listener) {
        this.model = model;
        heard = new StreamedText(listener);
    }

    @Override
    public void event(JsonNode event) {
        int index = event.path("index").asInt(0);
        switch (event.path("type").stringValue("")) {
            case "message_start" -> readMessage(event.path("message"));
            case "content_block_start" -> open(index, event.path("content_block"));
            case "content_block_delta" ->
                extend(
                        blocks.computeIfAbsent(index, _ -> new Block(Anthropic.text(""), new HashMap<>())),
                        event.path("delta"));
            case "message_delta" -> {
                readMessage(event.path("delta"));
                readMessage(event);
            }
            case "message_stop" -> ended = true;
            default -> {}
        }
    }

    @Override
    public void whole(JsonNode answer) {
        if (!answer.path("content").isArray()) throw ProviderError.foreign(answer);
        readMessage(answer);
        ended = true;
    }

    private void readMessage(JsonNode message) {
        message.path("content").forEach(block -> open(blocks.size(), block));
        stopReason = message.path("stop_reason").stringValue(stopReason);
        message.path("usage").forEachEntry((name, count) -> {
            if (count.isNumber()) counts.set(name, count);
        });
    }

    private void open(int index, JsonNode block) {
        blocks.put(index, new Block(block, new HashMap<>()));
        heard.add(block.path("text").stringValue(""));
    }

    private void extend(Block block, JsonNode delta) {
        for (String field : List.of("text", "thinking", "signature", "partial_json")) {
            block.added()
                    .computeIfAbsent(field, _ -> new StringBuilder())
                    .append(delta.path(field).stringValue(""));
        }
        heard.add(delta.path("text").stringValue(""));
    }

    @Override
    public boolean isOver() {
        return ended;
    }

    @Override
    public Optional<Reply> reply() {
        if (!ended) return Optional.empty();
        if (stopReason.equals("pause_turn")) throw new ProviderError(ProviderError.Kind.SERVER, "it paused its turn");
        List<ToolCall> calls = new ArrayList<>();
        ArrayNode back = Json.array();
        for (Block block : blocks.values()) {
            switch (block.field("type")) {
                case "tool_use" -> {
                    String streamed = block.field("partial_json");
                    calls.add(ToolCall.of(
                            block.field("id"),
                            block.field("name"),
                            streamed.isBlank() ? block.start().path("input") : Json.of(streamed),
                            null));
                    back.add(Anthropic.block(calls.getLast()));
                }
                case "thinking" ->
                    back.addObject()
                            .put("type", "thinking")
                            .put("thinking", block.field("thinking"))
                            .put("signature", block.field("signature"));
                case "redacted_thinking" -> back.add(block.start());
                default -> {
                    if (!block.field("text").isBlank()) back.add(Anthropic.text(block.field("text")));
                }
            }
        }
        boolean thought = back.valueStream()
                .anyMatch(block -> block.path("type").stringValue("").endsWith("thinking"));
        Reply.Stop stop = switch (stopReason) {
            case "max_tokens", "model_context_window_exceeded" -> Reply.Stop.MAX_TOKENS;
            case "refusal" -> Reply.Stop.REFUSAL;
            default -> Reply.Stop.END;
        };
        long read = counts.path("cache_read_input_tokens").asLong(0);
        long written = counts.path("cache_creation_input_tokens").asLong(0);
        Usage usage = model.price()
                .usage(
                        counts.path("input_tokens").asLong(0) + read + written,
                        read,
                        written,
                        counts.path("output_tokens").asLong(0));
        return Optional.of(new Reply(heard.toString(), calls, stop, usage, thought ? back : null, null));
    }
}
