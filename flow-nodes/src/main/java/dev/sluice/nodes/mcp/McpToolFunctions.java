package dev.sluice.nodes.mcp;

import dev.sluice.connect.McpFunction;
import dev.sluice.connect.McpTarget;
import dev.sluice.effect.McpCallEffect;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.setting.HttpFields;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A server's tools as functions for a model. */
final class McpToolFunctions {
    private McpToolFunctions() {}

    static String nameOf(String server, String tool) {
        return server + "_" + tool;
    }

    static ToolFunction of(McpTarget server, McpFunction tool, Exposure exposure) {
        Set<String> required =
                tool.input().path("required").valueStream().map(Json::spliced).collect(Collectors.toSet());
        List<ToolArgument> arguments = tool.input()
                .path("properties")
                .propertyStream()
                .map(one -> new ToolArgument(
                        one.getKey(),
                        one.getValue(),
                        required.contains(one.getKey()),
                        value -> typed(one.getKey(), value, one.getValue())))
                .toList();
        return new ToolFunction(
                        nameOf(server.name(), tool.name()),
                        tool.description(),
                        arguments,
                        false,
                        (frame, given) -> {
                            ObjectNode input = Json.object();
                            given.forEachEntry((name, value) -> input.set(
                                    name,
                                    typed(
                                            name,
                                            value,
                                            tool.input().path("properties").path(name))));
                            return frame.call(
                                    "mcp",
                                    JsonNode.class,
                                    new McpCallEffect(server, tool.name(), input, Map.of(), false));
                        },
                        tool.title())
                .exposing(exposure);
    }

    /** A model may send a number or a boolean as text, and a rule must see what the server will. */
    private static JsonNode typed(String name, JsonNode value, JsonNode schema) {
        List<String> types = HttpFields.texts(schema.path("type"))
                .filter(type -> !type.equals("null"))
                .toList();
        if (!value.isString() || types.size() != 1 || !types.getFirst().matches("number|integer|boolean")) return value;
        try {
            return ValueType.of(types.contains("boolean") ? Type.BOOLEAN : Type.DECIMAL)
                    .accept(value, ValueType.Spelling.TEXT_TOO);
        } catch (Failure _) {
            throw Failure.validation("%s must be a %s, not %s."
                    .formatted(name, types.contains("boolean") ? "boolean" : "number", Json.quoted(value)));
        }
    }
}
