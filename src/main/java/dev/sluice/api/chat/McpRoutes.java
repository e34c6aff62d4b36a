package dev.sluice.api.chat;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.catalog.Catalog;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.trigger.McpTools;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import io.modelcontextprotocol.json.schema.JsonSchemaValidator;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestMethod;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;

/**
 * Serves a flow as an MCP server over streamable HTTP. The SDK has one server for protocol revisions with {@code initialize} and one for those
 * without. Neither keeps a session here, so any Sluice server can answer any request, with the tools that are published then.
 */
@RestController
record McpRoutes(McpTools tools, Catalog catalog) {
    private static final String FIRST_WITHOUT_INITIALIZE = "2026-07-28";

    @Doc(
            value = "The flow's actions that have an mcp trigger, as tools of an MCP server",
            takes = JsonNode.class,
            gives = JsonNode.class)
    @PostMapping("/mcp/{flow}")
    void serve(User caller, @PathVariable String flow, HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        var server = new ServedFlow(
                flow,
                Optional.ofNullable(catalog.snapshot().flows().get(flow))
                        .map(CatalogSnapshot.FlowVersion::number)
                        .orElse(0),
                request.getRequestURI(),
                tools.of(flow, caller));
        serve(server, request, response);
    }

    @Doc(
            value = "Every action that you may run, as tools of an MCP server, for another installation",
            takes = JsonNode.class,
            gives = JsonNode.class)
    @PostMapping("/mcp")
    void serveAll(User caller, HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        serve(new ServedFlow("sluice", 1, request.getRequestURI(), tools.ofAllFlows(caller)), request, response);
    }

    private static void serve(ServedFlow server, HttpServletRequest request, HttpServletResponse response)
            throws IOException, ServletException {
        boolean isModern = requireNonNullElse(request.getHeader("MCP-Protocol-Version"), "")
                        .compareTo(FIRST_WITHOUT_INITIALIZE)
                >= 0;
        (isModern ? StatelessMcpServer.servlet(server) : StatefulMcpServer.servlet(server)).service(request, response);
    }

    /** A client uses GET to ask for a stream of server messages. By the protocol, 405 means that there is none. */
    @Doc(value = "There is no stream to open and no session to end: 405", listed = false)
    @RequestMapping(
            path = {"/mcp", "/mcp/{flow}"},
            method = {RequestMethod.GET, RequestMethod.DELETE})
    @SuppressWarnings("DoNotCallSuggester") // Spring calls it, and turns the failure into the answer
    void other() {
        throw new Failure(
                new Failure.Info(Failure.WRONG_METHOD, "This endpoint takes POST.", null, Json.of("POST"), null));
    }

    /** The flow that one request's MCP server serves, with the tools that the caller may use. */
    record ServedFlow(String name, int version, String endpoint, List<McpTools.Offered> tools) {

        /** Skips the SDK's validation: an action checks its own params, with messages that a model can act on, and its result is typed already. */
        static final JsonSchemaValidator TRUSTING = (_, _) -> JsonSchemaValidator.ValidationResponse.asValid("");

        static JsonNode arguments(@Nullable Map<String, Object> given) {
            return Json.parse(Json.bytes(requireNonNullElse(given, Map.of())));
        }
    }
}
