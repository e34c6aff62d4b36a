package dev.sluice.server;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;

class OutageTest {
    @Test
    void theServerStartsItsDatabaseAgainAndARunInFlightGoesOn() throws IOException {
        String tickets = App.objectClass("{properties: [{name: 'title', type: 'string'}]}");
        var gate = new CountDownLatch(1);
        FakeTurn slow = FakeTurn.after(gate, calls("create_s", "{title: 'Kept'}", "persist_s", "{}"));
        FakeModel model = FakeModel.that(slow, says("Filed."));
        TestFlow flow = model.flow(
                "{tools: [{type: 'dataSource', dataSource: 's', operations: ['create', 'persist']}]}",
                "{dataSources: [{name: 's', class: '%s'}]}".formatted(tickets));
        var answer = CompletableFuture.supplyAsync(flow::run);
        Awaitility.await().until(() -> model.requests().size() == 1);

        Path pidFile = App.DATA.resolve("postgres/postmaster.pid");
        ProcessHandle.of(Long.parseLong(Files.readAllLines(pidFile).getFirst()))
                .orElseThrow()
                .destroyForcibly();
        Client.Answer meanwhile = Awaitility.await()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(10))
                .until(() -> ADMIN.get("/actuator/health"), health -> health.status() != 200);
        assertThat(meanwhile.refused(503)).contains("database");
        assertThat(meanwhile.header("Retry-After")).isNotEmpty();
        gate.countDown();

        assertThat(answer.join().at("/result/lastMessage").stringValue()).isEqualTo("Filed.");
        Awaitility.await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> ADMIN.get("/actuator/health").status() == 200);
        assertThat(Documents.each(ADMIN.objects(tickets), "title")).containsExactly("Kept");
    }
}
