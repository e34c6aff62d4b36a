package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.App.NOBODY;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class AlertTest {
    private final String robot = App.account();
    private final Client owner = App.user("builder");
    private final AtomicInteger status = new AtomicInteger(404);
    private final FakeServer shop =
            new FakeServer((_, exchange) -> FakeServer.send(exchange, status.get(), "application/json", "{}"));
    private final TestFlow flow = new TestFlow(unique("flow"));

    private void publish(String trigger, String... others) {
        ADMIN.send("PATCH", "users/" + robot, "{sharedWith: ['builder']}").ok();
        JsonNode main = json(
                "{runBy: ['%s'], triggers: [%s], nodes: [{id: 'fetch', type: 'http', url: '%s'}]}",
                robot, json(trigger).asObject().put("runAs", robot), shop.url());
        owner.apply(
                        "flows",
                        flow.document(
                                Stream.concat(Stream.of(main), Stream.of(others).map(Documents::json))
                                        .toArray(JsonNode[]::new)))
                .ok();
    }

    private JsonNode runWith(int answer) {
        status.set(answer);
        String id = ADMIN.items("automations?flow=" + flow.name())
                .valueStream()
                .filter(one -> one.path("type").stringValue().equals("schedule"))
                .findFirst()
                .orElseThrow()
                .path("id")
                .stringValue();
        return ADMIN.until(
                "succeeded|failed",
                ADMIN.post("automations/%s/runs".formatted(id), null).ok());
    }

    /** The oldest first. */
    private List<String> told() {
        return each(owner.items("notifications"), "title").reversed().stream()
                .map(title -> title.replaceFirst(".* / \\w+ ", ""))
                .toList();
    }

    @Test
    void ownersHearOfTheFirstFailureAndTheRecoveryAndOfFlappingOnlyAfterAPause() {
        publish("{type: 'schedule', cron: '0 0 1 1 *'}");
        JsonNode first = runWith(404);
        runWith(404);
        JsonNode alert = owner.items("notifications").path(0);
        assertThat(alert.path("link").stringValue())
                .isEqualTo("runs?run=" + first.path("id").stringValue());
        assertThat(alert.path("text").stringValue()).contains("Request failed").doesNotContain(shop.url());
        assertThat(told()).containsExactly("has failed");

        Stream.of(200, 200, 404, 200, 404, 200).forEach(this::runWith);
        assertThat(told()).containsExactly("has failed", "works again");

        Condition it =
                AUTOMATIONS.ID.eq(UUID.fromString(flow.automation().path("id").stringValue()));
        DSLContext sql = App.bean(Database.class).sql();
        sql.update(AUTOMATIONS)
                .set(AUTOMATIONS.QUIET_UNTIL, OffsetDateTime.now(ZoneOffset.UTC))
                .where(it)
                .execute();
        App.bean(FailureAlerts.class).sweep();
        Awaitility.await()
                .untilAsserted(
                        () -> assertThat(told()).containsExactly("has failed", "works again", "has failed again"));
        assertThat(sql.fetchSingle(AUTOMATIONS, it).getQuietHours()).isEqualTo(2);
    }

    @Test
    void anEndpointAlertsTooButNotForTellingItsCallerNo() {
        publish(
                "{type: 'http', path: '%s', auth: {type: 'public'}}".formatted(flow.name()),
                "{name: 'strict', runBy: ['%s'], triggers: [{type: 'http', path: '%s/no', auth: {type: 'public'}, runAs: '%1$s'}], nodes: [{id: 'no', type: 'throw', status: 403}]}"
                        .formatted(robot, flow.name()));
        NOBODY.post("/hooks/%s/no".formatted(flow.name()), "{}").is(403);
        assertThat(told()).isEmpty();
        IntStream.range(0, 8)
                .parallel()
                .forEach(_ -> NOBODY.post("/hooks/" + flow.name(), "{}").is(500));
        App.bean(FailureAlerts.class).sweep();
        assertThat(told()).containsExactly("has failed");
        status.set(200);
        NOBODY.post("/hooks/" + flow.name(), "{}").ok();
        App.bean(FailureAlerts.class).sweep();
        Awaitility.await().untilAsserted(() -> assertThat(told()).containsExactly("has failed", "works again"));
    }

    @Test
    void anOldRunThatNobodyAnsweredAlertsThoughANewerOneHadSucceeded() {
        publish("{type: 'schedule', cron: '0 0 1 1 *'}", """
                {name: 'slow', runBy: ['%s'], triggers: [{type: 'http', path: '%s', auth: {type: 'public'}, runAs: '%1$s'}], params: [{name: 'asks', type: 'boolean', default: false}],
                 nodes: [{id: 'if', type: 'if', condition: '{{ asks }}', then: [{id: 'ask', type: 'approval', message: 'Go?', approvers: ['nobody'], timeoutSeconds: 1.5}]}]}""".formatted(robot, flow.name()));
        NOBODY.post("/hooks/" + flow.name(), "{asks: true}").is(202);
        NOBODY.post("/hooks/" + flow.name(), "{}").ok();
        flow.untilRuns("failed", "succeeded");
        App.bean(FailureAlerts.class).sweep();
        assertThat(told()).containsExactly("has failed");
    }

    @Test
    void aFailureTriggerGetsTheFlowsRealFailuresAndNotItsOwn() {
        FakeServer pager = RefundAgent.newBank();
        publish("{type: 'schedule', cron: '0 0 1 1 *'}", """
                {name: 'page', runBy: ['%s'], triggers: [{type: 'failure', runAs: '%1$s'}],
                 params: [{name: 'run', type: 'string'}, {name: 'node', type: 'string'}, {name: 'code', type: 'string'}, {name: 'message', type: 'string'}],
                 nodes: [{id: 'tell', type: 'http', method: 'POST', url: '%s', body: ['{{ run }}', '{{ node }}', '{{ code }}', '{{ message }}']}, {id: 'no', type: 'throw'}]}""".formatted(robot, pager.url()));
        assertThat(ADMIN.post(flow.runs() + "?rehearse=true", "{}")
                        .ok()
                        .path("status")
                        .stringValue())
                .isEqualTo("failed");
        JsonNode failed = runWith(404);
        flow.untilRuns("failed", "failed", "failed");
        assertThat(pager.received())
                .singleElement()
                .extracting(request -> request.json())
                .isEqualTo(Json.of(List.of(failed.path("id"), "fetch", "http", failed.at("/error/message"))));
        assertThat(App.refusal(
                        "{triggers: [{type: 'failure', runAs: '%s'}], runBy: ['%1$s'], params: [{name: 'code', type: 'integer'}]}",
                        robot))
                .singleElement()
                .asString()
                .contains("gives code as text");
    }

    @Test
    void aStepInATryIsRetriedBeforeItIsCaught() {
        status.set(503);
        TestFlow trying = App.triggered(
                robot,
                "{type: 'schedule', cron: '0 0 1 1 *', retries: 1}",
                "{nodes: [{id: 'try', type: 'try', nodes: [{id: 'post', type: 'http', method: 'POST', url: '%s'}], catch: [{id: 'note', type: 'log', message: 'Caught'}]}]}",
                shop.url());
        Clocks.tick(trying);
        JsonNode run = trying.untilRuns("succeeded").getFirst();
        assertThat(shop.received()).hasSize(2);
        assertThat(each(Json.of(ADMIN.events(run, "log")), "message")).containsExactly("Caught");
    }
}
