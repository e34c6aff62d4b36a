package dev.sluice.api.chat;

import dev.sluice.api.JsonBodies;
import dev.sluice.api.chat.McpRoutes.ServedFlow;
import dev.sluice.connect.McpJson;
import dev.sluice.trigger.McpTools;
import io.modelcontextprotocol.server.McpServer;
import io.modelcontextprotocol.server.transport.HttpServletStatelessServerTransport;
import io.modelcontextprotocol.spec.McpSchema;
import jakarta.servlet.Servlet;

/** MCP up to the revision 2025-11-25. */
final class StatefulMcpServer {
    private StatefulMcpServer() {}

    static Servlet servlet(ServedFlow flow) {
        var transport = HttpServletStatelessServerTransport.builder()
                .jsonMapper(McpJson.MAPPER)
                .messageEndpoint(flow.endpoint())
                .maxRequestSize(JsonBodies.MAX_MB << 20)
                .build();
        var server = McpServer.sync(transport)
                .serverInfo(flow.name(), String.valueOf(flow.version()))
                .capabilities(
                        McpSchema.ServerCapabilities.builder().tools(false).build())
                .jsonMapper(McpJson.MAPPER)
                .jsonSchemaValidator(ServedFlow.TRUSTING)
                .validateToolInputs(false)
                .strictToolNameValidation(false)
                .immediateExecution(true);
        for (McpTools.Offered tool : flow.tools()) {
            server.toolCall(
                    McpSchema.Tool.builder(tool.name(), McpJson.plain(tool.input()))
                            .title(tool.title())
                            .description(tool.description())
                            .outputSchema(McpJson.plain(tool.output()))
                            .build(),
                    (_, call) -> {
                        McpTools.Outcome outcome = tool.call().apply(ServedFlow.arguments(call.arguments()));
                        var result = McpSchema.CallToolResult.builder()
                                .addTextContent(outcome.text())
                                .isError(outcome.result() == null);
                        return (outcome.result() == null
                                        ? result
                                        : result.structuredContent(McpJson.plain(outcome.result())))
                                .build();
                    });
        }
        // Building the server is what connects it to the transport.
        server.build();
        return transport;
    }
}
