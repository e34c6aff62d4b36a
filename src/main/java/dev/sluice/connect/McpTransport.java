package dev.sluice.connect;

import dev.sluice.outbound.Network;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import io.modelcontextprotocol.json.TypeRef;
import io.modelcontextprotocol.modern.JsonRpc;
import io.modelcontextprotocol.modern.client.transport.McpHttpRequestHeaders;
import io.modelcontextprotocol.modern.client.transport.McpTransportRequest;
import io.modelcontextprotocol.spec.McpClientTransport;
import io.modelcontextprotocol.spec.McpSchema;
import io.modelcontextprotocol.spec.ProtocolVersions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** Posts MCP messages to a streamable HTTP endpoint through {@link Network}. The SDK's own transports would bypass its address checks. */
final class McpTransport {
    static final String ACCEPTED = "application/json, text/event-stream";
    private static final String SESSION = "Mcp-Session-Id";

    /** Sends one request with the right credentials. */
    interface Sender {
        <T> T send(
                String method,
                Map<String, String> headers,
                Optional<byte[]> body,
                Duration timeout,
                Network.Reading<T> reading)
                throws IOException, InterruptedException;
    }

    /** The server answered with an HTTP error, and so has not processed the message. */
    static final class Refused extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final int status;

        Refused(int status, JsonNode body) {
            super(
                    "answered %d. %s"
                            .formatted(
                                    status,
                                    Texts.shorten(body.at("/error/message").stringValue(said(body)), 300))
                            .strip(),
                    null,
                    false,
                    false);
            this.status = status;
        }

        private static String said(JsonNode body) {
            String text = body.isNull() ? "" : Json.spliced(body);
            return text.stripLeading().startsWith("<") ? "It sent a web page. Is that the MCP endpoint's url?" : text;
        }
    }

    private final Sender sender;

    /** The session id and protocol version, which every later request has to repeat. */
    private final Map<String, String> sessionHeaders = new ConcurrentHashMap<>();

    McpTransport(Sender sender) {
        this.sender = sender;
    }

    boolean hasSession() {
        return sessionHeaders.containsKey(SESSION);
    }

    /** Returns the response, if the message was a request. Messages that the server sends before it go to {@code serverMessages}. */
    private Optional<JsonNode> post(Object message, Map<String, String> own, Consumer<JsonNode> serverMessages)
            throws IOException, InterruptedException {
        Map<String, String> headers = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        headers.putAll(sessionHeaders);
        headers.putAll(own);
        headers.putAll(Map.of("Content-Type", "application/json", "Accept", ACCEPTED));
        byte[] body = McpJson.MAPPER.writeValueAsBytes(message);
        JsonNode sent = Json.parse(body);
        return sender.send(
                "POST",
                headers,
                Optional.of(body),
                sent.path("method").stringValue("").equals("tools/call")
                        ? McpSession.TOOL_TIMEOUT
                        : McpSession.REQUEST_TIMEOUT,
                answer -> {
                    if (answer.status() >= 300) throw new Refused(answer.status(), answer.value());
                    if (!answer.header("mcp-session-id").isEmpty())
                        sessionHeaders.put(SESSION, answer.header("mcp-session-id"));
                    if (!sent.has("method") || !sent.has("id")) return Optional.empty();
                    List<JsonNode> responses = new ArrayList<>();
                    Consumer<JsonNode> hear = heard -> {
                        if (heard.has("method")) serverMessages.accept(heard);
                        else if (heard.has("result") || heard.hasNonNull("error"))
                            responses.add(heard.asObject().set("id", sent.get("id")));
                    };
                    if (answer.isEventStream())
                        answer.readEvents(data -> {
                            hear.accept(answer.scrubber().scrub(Json.parse(data)));
                            return responses.isEmpty();
                        });
                    else hear.accept(answer.value());
                    if (responses.isEmpty()) throw new IOException("its answer has no MCP response in it");
                    if (sent.path("method").stringValue().equals("initialize"))
                        responses
                                .getFirst()
                                .at("/result/protocolVersion")
                                .stringValueOpt()
                                .ifPresent(version -> sessionHeaders.put("MCP-Protocol-Version", version));
                    return Optional.of(responses.getFirst());
                });
    }

    /** For the revisions up to 2025-11-25, which begin with a handshake. */
    McpClientTransport withHandshake() {
        return new McpClientTransport() {
            private Function<Mono<McpSchema.JSONRPCMessage>, Mono<McpSchema.JSONRPCMessage>> handler =
                    message -> message;

            @Override
            public Mono<Void> connect(Function<Mono<McpSchema.JSONRPCMessage>, Mono<McpSchema.JSONRPCMessage>> given) {
                handler = given;
                return Mono.empty();
            }

            // On the caller's thread, so that interrupting that closes the socket.
            @Override
            public Mono<Void> sendMessage(McpSchema.JSONRPCMessage message) {
                return Mono.fromCallable(() -> post(message, Map.of(), this::hearAside))
                        .flatMap(Mono::justOrEmpty)
                        .flatMap(this::read)
                        .doOnNext(response -> handler.apply(Mono.just(response))
                                .onErrorComplete()
                                .subscribe())
                        .then();
            }

            private Mono<McpSchema.JSONRPCMessage> read(JsonNode message) {
                return Mono.fromCallable(() -> McpSchema.deserializeJsonRpcMessage(McpJson.MAPPER, Json.text(message)));
            }

            private void hearAside(JsonNode message) {
                read(message).transform(handler).onErrorComplete().subscribe();
            }

            @Override
            public Mono<Void> closeGracefully() {
                return Mono.fromCallable(() -> hasSession()
                                && sender.send(
                                        "DELETE",
                                        Map.copyOf(sessionHeaders),
                                        Optional.empty(),
                                        McpSession.REQUEST_TIMEOUT,
                                        _ -> true))
                        .onErrorComplete()
                        .then();
            }

            @Override
            public <T> T unmarshalFrom(Object data, TypeRef<T> type) {
                return McpJson.MAPPER.convertValue(data, type);
            }

            @Override
            public List<String> protocolVersions() {
                return List.of(
                        ProtocolVersions.MCP_2024_11_05,
                        ProtocolVersions.MCP_2025_03_26,
                        ProtocolVersions.MCP_2025_06_18,
                        ProtocolVersions.MCP_2025_11_25);
            }
        };
    }

    /** For the revisions from 2026-07-28 on, which have no sessions. */
    io.modelcontextprotocol.modern.client.transport.McpClientTransport withoutHandshake() {
        return new io.modelcontextprotocol.modern.client.transport.McpClientTransport() {
            @Override
            public Flux<JsonRpc.JSONRPCMessage> exchange(McpTransportRequest request) {
                Map<String, String> headers = new HashMap<>();
                McpHttpRequestHeaders.forRequest(request).forEach(headers::put);
                return Mono.fromCallable(() -> JsonRpc.deserializeMessage(
                                McpJson.MAPPER,
                                Json.text(post(request.message(), headers, _ -> {})
                                        .orElseThrow())))
                        .flux();
            }

            @Override
            public boolean mirrorsToolParams() {
                return true;
            }
        };
    }
}
