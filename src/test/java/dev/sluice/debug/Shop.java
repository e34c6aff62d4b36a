package dev.sluice.debug;

import static dev.sluice.testing.Documents.json;

import dev.sluice.testing.FakeServer;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** A server that answers each request with its own path, except for the paths that are down. */
final class Shop {
    final Set<String> down = ConcurrentHashMap.newKeySet();
    final FakeServer server = new FakeServer((request, exchange) -> FakeServer.send(
            exchange,
            down.contains(request.target()) ? 422 : 200,
            "application/json",
            json("{at: '%s'}", request.target()).toString()));

    Shop(String... paths) {
        down.addAll(List.of(paths));
    }

    /** A node that posts to that path. */
    String post(String id, String path) {
        return "{id: '%s', type: 'http', method: 'POST', url: '%s%s'}".formatted(id, server.url(), path);
    }

    List<String> asked() {
        return server.received().stream().map(FakeServer.Received::target).toList();
    }
}
