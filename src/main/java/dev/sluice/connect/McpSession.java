package dev.sluice.connect;

import static java.util.stream.Collectors.joining;

import dev.sluice.outbound.SecretScrubber;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpError;
import io.modelcontextprotocol.spec.McpSchema;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.springframework.core.NestedExceptionUtils;
import tools.jackson.databind.JsonNode;

/** A session with one MCP server, in whichever protocol revision it speaks. Results are the protocol's own JSON. */
record McpSession(
        Supplier<List<?>> listing,
        BiFunction<String, Map<String, Object>, Object> calling,
        Runnable closing,
        SecretScrubber scrubber) {
    /** The longest that an agent may run. The agent's own time-out usually comes first. */
    static final Duration TOOL_TIMEOUT = Duration.ofHours(1);

    private static final int MAX_TOOLS = 2_000;
    private static final int MAX_LISTING_MB = 8;

    /** The time-out of every request other than a tool call. */
    static final Duration REQUEST_TIMEOUT = Duration.ofMinutes(1);

    /** Tries the initialize handshake first. A server of a newer revision refuses it, and is then used without one. */
    static McpSession open(McpTransport transport) {
        try {
            return withHandshake(transport.withHandshake(), new SecretScrubber());
        } catch (RuntimeException e) {
            Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
            if (!(cause instanceof McpError)
                    && !(cause instanceof McpTransport.Refused refused
                            && Set.of(400, 404).contains(refused.status))) throw e;
        }
        var client = io.modelcontextprotocol.modern.client.McpClient.sync(transport.withoutHandshake())
                .jsonMapper(McpJson.MAPPER)
                .clientInfo(io.modelcontextprotocol.modern.McpSchema.Implementation.builder("Sluice", "1")
                        .build())
                .build();
        return new McpSession(
                () -> client.listTools().list().tools(),
                (tool, input) -> client.tool(tool)
                        .arguments(input)
                        .roundTimeout(TOOL_TIMEOUT)
                        .call(),
                () -> {},
                new SecretScrubber());
    }

    /** @param scrubber for a transport that doesn't go through {@code Network}, which scrubs responses itself */
    static McpSession withHandshake(McpClientTransport transport, SecretScrubber scrubber) {
        McpSyncClient client = McpClient.sync(transport)
                .clientInfo(McpSchema.Implementation.builder("Sluice", "1").build())
                .requestTimeout(TOOL_TIMEOUT)
                .initializationTimeout(REQUEST_TIMEOUT)
                .build();
        try {
            client.initialize();
        } catch (RuntimeException e) {
            client.close();
            throw e;
        }
        return new McpSession(
                () -> list(client),
                (tool, input) -> client.callTool(
                        McpSchema.CallToolRequest.builder(tool).arguments(input).build()),
                client::close,
                scrubber);
    }

    /** Page by page, as the SDK would follow a cursor without end. */
    private static List<?> list(McpSyncClient client) {
        List<McpSchema.Tool> tools = new ArrayList<>();
        String cursor = McpSchema.FIRST_PAGE;
        for (int pages = 1; client.getServerCapabilities().tools() != null; pages++) {
            McpSchema.ListToolsResult page = client.listTools(cursor);
            tools.addAll(page.tools());
            cursor = page.nextCursor();
            if (cursor == null || cursor.isEmpty() || Math.max(pages, tools.size()) > MAX_TOOLS) break;
        }
        return tools;
    }

    List<McpFunction> tools() {
        List<?> tools = listing.get();
        if (tools.size() > MAX_TOOLS)
            throw Failure.limit("An MCP server can have at most %s.".formatted(Texts.count(MAX_TOOLS, "tool")));
        List<McpFunction> functions = new ArrayList<>();
        long size = 0;
        for (Object tool : tools) {
            functions.add(McpFunction.of(scrubber.scrub(McpJson.tree(tool))));
            size += Json.bytes(functions.getLast()).length;
            if (size > MAX_LISTING_MB << 20)
                throw Failure.limit(
                        "An MCP server's tools can take at most %d MB to describe.".formatted(MAX_LISTING_MB));
        }
        return functions;
    }

    /** Returns the tool's structured content or, without any, its text. Throws if the tool reports an error. */
    JsonNode call(String tool, JsonNode input) {
        JsonNode result;
        try {
            result = scrubber.scrub(McpJson.tree(calling.apply(tool, McpJson.plain(input))));
        } catch (McpError refused) {
            throw new Failure(
                    Failure.HTTP, scrubber.scrub(Texts.shorten(String.valueOf(refused.getMessage()), 20_000)));
        }
        String text = result.path("content").valueStream().map(McpSession::text).collect(joining("\n"));
        if (result.path("isError").booleanValue(false))
            throw new Failure(
                    Failure.HTTP,
                    text.isBlank() ? "The tool reported an error, and no reason." : Texts.shorten(text, 20_000));
        return result.hasNonNull("structuredContent") ? result.get("structuredContent") : Json.of(text);
    }

    private static String text(JsonNode part) {
        return switch (part.path("type").stringValue("")) {
            case "text" -> part.path("text").stringValue("");
            case "resource_link" ->
                "[%s](%s)"
                        .formatted(
                                part.path("name").stringValue(""),
                                part.path("uri").stringValue(""));
            default ->
                part.at("/resource/text")
                        .stringValue("[Content of the type %s was left out.]"
                                .formatted(part.findPath("mimeType").stringValue("unknown")));
        };
    }
}
