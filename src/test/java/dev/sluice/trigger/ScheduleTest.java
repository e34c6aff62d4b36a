package dev.sluice.trigger;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.TestFlow;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class ScheduleTest {
    private static final String YEARLY = "{type: 'schedule', cron: '0 0 1 1 *'}";

    @Test
    void firesByItselfAsItsAccountWithItsParams() {
        String robot = App.account();
        TestFlow flow = App.triggered(
                robot,
                "{type: 'schedule', cron: '* * * * * *', params: {who: '{{ $user.name }}'}}",
                "{params: [{name: 'who', type: 'string', required: true}], returns: ['who']}");
        JsonNode run = ADMIN.until(
                "succeeded",
                Awaitility.await().until(flow::allRuns, runs -> !runs.isEmpty()).getFirst());
        ADMIN.send("DELETE", "flows/" + flow.name(), null).ok();
        assertThat(run.asObject().retain("user", "trigger", "result"))
                .isEqualTo(
                        json("{user: '%s', trigger: 'the schedule * * * * * *', result: {who: '%s'}}", robot, robot));
    }

    @Test
    void downtimeIsMadeUpByOneRunAndTheNextTimeIsThePreviews() {
        TestFlow flow =
                App.triggered(App.account(), "{type: 'schedule', cron: '30 2 1 1 *', timeZone: 'Europe/Oslo'}", "{}");
        Clocks.makeDue(flow, Duration.ofDays(4_000));
        Stream.of(1, 2, 3, 4)
                .parallel()
                .forEach(_ -> App.bean(TriggerTimer.class).fireDue(Instant.now()));
        flow.untilRuns("succeeded");
        String previewed = ADMIN.post("schedules/preview", "{cron: '30 2 1 1 *', timeZone: 'Europe/Oslo'}")
                .ok()
                .at("/times/0")
                .stringValue();
        assertThat(Instant.parse(flow.automation().path("nextAt").stringValue()))
                .isEqualTo(OffsetDateTime.parse(previewed).toInstant());
    }

    @Test
    void aTickThatWouldOverlapIsSkippedUnlessThatIsAllowed() {
        String naps = "{nodes: [{id: 'nap', type: 'sleep', seconds: 3600}]}";
        TestFlow strict = App.triggered(App.account(), YEARLY, naps);
        TestFlow lenient =
                App.triggered(App.account(), "{type: 'schedule', cron: '0 0 1 1 *', allowOverlap: true}", naps);
        Stream.of(strict, lenient, strict, lenient).forEach(Clocks::tick);
        lenient.untilRuns("waiting", "waiting");
        JsonNode skipped = strict.untilRuns("waiting", "skipped").getLast();
        assertThat(ADMIN.events(skipped, "warning").getFirst().path("message").stringValue())
                .contains("still under way");
        assertThat(strict.automation().path("state").stringValue()).isEqualTo("running");
        assertThat(ADMIN.post(
                                "automations/%s/runs"
                                        .formatted(
                                                strict.automation().path("id").stringValue()),
                                null)
                        .refused(409))
                .contains("overlap");
    }

    @Test
    void oneTimeOnlyHasNoNextTimeAfterwards() {
        TestFlow flow = App.triggered(
                App.account(),
                "{type: 'schedule', at: '%s'}".formatted(Instant.now().plusSeconds(2)),
                "{}");
        flow.untilRuns("succeeded");
        assertThat(flow.automation().asObject().retain("state", "nextAt"))
                .isEqualTo(json("{state: 'idle', nextAt: null}"));
    }

    @Test
    void theRouteGivesTheTimesAroundAClockChange() {
        assertThat(ADMIN.post(
                                "schedules/preview",
                                "{cron: '30 2 * * *', timeZone: 'Europe/Oslo', after: '2027-03-27 12:00', count: 2}")
                        .ok())
                .isEqualTo(json("{times: ['2027-03-28T03:00:00+02:00', '2027-03-29T02:30:00+02:00']}"));
        assertThat(ADMIN.post("schedules/preview", "{cron: '1 2 3'}").refused(422))
                .contains("five fields");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            cron: '61 * * * *'                               | cron: This is no cron expression
            cron: '0 0 30 2 *'                               | cron: No month has this day
            cron: '0 * * * *', timeZone: 'Oslo'              | timeZone: timeZone must be one such as
            cron: '0 * * * *', at: '2099-01-01 09:00'        | cron: Give either
            at: 'tomorrow'                                   | at: at must be a date and a time
            cron: '0 * * * *', params: {n: '{{ n }}'}        | params/n:
            cron: '0 * * * *', params: {m: 1}                | params/m: main has no such param""")
    void aMistakeIsRefusedAtItsPlace(String settings, String problem) {
        assertThat(App.refusal(
                        "{params: [{name: 'n', type: 'json'}], triggers: [{type: 'schedule', runAs: '%s', %s}]}",
                        App.account(), settings))
                .singleElement()
                .asString()
                .startsWith("triggers/0/" + problem);
    }

    @Test
    void runsOnlyAsAServiceAccountThatItsAuthorWasGiven() {
        assertThat(App.refusal("{triggers: [{type: 'schedule', cron: '0 0 1 1 *'}]}"))
                .singleElement()
                .asString()
                .contains("runAs is required");
        assertThat(App.refusal("{triggers: [{type: 'schedule', cron: '0 0 1 1 *', runAs: 'admin'}]}"))
                .singleElement()
                .asString()
                .startsWith("triggers/0/runAs: There is no service account \"admin\"");
        Client builder = App.user("builder");
        String robot = App.account();
        JsonNode flow = new TestFlow(unique("flow"))
                .document(json("{triggers: [{type: 'schedule', cron: '0 0 1 1 *', runAs: '%s'}]}", robot));
        assertThat(builder.apply("flows", flow).refused(403)).contains("No admin has shared a service account");
        builder.send("PATCH", "users/" + robot, json("{sharedWith: ['builder']}"))
                .is(403);
        ADMIN.send("PATCH", "users/" + robot, json("{sharedWith: ['@%s']}", builder.name()))
                .ok();
        assertThat(builder.apply("flows", flow).ok().at("/warnings/0/message").stringValue())
                .contains(robot + " may not run main");
    }
}
