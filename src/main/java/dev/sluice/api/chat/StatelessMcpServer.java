package dev.sluice.api.chat;

import dev.sluice.api.JsonBodies;
import dev.sluice.api.chat.McpRoutes.ServedFlow;
import dev.sluice.connect.McpJson;
import dev.sluice.trigger.McpTools;
import io.modelcontextprotocol.modern.McpSchema;
import io.modelcontextprotocol.modern.server.McpRequestContext;
import io.modelcontextprotocol.modern.server.McpServer;
import io.modelcontextprotocol.modern.server.McpSyncResponse;
import io.modelcontextprotocol.modern.server.feature.McpSyncTool;
import io.modelcontextprotocol.modern.server.feature.McpSyncToolRepository;
import io.modelcontextprotocol.modern.server.feature.ToolsFeature;
import io.modelcontextprotocol.modern.server.feature.ToolsPage;
import io.modelcontextprotocol.modern.server.transport.HttpServletMcpTransport;
import jakarta.servlet.Servlet;
import org.jspecify.annotations.Nullable;

/** MCP from the revision 2026-07-28 on. */
record StatelessMcpServer(ServedFlow flow) implements McpSyncToolRepository {
    static Servlet servlet(ServedFlow flow) {
        // The tool list depends on the caller and changes with each publish, so clients are told not to cache it.
        McpServer server = McpServer.builder()
                .serverInfo(McpSchema.Implementation.builder(flow.name(), String.valueOf(flow.version()))
                        .build())
                .jsonMapper(McpJson.MAPPER)
                .feature(ToolsFeature.ofSync(
                        new StatelessMcpServer(flow),
                        McpJson.MAPPER,
                        ServedFlow.TRUSTING,
                        0,
                        McpSchema.CacheScope.PRIVATE))
                .build();
        return HttpServletMcpTransport.builder(server)
                .jsonMapper(McpJson.MAPPER)
                .endpoint(flow.endpoint())
                .maxRequestSize(JsonBodies.MAX_MB << 20)
                .build();
    }

    @Override
    public ToolsPage list(McpRequestContext request, @Nullable String cursor) {
        return ToolsPage.of(
                flow.tools().stream().map(StatelessMcpServer::definition).toList());
    }

    @Override
    public @Nullable McpSyncTool find(McpRequestContext request, String name) {
        return flow.tools().stream()
                .filter(tool -> tool.name().equals(name))
                .findFirst()
                .map(tool -> McpSyncTool.of(definition(tool), (_, call) -> {
                    McpTools.Outcome outcome = tool.call().apply(ServedFlow.arguments(call.arguments()));
                    var result = McpSchema.CallToolResult.builder()
                            .addContent(McpSchema.TextContent.builder(outcome.text())
                                    .build())
                            .isError(outcome.result() == null);
                    return McpSyncResponse.<McpSchema.CallToolOutcome>result((outcome.result() == null
                                    ? result
                                    : result.structuredContent(McpJson.plain(outcome.result())))
                            .build());
                }))
                .orElse(null);
    }

    private static McpSchema.Tool definition(McpTools.Offered tool) {
        return McpSchema.Tool.builder(tool.name(), McpJson.plain(tool.input()))
                .title(tool.title())
                .description(tool.description())
                .outputSchema(McpJson.plain(tool.output()))
                .build();
    }
}
