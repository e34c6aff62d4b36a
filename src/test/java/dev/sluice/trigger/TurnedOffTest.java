package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.access.Users;
import dev.sluice.notification.Notifications;
import dev.sluice.server.Database;
import dev.sluice.server.Settings;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeSlack;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.Mailbox;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TestProject;
import jakarta.mail.internet.MimeMessage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** An installation with its automations or its outgoing mail off. */
class TurnedOffTest {
    private final String robot = App.account();

    private static void settings(String changed) {
        ADMIN.send("PATCH", "settings", changed).ok();
    }

    @AfterEach
    void turnOn() {
        settings("{automations: true, outgoingMail: true}");
    }

    private TestFlow scheduled(String action) {
        return App.triggered(robot, "{type: 'schedule', cron: '0 3 1 1 *'}", action);
    }

    private TestFlow polling(FakeServer shop) {
        TestFlow flow = App.flow(json("""
                        {runBy: ['%1$s'], params: [{name: 'id', type: 'string'}], returns: ['id'],
                         triggers: [{type: 'poll', action: 'list', runAs: '%1$s', everySeconds: 600}]}""", robot), json("""
                        {name: 'list', private: true, variables: [{name: 'answer', type: 'json'}, {name: 'items', type: 'json'}], returns: ['items'], nodes: [
                         {id: 'get', type: 'http', url: '%s', into: 'answer'}, {id: 'set', type: 'setVariable', variable: 'items', value: '{{ answer.body }}'}]}""", shop.url()));
        Clocks.untilPolled(flow);
        return flow;
    }

    @Test
    void aScheduleRunsOnlyByHandAndMakesUpForNothing() {
        TestFlow flow = scheduled("{}");
        settings("{automations: false}");
        Clocks.tick(flow);
        assertThat(flow.allRuns()).isEmpty();
        assertThat(flow.automation().asObject().retain("installationOff", "nextAt"))
                .isEqualTo(json("{installationOff: true, nextAt: null}"));
        ADMIN.post("automations/%s/runs".formatted(flow.automation().path("id").stringValue()), "{}")
                .ok();
        flow.untilRuns("succeeded");
        turnOn();
        App.bean(TriggerTimer.class).fireDue(Instant.now());
        assertThat(flow.allRuns()).hasSize(1);
        assertThat(Instant.parse(flow.automation().path("nextAt").stringValue()))
                .isInTheFuture();
    }

    @Test
    void aChangeWhileTheyAreOffNeverStartsARun() {
        String things = App.objectClass(
                "{properties: [{name: 'title', type: 'string'}], permissions: [{role: '%s', operations: ['read']}]}"
                        .formatted(robot));
        TestFlow flow =
                App.triggered(robot, "{type: 'dataChange', class: '%s', on: ['create']}".formatted(things), "{}");
        settings("{automations: false}");
        ADMIN.post("classes/" + things + "/objects", "{title: 'missed'}").ok();
        turnOn();
        assertThat(flow.allRuns()).isEmpty();
        ADMIN.post("classes/" + things + "/objects", "{title: 'seen'}").ok();
        flow.untilRuns("succeeded");
    }

    @Test
    void aPollSkipsWhatCameWhileTheyWereOff() {
        var items = new AtomicReference<>("[{id: 'old'}]");
        var shop = new FakeServer((_, exchange) -> FakeServer.send(
                exchange, 200, "application/json", json(items.get()).toString()));
        TestFlow flow = polling(shop);
        settings("{automations: false}");
        items.set("[{id: 'old'}, {id: 'missed'}]");
        Clocks.tick(flow);
        assertThat(shop.received()).hasSize(1);
        turnOn();
        Clocks.untilPolled(flow);
        items.set("[{id: 'old'}, {id: 'missed'}, {id: 'new'}]");
        Clocks.poll(flow);
        List<JsonNode> runs = flow.allRuns().stream()
                .filter(run -> !run.path("trigger").stringValue().startsWith("a poll"))
                .toList();
        assertThat(runs).hasSize(2);
        assertThat(ADMIN.events(ADMIN.until("skipped", runs.getFirst()), ".*").toString())
                .contains("while this installation's automations were off");
        assertThat(ADMIN.until("succeeded", runs.getLast()).at("/result/id").stringValue())
                .isEqualTo("new");
        flow.make("paused").ok();
    }

    @ParameterizedTest
    @ValueSource(strings = {"paused", "failing", "failing afterwards"})
    void aPollThatIsHeldUpForAnotherReasonSkipsNothing(String how) {
        var items = new AtomicReference<>("[{id: 'old'}]");
        var status = new AtomicInteger(200);
        TestFlow flow = polling(new FakeServer((_, exchange) -> FakeServer.send(
                exchange, status.get(), "application/json", json(items.get()).toString())));
        Clocks.untilPolled(flow);
        if (how.equals("paused")) flow.make("paused").ok();
        else status.set(400);
        if (how.equals("failing")) Clocks.poll(flow);
        settings("{automations: false}");
        turnOn();
        Clocks.untilPolled(flow);

        items.set("[{id: 'old'}, {id: 'new'}]");
        status.set(200);
        flow.make("idle").ok();
        Clocks.poll(flow);
        Awaitility.await()
                .until(() -> flow.allRuns().stream()
                        .anyMatch(run -> !run.path("trigger").stringValue().startsWith("a poll")
                                && run.path("status").stringValue().equals("succeeded")));
        flow.make("paused").ok();
    }

