package dev.sluice.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.sluice.value.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import tools.jackson.databind.JsonNode;

/** A server on loopback for flows and models to call. Each test gives it a route of its own. */
public final class FakeServer {
    private static final HttpServer SERVER = start();
    public static final String HOST = "127.0.0.1:" + SERVER.getAddress().getPort();

    /** @param target the path and query under the route, as they were sent */
    public record Received(String method, String target, com.sun.net.httpserver.Headers headers, byte[] bytes) {
        public String body() {
            return new String(bytes, UTF_8);
        }

        public JsonNode json() {
            return Json.MAPPER.readTree(bytes);
        }
    }

    @FunctionalInterface
    public interface Handler {
        void answer(Received request, HttpExchange exchange) throws IOException, InterruptedException;
    }

    private final String route = "/" + Documents.unique("route") + "_";
    private final List<Received> received = new CopyOnWriteArrayList<>();

    public FakeServer(Handler answering) {
        SERVER.createContext(route, exchange -> {
            try (exchange) {
                var request = new Received(
                        exchange.getRequestMethod(),
                        exchange.getRequestURI().toString().substring(route.length()),
                        exchange.getRequestHeaders(),
                        exchange.getRequestBody().readAllBytes());
                received.add(request);
                answering.answer(request, exchange);
            } catch (InterruptedException e) {
                throw new IOException(e);
            }
        });
    }

    private static HttpServer start() {
        try {
            System.setProperty("sun.net.httpserver.nodelay", "true");
            HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0);
            server.setExecutor(Executors.newVirtualThreadPerTaskExecutor());
            server.start();
            return server;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static void send(HttpExchange exchange, int status, String type, String body) throws IOException {
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, 0);
        exchange.getResponseBody().write(body.getBytes(UTF_8));
    }

    public String url() {
        return "http://" + HOST + route;
    }

    public List<Received> received() {
        return received;
    }
}
