package dev.sluice.run.replay;

import dev.sluice.value.Json;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Where a replay first parts from its recording. Each side is null where it has nothing, and otherwise has only what differs.
 *
 * @param node null for the params and the result
 * @param what one of the gates of an {@link Exchange}, or {@code action}, {@code params}, {@code result} or {@code length}
 */
public record Divergence(
        @Nullable String node, @Nullable String path, String what, JsonNode expected, JsonNode actual) {
    private static final Set<String> NAMING = Set.of("name", "class", "op", "id");
    private static final int MAX_ITEMS = 20;

    static Divergence of(
            @Nullable String node, @Nullable String path, Object what, JsonNode expected, JsonNode actual) {
        UnaryOperator<JsonNode> shown =
                what.equals(ComparedEvents.PROMPT) ? ComparedEvents::wording : UnaryOperator.identity();
        return new Divergence(
                node,
                path,
                what.toString(),
                shown.apply(without(expected, actual)),
                shown.apply(without(actual, expected)));
    }

    private static JsonNode without(JsonNode value, JsonNode other) {
        if (value.isObject() && other.isObject()) {
            ObjectNode left = Json.object();
            value.forEachEntry((key, own) -> {
                if (!Json.same(own, other.path(key))) left.set(key, without(own, other.path(key)));
                else if (NAMING.contains(key)) left.set(key, own);
            });
            return left;
        }
        if (!value.isArray()) return value;
        Set<String> shared =
                other.isArray() ? other.valueStream().map(Json::text).collect(Collectors.toSet()) : Set.of();
        List<JsonNode> own = value.valueStream()
                .filter(item -> !shared.contains(Json.text(item)))
                .toList();
        // With the same items, it is their order or their number that differs.
        boolean isRearranged = own.isEmpty()
                && shared.equals(value.valueStream().map(Json::text).collect(Collectors.toSet()));
        return Json.array()
                .addAll((isRearranged ? value.valueStream() : own.stream())
                        .limit(MAX_ITEMS)
                        .toList());
    }

    /** In a few words, without the values. */
    public String summary() {
        String thing = switch (what) {
            case "model" -> "request to the model";
            case "tool" -> "tool result";
            case "changes" -> "save";
            case "http" -> "HTTP request";
            case "mcp" -> "MCP call";
            case "listing" -> "MCP server";
            case "program" -> "run of code";
            case "run" -> "start of a run";
            case "content" -> "file that is opened";
            case "file reading" -> "file that is read";
            case "file making" -> "file that is made";
            case "attachment" -> "file for the chat";
            case "proposal" -> "proposed rule";
            case "params" -> "set of params";
            case "length" -> "number of steps";
            default -> what;
        };
        String how = expected.isNull() ? "is new" : actual.isNull() ? "is missing" : "differs";
        return "The %s%s %s.".formatted(thing, node == null ? "" : " at the node " + node, how);
    }
}
