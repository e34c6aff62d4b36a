package dev.sluice.bench;

import static dev.sluice.bench.Figures.millis;
import static dev.sluice.bench.Figures.report;
import static dev.sluice.testing.App.ADMIN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.TestFlow;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How long a cancel takes while the run logs as fast as it can, and the readers of its stream have stopped reading. */
class CancelBenchmark {
    private static final int ROUNDS = 7;

    /** More than the sockets' buffers take. */
    private static final int EVENTS_BEFORE = 5_000;

    private final TestFlow flow = App.flow(
            "{nodes: [{id: 'e', type: 'forEach', items: '{{ [...Array(200000).keys()] }}', nodes: [{id: 'l', type: 'log', message: '%s'}]}]}",
            "x".repeat(4_000));

    private static Socket stalledReader(String run) throws IOException {
        URI server = URI.create(ADMIN.address());
        var socket = new Socket(server.getHost(), server.getPort());
        socket.getOutputStream()
                .write(
                        "GET /api/v1/%s/events HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nAccept: text/event-stream\r\n\r\n"
                                .formatted(run, server.getAuthority(), ADMIN.key())
                                .getBytes(UTF_8));
        assertThat(new String(socket.getInputStream().readNBytes(12), UTF_8)).isEqualTo("HTTP/1.1 200");
        return socket;
    }

    private double cancel(int readers) throws IOException {
        String run = "runs/" + flow.start().path("id").stringValue();
        List<Socket> stalled = new ArrayList<>();
        for (int i = 0; i < readers; i++) stalled.add(stalledReader(run));
        Awaitility.await()
                .until(() -> !ADMIN.get(run + "/events?limit=1&after=" + EVENTS_BEFORE)
                        .ok()
                        .path("items")
                        .isEmpty());
        double took = millis(() -> {
            ADMIN.post(run + "/cancel", null).ok();
            Awaitility.await()
                    .pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(5))
                    .until(() ->
                            ADMIN.get(run).ok().path("status").stringValue().equals("cancelled"));
        });
        for (Socket socket : stalled) socket.close();
        return took;
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 10})
    void withStalledReaders(int readers) throws IOException {
        double[] times = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) times[round] = cancel(readers);
        Arrays.sort(times);
        report("A cancel with %d stalled readers, median".formatted(readers), times[ROUNDS / 2], "ms");
        report("A cancel with %d stalled readers, slowest".formatted(readers), times[ROUNDS - 1], "ms");
    }
}
