package dev.sluice.run;

import static dev.sluice.server.jooq.Tables.FILES;
import static dev.sluice.server.jooq.Tables.IDEMPOTENCY_KEYS;
import static dev.sluice.server.jooq.Tables.JOURNAL;
import static dev.sluice.server.jooq.Tables.RUNS;
import static dev.sluice.server.jooq.Tables.TASKS;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.data.DataGate;
import dev.sluice.run.log.RunRetention;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.jooq.DSLContext;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class WaitingTest {
    private static boolean holdsAThread(JsonNode run) {
        return App.bean(Runner.class).active().stream()
                .anyMatch(active -> active.id().toString().equals(run.path("id").stringValue()));
    }

    @Test
    void aLongSleepHoldsNoThreadAndEachBranchWakesAtItsOwnTime() {
        TestFlow flow = App.flow("""
                {variables: [{name: 'log', type: 'string', default: ''}], nodes: [{id: 'both', type: 'parallel', branches: [
                  [{id: 'long', type: 'sleep', seconds: 7200}, {id: 'b', type: 'setVariable', variable: 'log', value: '{{ log }}b'}],
                  [{id: 'short', type: 'sleep', seconds: 3600}, {id: 'a', type: 'setVariable', variable: 'log', value: '{{ log }}a'}]]}]}""");
        JsonNode run = ADMIN.post(flow.runs(), "{}").is(202);
        assertThat(run.path("status").stringValue()).isEqualTo("waiting");
        assertThat(holdsAThread(run)).isFalse();
        JsonNode waiting = ADMIN.events(run, "run.waiting").getFirst();
        Instant until = Instant.parse(waiting.path("until").stringValue());
        assertThat(Duration.between(Instant.parse(waiting.path("at").stringValue()), until)
                        .toMinutes())
                .isEqualTo(59);
        assertThat(App.bean(Database.class)
                        .sql()
                        .fetchSingle(
                                TASKS,
                                TASKS.TASK_INSTANCE.startsWith(run.path("id").stringValue()))
                        .getExecutionTime()
                        .toInstant())
                .isCloseTo(until, org.assertj.core.api.Assertions.within(1, ChronoUnit.MILLIS));

        Clocks.skip(Duration.ofHours(1), run);
        Awaitility.await().until(() -> ADMIN.events(run, "run.waiting").size() == 2);
        Clocks.skip(Duration.ofHours(1), run);
        assertThat(ADMIN.until("succeeded", run).at("/result/log").stringValue())
                .isEqualTo("ab");
        assertThat(Documents.each(Json.of(ADMIN.events(run, "run\\..*")), "type"))
                .containsExactly(
                        "run.started", "run.waiting", "run.continued", "run.waiting", "run.continued", "run.finished");
    }

    @Test
    void whatWasStreamedBeforeAWaitIsNotStreamedAgain() {
        TestFlow flow = App.flow(
                json(
                        "{nodes: [{id: 'call', type: 'runAction', action: 'count'}, {id: 'nap', type: 'sleep', seconds: 100}]}"),
                json(
                        "{name: 'count', variables: [{name: 'n', type: 'integer', streamable: true}], nodes: [{id: 'set', type: 'setVariable', variable: 'n', value: 1}]}"));
        JsonNode run = flow.run();
        Clocks.skip(Duration.ofSeconds(100), run);
        assertThat(ADMIN.events(ADMIN.until("succeeded", run), "value.changed")).hasSize(1);
    }

    @Test
    void aFileThatIsNotSavedStaysOnlyWhileItsRunIsUnderWay() {
        String files = App.objectClass("{file: true}");
        String action =
                "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'make', type: 'createFile', dataSource: 's', name: 'a.txt', content: 'x'}, {id: 'nap', type: 'sleep', seconds: %d}]}";
        List<UUID> runs = Stream.of(0, 100)
                .map(seconds -> UUID.fromString(
                        App.flow(action, files, seconds).run().path("id").stringValue()))
                .toList();
        App.bean(DataGate.class).sweepFiles(Instant.now());
        assertThat(App.bean(Database.class)
                        .sql()
                        .fetch(FILES, FILES.RUN_ID.in(runs))
                        .getValues(FILES.RUN_ID))
                .containsExactly(runs.getLast());
    }

    @Test
    void anAgentsTimeoutWakesTheRunThatItsToolHasPutToSleep() {
        FakeModel model = FakeModel.that(calls("nap"));
        TestFlow flow = App.flow(
                model.action(
                        "{tools: [{type: 'action', action: 'nap'}], limits: {timeoutSeconds: 2, onLimit: 'complete'}}",
                        "{}"),
                json("{name: 'nap', nodes: [{id: 'nap', type: 'sleep', seconds: 3600}]}"));
        assertThat(ADMIN.until("succeeded", flow.run())
                        .at("/result/terminationReason")
                        .stringValue())
                .isEqualTo("timeout");
    }

    @Test
    void aCancelReachesAWaitingRunAndItsChildrenAndEndsItsStream() {
        TestFlow child = App.flow("{nodes: [{id: 'nap', type: 'sleep', seconds: 3600}]}");
        JsonNode run = App.flow(
                        "{nodes: [{id: 'go', type: 'runFlow', flow: '%s', action: 'main', async: true}, {id: 'nap', type: 'sleep', seconds: 3600}]}",
                        child.name())
                .run();
        child.untilRuns("waiting");
        String path = "runs/" + run.path("id").stringValue();
        Stream<JsonNode> events = ADMIN.stream("GET", path + "/events", null);
        ADMIN.post(path + "/cancel", null).ok();
        assertThat(events.toList().getLast().path("status").stringValue()).isEqualTo("cancelled");
        assertThat(Documents.each(
                        Json.of(ADMIN.events(child.untilRuns("cancelled").getFirst(), "node.finished")), "status"))
                .containsExactly("stopped");
    }

    @Test
    void oneKeyFromOneCallerIsOneRunHoweverItIsAskedFor() throws Exception {
        Client other = App.user("admin");
        TestFlow flow = App.flow("{nodes: [{id: 'nap', type: 'sleep', seconds: 0.3}]}");
        String[] key = {"Idempotency-Key", flow.name()};
        Set<JsonNode> answers = new HashSet<>();
        try (var pool = Executors.newVirtualThreadPerTaskExecutor()) {
            for (var answer : pool.<JsonNode>invokeAll(Collections.nCopies(
                    8, () -> ADMIN.send("POST", flow.runs(), "{}", key).is(200)))) answers.add(answer.get());
        }
        assertThat(answers).containsExactlyElementsOf(flow.untilRuns("succeeded"));
        assertThat(Documents.each(
                        Json.of(ADMIN.stream("POST", flow.runs(), "{}", key).toList()), "type"))
                .startsWith("run.started")
                .endsWith("run.finished");
        other.send("POST", flow.runs(), "{}", key).is(200);
        assertThat(flow.allRuns()).hasSize(2);
        ADMIN.send("POST", flow.runs(), "{}", "Idempotency-Key", "k".repeat(1_001))
                .is(422);
    }

    @Test
    void aRunIsDeletedWithItsLogAndKeyByWhenItEnded() {
        TestFlow quick = App.flow("{}");
        JsonNode old = ADMIN.send("POST", quick.runs(), "{}", "Idempotency-Key", quick.name())
                .ok();
        JsonNode asleep =
                App.flow("{nodes: [{id: 'nap', type: 'sleep', seconds: 3600}]}").run();
        JsonNode recent = quick.run();
        // An id from the year 2000 stands for a run that old, as the other tests' runs must stay.
        DSLContext sql = App.bean(Database.class).sql();
        Instant then = Instant.parse("2000-01-01T00:00:00Z");
        List<UUID> ids = Stream.of(old, asleep, recent)
                .map(run -> sql.transactionResult(transaction -> {
                    UUID id = Ids.at(then);
                    UUID was = UUID.fromString(run.path("id").stringValue());
                    transaction
                            .dsl()
                            .update(RUNS)
                            .set(RUNS.ID, id)
                            .where(RUNS.ID.eq(was))
                            .execute();
                    transaction
                            .dsl()
                            .update(JOURNAL)
                            .set(JOURNAL.RUN_ID, id)
                            .where(JOURNAL.RUN_ID.eq(was))
                            .execute();
                    transaction
                            .dsl()
                            .update(IDEMPOTENCY_KEYS)
                            .set(IDEMPOTENCY_KEYS.RUN_ID, id)
                            .where(IDEMPOTENCY_KEYS.RUN_ID.eq(was))
                            .execute();
                    return id;
                }))
                .toList();
        sql.update(RUNS)
                .set(RUNS.ENDED_AT, then.atOffset(ZoneOffset.UTC))
                .where(RUNS.ID.eq(ids.getFirst()))
                .execute();
        App.bean(RunRetention.class).deleteRuns(then.plusSeconds(1));
        assertThat(ids.stream().map(id -> ADMIN.get("runs/" + id).status())).containsExactly(404, 200, 200);
        assertThat(sql.fetchExists(JOURNAL, JOURNAL.RUN_ID.eq(ids.getFirst()))).isFalse();
        assertThat(ADMIN.send("POST", quick.runs(), "{}", "Idempotency-Key", quick.name())
                        .ok()
                        .path("id"))
                .isNotEqualTo(old.path("id"));
        sql.deleteFrom(RUNS).where(RUNS.ID.in(ids)).execute();
    }
}
