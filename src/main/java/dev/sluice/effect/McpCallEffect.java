package dev.sluice.effect;

import dev.sluice.connect.McpClient;
import dev.sluice.connect.McpTarget;
import dev.sluice.outbound.HttpValue;
import dev.sluice.outbound.SecretMarkers;
import dev.sluice.value.Json;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * A call of an MCP server's tool. A server's own word that a tool only reads is not trusted.
 *
 * @param secrets by their places in the input
 */
public record McpCallEffect(
        McpTarget target, String tool, JsonNode input, Map<String, HttpValue.Secret> secrets, boolean isRepeatable)
        implements BuiltInEffect<JsonNode> {
    @Override
    public String name() {
        return "mcp";
    }

    @Override
    public JsonNode describe() {
        String body = Json.text(SecretMarkers.withPlaceholders(input, secrets));
        return EffectDescriptions.server(target).put("tool", tool).put("body", EffectDescriptions.text(body));
    }

    @Override
    public JsonNode standIn() {
        return Json.of("This is a rehearsal, so the call was noted and not sent. Go on as if it had worked.");
    }

    @Override
    public JsonNode perform(ServerContext server) throws InterruptedException {
        return server.service(McpClient.class).call(server.runId(), server.caller(), target, tool, input, secrets);
    }
}
