package dev.sluice.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.access.User;
import dev.sluice.api.openapi.Doc;
import dev.sluice.monitor.Metrics;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Health, metrics, and the 404 for unknown routes. */
@RestController
record ServerRoutes(Database database, Cluster cluster, Runner runner, Metrics metrics) {
    @Doc(value = "Metrics for Prometheus", answer = "text/plain")
    @GetMapping("/actuator/prometheus")
    void metrics(User caller, HttpServletResponse response) throws IOException {
        JsonBodies.send(
                200,
                "text/plain; version=0.0.4; charset=utf-8",
                metrics.scrape(caller).getBytes(UTF_8),
                response);
    }

    /** Uses no database connection, so that a busy server is not mistaken for a dead one. */
    @Doc(value = "200 while the server is ready", key = Doc.Key.NONE)
    @GetMapping("/actuator/health")
    Map<String, String> health() {
        if (!cluster.isJoined() || database.disk().isFull()) throw database.unavailable();
        if (runner.isStopping()) throw new Failure(Failure.UNAVAILABLE, "This server is stopping.");
        return Map.of("status", "UP");
    }

    /** Without this, Vaadin would answer an unknown route with an HTML page. */
    @Doc(value = "No route", listed = false)
    @RequestMapping({"/api/**", "/hooks/**", "/v1/**", "/agui/**", "/mcp/**"})
    @SuppressWarnings("DoNotCallSuggester") // Spring calls it, and turns the failure into the answer
    void unknown(HttpServletRequest request) {
        throw Failure.notFound("route", request.getMethod() + " " + request.getRequestURI());
    }
}
