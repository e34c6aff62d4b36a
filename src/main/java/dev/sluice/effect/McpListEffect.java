package dev.sluice.effect;

import dev.sluice.catalog.McpToolLists;
import dev.sluice.connect.McpClient;
import dev.sluice.connect.McpTarget;
import dev.sluice.flow.effect.Effect;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Lists an MCP server's tools.
 *
 * @param only null for those that the flow has been allowed since they were first listed
 */
public record McpListEffect(McpTarget target, @Nullable List<String> only)
        implements BuiltInEffect<McpClient.Listing>, Effect.ReadOnly<McpClient.Listing> {
    @Override
    public String name() {
        return "listing";
    }

    @Override
    public JsonNode describe() {
        return EffectDescriptions.server(target).set("only", Json.of(only));
    }

    @Override
    public McpClient.Listing perform(ServerContext server) throws InterruptedException {
        McpClient.Listing all = server.service(McpClient.class).list(server.runId(), server.caller(), target);
        if (all.connect() != null) return all;
        Set<String> allowed = Set.copyOf(
                only != null
                        ? only
                        : server.service(McpToolLists.class)
                                .allowed(server.flow().version().flowId(), target, Named.names(all.tools())));
        return new McpClient.Listing(
                all.tools().stream()
                        .filter(tool -> allowed.contains(tool.name()))
                        .toList(),
                null);
    }
}
