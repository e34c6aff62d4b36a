package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;
import static dev.sluice.server.jooq.Tables.TASKS;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.run.ownership.RunRecovery;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.Mailbox;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class AutomationTest {
    private static final String YEARLY = "{type: 'schedule', cron: '0 0 1 1 *'}";

    private final String robot = App.account();

    private static FakeServer answering(int... statuses) {
        var asked = new AtomicInteger();
        return new FakeServer((_, exchange) -> FakeServer.send(
                exchange, statuses[Math.min(asked.getAndIncrement(), statuses.length - 1)], "application/json", "{}"));
    }

    private static List<String> states(TestFlow flow) {
        return Documents.each(ADMIN.items("automations?flow=" + flow.name()), "state");
    }

    @Test
    void itsStateOutlastsNewVersionsAndArchivedIsFinal() {
        TestFlow flow = App.triggered(robot, YEARLY, "{}");
        JsonNode id = flow.make("paused").ok().path("id");
        assertThat(flow.automation().path("nextAt").isNull()).isTrue();
        flow.edit(
                "triggers",
                json(
                        "[{type: 'http', path: '%s', auth: {type: 'key'}}, {type: 'schedule', cron: '0 0 2 1 *', runAs: '%s'}]",
                        flow.name(), robot));
        assertThat(states(flow)).containsExactly("paused", "draft");
        ADMIN.post("flows/" + flow.name() + "/publish", "{}").ok();
        assertThat(states(flow)).containsExactly("idle", "paused");
        assertThat(ADMIN.send("PATCH", "automations/" + id.stringValue(), "{state: 'idle'}")
                        .ok()
                        .path("nextAt")
                        .stringValue())
                .endsWith("-01-02T00:00:00Z");

        flow.make("running").refused(422);
        flow.make("disabled").ok();
        assertThat(ADMIN.post("/hooks/" + flow.name(), "{}").refused(503)).isEqualTo("This endpoint is disabled.");
        flow.make("archived").ok();
        ADMIN.post("/hooks/" + flow.name(), "{}").refused(410);
        assertThat(flow.make("idle").refused(409)).contains("archived");
    }

    @Test
    void anArchivedScheduleStaysSoUntilItHasAnotherId() {
        TestFlow flow = App.triggered(robot, YEARLY, "{}");
        flow.make("archived").ok();
        flow.edit("description", Json.of("Another version."));
        ADMIN.post("flows/" + flow.name() + "/publish", "{}").ok();
        assertThat(states(flow)).containsExactly("archived");
        flow.edit("triggers/0/cron", Json.of("0 0 2 1 *"));
        ADMIN.post("flows/" + flow.name() + "/publish", "{}").ok();
        assertThat(states(flow)).containsExactly("archived");
        flow.edit("triggers/0/id", Json.of("second"));
        ADMIN.post("flows/" + flow.name() + "/publish", "{}").ok();
        assertThat(states(flow)).containsExactly("idle");
        ADMIN.send("PATCH", "users/" + robot, "{roles: []}").ok();
        assertThat(flow.automation().path("trouble").stringValue()).startsWith(robot + " may not run main");
    }

    @Test
    void onlyEditorsChangeOneAndStrangersDontSeeIt() {
        String role = unique("lookers");
        var flow = new TestFlow(unique("flow"));
        ADMIN.apply(
                        "flows",
                        flow.document(json(
                                        "{runBy: ['%s'], triggers: [{type: 'schedule', cron: '0 0 1 1 *', runAs: '%s'}]}",
                                        robot, robot))
                                .set("viewers", Json.of(List.of(role))))
                .ok();
        String path = "automations/" + flow.automation().path("id").stringValue();
        ADMIN.until("succeeded", ADMIN.post(path + "/runs", null).is(202));
        Client looker = App.user(role);
        assertThat(looker.get(path).ok().asObject().retain("editable", "lastRun"))
                .isEqualTo(json("{editable: false, lastRun: null}"));
        looker.send("PATCH", path, "{state: 'paused'}").is(403);
        looker.post(path + "/runs", null).is(403);
        Client stranger = App.user("builder");
        stranger.get(path).is(404);
        assertThat(stranger.items("automations")).isEmpty();
    }

    @Test
    void queuedRunsWaitWhileItIsPausedAndAreSkippedWhenItIsArchived() {
        for (String end : List.of("idle", "archived")) {
            TestFlow flow = App.triggered(robot, YEARLY, "{}");
            // The pause commits together with the tick's run, as one does that comes just after it.
            App.bean(Database.class)
                    .sql()
                    .update(AUTOMATIONS)
                    .set(AUTOMATIONS.STATE, "paused")
                    .where(AUTOMATIONS.ID.eq(
                            UUID.fromString(flow.automation().path("id").stringValue())))
                    .execute();
            Clocks.tick(flow);
            String run = flow.untilRuns("queued").getFirst().path("id").stringValue();
            Awaitility.await()
                    .until(() ->
                            !App.bean(Database.class).sql().fetchExists(TASKS, TASKS.TASK_INSTANCE.startsWith(run)));
            assertThat(flow.automation().asObject().retain("state", "queued"))
                    .isEqualTo(json("{state: 'paused', queued: 1}"));
            flow.make(end).ok();
            flow.untilRuns(end.equals("idle") ? "succeeded" : "skipped");
        }
    }

    @Test
    void aPassingFaultIsRetriedAtItsStepAndThePauseDoesntCountAgainstAnAgent() {
        FakeServer bank = answering(200);
        FakeServer shop = answering(503, 200);
        TestFlow calling = App.triggered(
                robot,
                YEARLY,
                "{nodes: [{id: 'pay', type: 'http', method: 'POST', url: '%s'}, {id: 'ship', type: 'http', method: 'POST', url: '%s'}]}",
                bank.url(),
                shop.url());
        FakeTurn busy = (request, exchange) -> {
            exchange.getResponseHeaders().set("Retry-After", "0");
            FakeTurn.fails(503, "Busy").answer(request, exchange);
        };
        FakeModel model = FakeModel.that(calls("get_param_p"), FakeTurn.inTurn(busy, busy, busy, busy, says("Done.")));
        TestFlow thinking = App.triggered(
                robot,
                YEARLY,
                model.action(
                                "{tools: [{type: 'param', param: 'p'}], limits: {timeoutSeconds: 8}}",
                                "{params: [{name: 'p', type: 'string'}]}")
                        .toString());
        Stream.of(calling, thinking).forEach(Clocks::tick);

        JsonNode run = calling.untilRuns("succeeded").getFirst();
        assertThat(List.of(bank.received().size(), shop.received().size())).containsExactly(1, 2);
        assertThat(ADMIN.events(run, "warning").getFirst().path("message").stringValue())
                .startsWith("Retry 1 of 4 follows in 5 s.")
                .endsWith("answered 503.");
        assertThat(thinking.untilRuns("succeeded")
                        .getFirst()
                        .at("/result/iterations")
                        .intValue())
                .isEqualTo(2);
        assertThat(model.requests()).hasSize(6);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            404 | failed    | {id: 'a', type: 'http', url: '%s'}
            303 | failed    | {id: 'a', type: 'http', method: 'POST', url: '%s'}
            504 | failed    | {id: 'a', type: 'http', method: 'POST', url: '%s'}""")
    void whatIsFinalOrMayHaveActedIsNotRetried(int answer, String status, String node) {
        FakeServer busy = answering(503);
        var server = new FakeServer((_, exchange) -> {
            exchange.getResponseHeaders().set("Location", busy.url());
            FakeServer.send(exchange, answer, "application/json", "{}");
        });
        TestFlow flow = App.triggered(robot, YEARLY, "{nodes: [%s]}", node.replace("%s", server.url()));
        Clocks.tick(flow);
        assertThat(ADMIN.events(flow.untilRuns(status).getFirst(), "warning")).isEmpty();
        assertThat(server.received()).hasSize(1);
    }

    @Test
    void fiveFailuresInARowDisableItAndTellItsOwner() throws Exception {
        Client owner = App.user("builder");
        owner.send("PATCH", "users/" + owner.name(), "{email: 'me@%s.example'}".formatted(owner.name()))
                .ok();
        ADMIN.send("PATCH", "users/" + robot, "{sharedWith: ['builder']}").ok();
        FakeServer shop = answering(404, 404, 404, 404, 200, 404);
        var flow = new TestFlow(unique("flow"));
        owner.apply(
                        "flows",
                        flow.document(json(
                                "{runBy: ['%s'], triggers: [{type: 'schedule', cron: '0 0 1 1 *', runAs: '%s'}], nodes: [{id: 'a', type: 'http', url: '%s'}]}",
                                robot, robot, shop.url())))
                .ok();
        for (int runs = 0; runs < 10; runs++) {
            assertThat(flow.automation().path("state").stringValue()).isEqualTo("idle");
            ADMIN.until(
                    "succeeded|failed",
                    ADMIN.post(
                                    "automations/%s/runs"
                                            .formatted(
                                                    flow.automation().path("id").stringValue()),
                                    null)
                            .ok());
        }
        assertThat(flow.automation().asObject().retain("state", "failures", "nextAt"))
                .isEqualTo(json("{state: 'disabled', failures: 5, nextAt: null}"));

        JsonNode told = owner.items("notifications");
        assertThat(Documents.each(told, "title"))
                .containsExactlyElementsOf(Stream.of("was disabled", "works again", "has failed")
                        .map(("An automation of " + flow.name() + " / main ")::concat)
                        .toList());
        ADMIN.post("notifications/%s/read".formatted(told.at("/0/id").stringValue()), null)
                .is(204);
        assertThat(Documents.each(owner.items("notifications"), "read")).containsOnly("false");
        owner.post("notifications/%s/read".formatted(told.at("/0/id").stringValue()), null)
                .is(204);
        assertThat(Documents.each(owner.items("notifications"), "read")).containsOnly("true");
        var mail =
                Awaitility.await().until(() -> Mailbox.at(owner.name() + ".example"), all -> all.size() == 3).stream()
                        .filter(one -> Failable.call(one::getSubject).endsWith("disabled"))
                        .findFirst()
                        .orElseThrow();
        assertThat(mail.getContent().toString())
                .contains(
                        "ended as “Request failed”",
                        "https://sluice.example/runs?run="
                                + flow.allRuns().getLast().path("id").stringValue());
        assertThat(flow.make("idle").ok().path("failures").intValue()).isZero();
    }

    @Test
    void aRunThatDoesNothingForTooLongFailsAsStalledUnlessItWaitsOrHasACaller() {
        FakeModel model = FakeModel.that(FakeTurn.hangs());
        String action = model.action("{limits: {timeoutSeconds: 3600}}", "{}").toString();
        TestFlow hanging = App.triggered(robot, YEARLY, action);
        TestFlow sleeping = App.triggered(robot, YEARLY, "{nodes: [{id: 'nap', type: 'sleep', seconds: 3600}]}");
        Stream.of(hanging, sleeping).forEach(Clocks::tick);
        JsonNode called = hanging.start();
        sleeping.untilRuns("waiting");
        Awaitility.await().until(() -> model.requests().size() == 2);
        App.bean(RunRecovery.class).failStalled(Instant.now());
        assertThat(hanging.untilRuns("failed", "running")
                        .getFirst()
                        .at("/error/code")
                        .stringValue())
                .isEqualTo("stalled");
        assertThat(hanging.automation().path("failures").intValue()).isOne();
        sleeping.untilRuns("waiting");
        ADMIN.post("runs/%s/cancel".formatted(called.path("id").stringValue()), null)
                .ok();
    }
}
