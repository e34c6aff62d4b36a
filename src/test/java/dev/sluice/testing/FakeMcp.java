package dev.sluice.testing;

import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import dev.sluice.value.Json;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A shop's MCP server, with sessions. It streams a call's result, after a ping of its own. */
public final class FakeMcp implements FakeServer.Handler {
    private static final JsonNode TOOLS = json("""
            [{name: 'find_order', description: 'Finds an order.', inputSchema: {type: 'object', required: ['number'], properties: {number: {type: 'integer'}}}},
             {name: 'refund', description: 'Pays money back.', inputSchema: {type: 'object', $defs: {item: {type: 'object', properties: {parts: {type: 'array', items: {$ref: '#/$defs/item'}}}}},
               properties: {amount: {type: 'number'}, item: {$ref: '#/$defs/item'}, tags: {type: 'array'}}}},
             {name: 'who-am-i', description: 'Quotes the credentials.', inputSchema: {type: 'object'}}]""");

    /** Tools that it has besides its own. */
    public final List<String> added = new CopyOnWriteArrayList<>();

    public final Set<String> sessions = ConcurrentHashMap.newKeySet();
    public final List<JsonNode> calls = new CopyOnWriteArrayList<>();

    /** Connects it as an admin would, and gives its name. */
    public static String connect(String url, String settings) {
        String name = unique("shop");
        App.ADMIN
                .post("mcp-servers", json(settings).asObject().put("name", name).put("url", url))
                .ok();
        return name;
    }

    @Override
    public void answer(FakeServer.Received request, HttpExchange exchange) throws IOException {
        String session = requireNonNullElse(request.headers().getFirst("Mcp-Session-Id"), "");
        JsonNode asked = request.method().equals("POST") ? request.json() : Json.object();
        String method = asked.path("method").stringValue("");
        ObjectNode response =
                Json.object().put("jsonrpc", "2.0").set("id", asked.path("id").missingAs(Json.NULL));
        if (method.equals("initialize")) {
            session = unique("session");
            exchange.getResponseHeaders().set("Mcp-Session-Id", session);
            sessions.add(session);
            response.set(
                    "result",
                    json(
                            "{protocolVersion: '2025-06-18', capabilities: {tools: {}}, serverInfo: {name: 'shop', version: '1'}}"));
        } else if (!sessions.contains(session)
                || !"2025-06-18".equals(request.headers().getFirst("MCP-Protocol-Version"))) {
            exchange.sendResponseHeaders(404, -1);
            return;
        } else if (method.equals("tools/list")) {
            boolean isFirst = !asked.path("params").has("cursor");
            ObjectNode page = response.putObject("result")
                    .set(
                            "tools",
                            Json.of(TOOLS.valueStream()
                                    .skip(isFirst ? 0 : 1)
                                    .limit(isFirst ? 1 : 9)
                                    .toList()));
            if (isFirst) page.put("nextCursor", "more");
            else
                added.forEach(tool -> page.withArrayProperty("tools")
                        .add(json("{name: '%s', description: 'A later tool.', inputSchema: {type: 'object'}}", tool)));
        } else if (method.equals("tools/call")) {
            calls.add(asked.get("params"));
            response.set("result", result(asked.get("params"), request));
            FakeServer.send(
                    exchange,
                    200,
                    "text/event-stream",
                    "id: 1\ndata:\n\ndata: %s\n\nevent: message\ndata: %s\n\n"
                            .formatted(json("{jsonrpc: '2.0', id: 'p', method: 'ping'}"), response));
            return;
        } else {
            if (request.method().equals("DELETE")) sessions.remove(session);
            exchange.sendResponseHeaders(202, -1);
            return;
        }
        FakeServer.send(exchange, 200, "application/json", response.toString());
    }

    private static JsonNode result(JsonNode call, FakeServer.Received request) {
        int number = call.at("/arguments/number").intValue(0);
        return switch (call.path("name").stringValue()) {
            case "find_order" ->
                json(
                        "{isError: %s, content: [{type: 'text', text: 'Order %d is %s.'}]}",
                        number != 7, number, number == 7 ? "shipped" : "unknown");
            case "refund" -> json("{content: [], structuredContent: {paid: %s}}", call.at("/arguments/amount"));
            default ->
                json(
                        "{content: [{type: 'text', text: '%s'}, {type: 'image', mimeType: 'image/png', data: 'AA=='}]}",
                        request.headers().getFirst("Authorization"));
        };
    }
}
