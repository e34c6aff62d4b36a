package dev.sluice.run;

import static dev.sluice.testing.App.ADMIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.run.journal.JournalRows;
import dev.sluice.run.ownership.RunRecovery;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Crash;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.value.Json;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** After crashes, the runs that got no further are resumed one at a time. */
class SuspectsTest {
    private static JsonNode calling(FakeServer server) {
        return App.flow("{nodes: [{id: 'h', type: 'http', url: '%s', timeoutSeconds: 600}]}", server.url())
                .start();
    }

    @Test
    void aRunThatOnlyWaitsIsNeverASuspect() {
        JsonNode run =
                App.flow("{nodes: [{id: 'z', type: 'sleep', seconds: 59}]}").start();
        for (int crashes = 0; crashes < 7; crashes++) {
            boolean isFirst = crashes == 0;
            Awaitility.await()
                    .pollInterval(Duration.ofMillis(20))
                    .until(() -> App.bean(Runner.class).active().stream()
                                    .anyMatch(live -> live.id()
                                                    .toString()
                                                    .equals(run.path("id").stringValue())
                                            && live.progress().shown().isDone())
                            && (!isFirst || ADMIN.events(run, "node.started").size() == 1));
            Crash.now(run);
        }
        Awaitility.await().until(() -> ADMIN.events(run, "run.resumed").size() == 7);
        ADMIN.post("runs/" + run.path("id").stringValue() + "/cancel", null).ok();
        ADMIN.until("cancelled", run);
    }

    @Test
    void theEndOfAWaitIsStoredAtOnceSoThatCrashesAfterItCount() {
        JsonNode run = App.flow("""
                {nodes: [{id: 'z', type: 'sleep', seconds: 3}, {id: 'l', type: 'log', message: '{{ (() => { while (true); })() }}'}]}""").start();
        Awaitility.await().until(() -> ADMIN.events(run, "node.started").size() == 1);
        Crash.now(run);
        var journal = new JournalRows(
                App.bean(Database.class).sql(), UUID.fromString(run.path("id").stringValue()));
        Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .until(() -> ADMIN.events(run, "run.resumed").size() == 1);
        Awaitility.await().until(() -> !journal.smallEnd().getLast().isNote());
        ADMIN.until("failed", run);
    }

    @Test
    void onlyTheRunThatCrashesItsServerEachTimeFails() {
        var answers = new CountDownLatch(1);
        var slow = new FakeServer(
                FakeTurn.after(answers, (_, exchange) -> FakeServer.send(exchange, 200, "text/plain", "")));
        var deadly = new FakeServer(FakeTurn.hangs());
        JsonNode innocent = calling(slow);
        JsonNode guilty = calling(deadly);
        for (int calls = 1; calls <= 3; calls++) {
            int made = calls;
            Awaitility.await()
                    .atMost(Duration.ofSeconds(30))
                    .until(() ->
                            slow.received().size() == made && deadly.received().size() == made);
            Crash.now(innocent, guilty);
        }

        // Both are suspects now. Whichever is tried first has the server to itself for as long as its call lasts.
        Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .until(() -> slow.received().size() + deadly.received().size() == 7);
        App.bean(RunRecovery.class).sweep();
        assertThat(App.bean(Runner.class).active().stream().map(run -> run.id().toString()))
                .filteredOn(Documents.each(Json.of(List.of(innocent, guilty)), "id")::contains)
                .hasSize(1);
        answers.countDown();
        for (int calls = 4; calls <= 6; calls++) {
            int made = calls;
            Awaitility.await()
                    .atMost(Duration.ofSeconds(30))
                    .until(() -> deadly.received().size() == made);
            Crash.now(guilty);
        }
        assertThat(ADMIN.until("failed", guilty).at("/error/message").stringValue())
                .isEqualTo("The run was resumed 5 times and got no further.");
        assertThat(ADMIN.events(ADMIN.until("succeeded", innocent), "run.resumed"))
                .hasSize(3);
    }
}
