package dev.sluice.trigger;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class HeldChangesTest {
    private final String robot = App.account();
    private final String things = App.objectClass(
            "{properties: [{name: 'n', type: 'integer'}], permissions: [{role: '%s', operations: ['read']}]}"
                    .formatted(robot));

    private TestFlow listening(String settings) {
        return App.triggered(
                robot,
                "{type: 'dataChange', class: '%s', param: 'thing'}".formatted(things),
                "{params: [{name: 'thing', type: 'json'}], %s}",
                settings);
    }

    private void add(int n) {
        ADMIN.post("classes/" + things + "/objects", json("{n: %d}", n)).ok();
    }

    @Test
    void changesWaitWhileItIsOffAndRunOnTheVersionThatMendedIt() {
        TestFlow flow = listening("nodes: [{id: 'it', type: 'throw', code: 'broken', message: 'No.'}]");
        flow.make("disabled").ok();
        add(1);
        add(2);
        assertThat(flow.automation().path("queued").intValue()).isEqualTo(2);
        flow.edit("nodes/0", json("{id: 'it', type: 'log', message: '{{ thing.n }}'}"));
        ADMIN.post("flows/" + flow.name() + "/publish", "{}").ok();

        flow.make("idle").ok();

        List<JsonNode> runs = flow.untilRuns("succeeded", "succeeded");
        assertThat(Documents.each(Json.of(runs), "version")).containsOnly("2");
        assertThat(ADMIN.events(runs.getLast(), "log")
                        .getFirst()
                        .path("message")
                        .stringValue())
                .isEqualTo("2");
        assertThat(FinishedRun.of(runs.getFirst()).replay("2").path("difference"))
                .isEqualTo(Json.NULL);
    }

    @Test
    void anAccountWithNoGrantFailsAloudAndItsHeldRunsDontCountAfterwards() {
        TestFlow flow = App.triggered(App.account(), "{type: 'dataChange', class: '%s'}".formatted(things), "{}");
        add(1);
        assertThat(flow.untilRuns("failed").getFirst().at("/error/code").stringValue())
                .isEqualTo("permission");
        flow.make("disabled").ok();
        add(2);

        flow.make("idle").ok();

        flow.untilRuns("failed", "skipped");
        assertThat(flow.automation().path("failures").intValue()).isZero();
    }

    @Test
    void theyCanBeSkippedInstead() {
        TestFlow flow = listening("nodes: []");
        flow.make("paused").ok();
        add(1);

        ADMIN.send(
                        "PATCH",
                        "automations/" + flow.automation().path("id").stringValue(),
                        "{state: 'idle', skipQueued: true}")
                .ok();
        add(2);

        flow.untilRuns("skipped", "succeeded");
    }

    @Test
    void aRunThatIsHeldBackKeepsNobodyFromItsKey() {
        TestFlow flow = listening("oneAtATime: 'k'");
        flow.make("paused").ok();
        add(1);

        flow.result();
        flow.make("idle").ok();

        flow.untilRuns("succeeded", "succeeded");
    }
}
