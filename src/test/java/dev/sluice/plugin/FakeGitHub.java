package dev.sluice.plugin;

import com.sun.net.httpserver.HttpExchange;
import dev.sluice.testing.FakeServer;
import dev.sluice.value.Json;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import tools.jackson.databind.JsonNode;

/** The three routes that the example plug-in calls, for the one repository acme/shop. */
final class FakeGitHub implements AutoCloseable {
    static final String TOKEN = "token-for-the-fake";

    /** A request to open an issue with this title is never answered. */
    static final String HANGS = "Hangs";

    private static final String ISSUES = "/repos/acme/shop/issues";

    final FakeServer server = new FakeServer(this::answer);

    private final List<JsonNode> issues = new CopyOnWriteArrayList<>();
    private final CountDownLatch closed = new CountDownLatch(1);

    synchronized JsonNode open(String title) {
        issues.add(Json.object()
                .put("number", issues.size() + 1)
                .put("title", title)
                .put("state", "open")
                .putNull("body"));
        return issues.getLast();
    }

    /** The titles that it has been asked to open. */
    List<String> posted() {
        return server.received().stream()
                .filter(request -> request.method().equals("POST"))
                .map(request -> request.json().path("title").stringValue())
                .toList();
    }

    private void answer(FakeServer.Received request, HttpExchange exchange) throws IOException, InterruptedException {
        String rest = request.target().substring(ISSUES.length());
        if (!("Bearer " + TOKEN).equals(request.headers().getFirst("Authorization"))) {
            send(exchange, 401, Json.object());
        } else if (request.method().equals("POST")) {
            String title = request.json().path("title").stringValue();
            if (title.equals(HANGS)) closed.await();
            else send(exchange, 201, open(title));
        } else if (rest.startsWith("?")) {
            send(exchange, 200, Json.of(issues.reversed()));
        } else {
            int number = Integer.parseInt(rest.substring(1));
            if (number > issues.size()) send(exchange, 404, Json.object());
            else send(exchange, 200, issues.get(number - 1));
        }
    }

    private static void send(HttpExchange exchange, int status, JsonNode body) throws IOException {
        FakeServer.send(exchange, status, "application/json", Json.text(body));
    }

    @Override
    public void close() {
        closed.countDown();
    }
}