    @Test
    void aRetiredScheduleGetsNoTime() {
        var project = new TestProject();
        TestFlow flow = scheduled("{}");
        UUID id = UUID.fromString(flow.automation().path("id").stringValue());
        ADMIN.send("PUT", "flows/%s/project".formatted(flow.name()), json("{project: '%s'}", project.name()))
                .is(204);
        ADMIN.post("apply?force=true", project.bundle()).ok();
        settings("{automations: false}");
        turnOn();
        assertThat(App.bean(Database.class)
                        .sql()
                        .fetchSingle(AUTOMATIONS, AUTOMATIONS.ID.eq(id))
                        .getNextAt())
                .isNull();
    }

    @Test
    void aTriggersRunThatWaitsGoesNoFurtherAndACallersDoes() {
        TestFlow flow = scheduled("{nodes: [{id: 'nap', type: 'sleep', seconds: 3600}]}");
        Clocks.tick(flow);
        JsonNode automatic = flow.untilRuns("waiting").getFirst();
        JsonNode called = ADMIN.until("waiting", flow.start());
        settings("{automations: false}");
        Stream.of(automatic, called).forEach(run -> Clocks.skip(Duration.ofHours(2), run));
        assertThat(ADMIN.until("failed", automatic).at("/error/message").stringValue())
                .contains("automations are off");
        ADMIN.until("succeeded", called);
        assertThat(flow.automation().path("failures").intValue()).isZero();
    }

    @Test
    void norDoesARunThatATriggersRunHasStarted() {
        TestFlow napping = App.flow("{runBy: ['%s'], nodes: [{id: 'nap', type: 'sleep', seconds: 3600}]}", robot);
        Clocks.tick(scheduled("{nodes: [{id: 'start', type: 'runFlow', flow: '%s', action: 'main', async: true}]}"
                .formatted(napping.name())));
        JsonNode child = napping.untilRuns("waiting").getFirst();
        settings("{automations: false}");
        Clocks.skip(Duration.ofHours(2), child);
        assertThat(ADMIN.until("failed", child).at("/error/message").stringValue())
                .contains("automations are off");
    }

    @Test
    void aBotNeitherListensNorAnswers() {
        FakeModel model = FakeModel.that(FakeTurn.says("Hello."));
        var slack = new FakeSlack().publish(TestChat.of(model, "{}", "{}", "{runBy: ['%s']}".formatted(robot)), robot);
        settings("{automations: false}");
        slack.says("U1", "@bot Missed", "{}");
        turnOn();
        slack.says("U1", "@bot Seen", "{}");
        slack.untilPosted(1);
        assertThat(model.requests()).singleElement().asString().contains("Seen");
    }

    @Test
    void anEmailIsLoggedAndNotSentAndItsRunStillReplays() {
        String domain = unique("d").toLowerCase(Locale.ROOT) + ".example";
        TestFlow flow = App.flow(
                "{nodes: [{id: 'send', type: 'sendEmail', to: 'ann@%s', subject: 'News', body: 'Hello'}]}", domain);
        settings("{outgoingMail: false}");
        JsonNode run = ADMIN.until("succeeded", flow.run());
        assertThat(ADMIN.events(run, "warning").toString())
                .contains("The email was not sent. This installation's outgoing mail is off.");
        turnOn();
        assertThat(Mailbox.at(domain)).isEmpty();
        assertThat(FinishedRun.of(run).replay("1").path("same").booleanValue()).isTrue();
        flow.result();
        assertThat(Mailbox.at(domain)).hasSize(1);
    }

    @Test
    void aNotificationIsShownAndNeverMailed() {
        String domain = unique("d").toLowerCase(Locale.ROOT) + ".example";
        Client user = App.user();
        ADMIN.send("PATCH", "users/" + user.name(), json("{email: 'ann@%s'}", domain))
                .ok();
        Consumer<String> tell = title -> App.bean(Database.class).transaction(sql -> {
            App.bean(Notifications.class)
                    .add(sql, List.of(Users.find(sql, user.name()).orElseThrow()), title, "Look.", "runs");
            return true;
        });
        settings("{outgoingMail: false}");
        tell.accept("Missed");
        turnOn();
        tell.accept("Seen");
        Awaitility.await().until(() -> !Mailbox.at(domain).isEmpty());
        assertThat(Mailbox.at(domain)).extracting(MimeMessage::getSubject).containsExactly("Seen");
        assertThat(each(user.items("notifications"), "title")).containsExactlyInAnyOrder("Missed", "Seen");
    }

    @Test
    void onlyAnAdminChangesTheProfileAndBadValuesAreRefused() {
        App.user("builder").send("PATCH", "settings", "{automations: false}").is(403);
        assertThat(ADMIN.send("PATCH", "settings", json("{name: '%s'}", "x".repeat(41)))
                        .refused(422))
                .contains("at most 40");
        assertThat(ADMIN.send("PATCH", "settings", "{colour: 'teal'}").refused(422))
                .contains("purple");
        assertThatThrownBy(() -> Settings.from(Map.of("SLUICE_AUTOMATIONS", "false")))
                .hasMessageContaining("must be off");
    }
}
