package dev.sluice.access;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class TimeZoneTest {
    /** They are 25 hours apart, so it is never the same day in both. */
    private static final String EAST = "Pacific/Kiritimati";

    private static final String WEST = "Pacific/Pago_Pago";
    private static final String ON_A_DAY = "[{property: 'day', op: 'eq', value: '2027-03-01T12:00:00Z'}]";

    private static void install(String zone) {
        ADMIN.send("PATCH", "settings", json("{timeZone: '%s'}", zone)).ok();
    }

    private static Client in(String zone, Client user) {
        user.send("PATCH", "users/" + user.name(), json("{timeZone: '%s'}", zone))
                .ok();
        return user;
    }

    private static String days(String more) {
        return App.objectClass(
                "{properties: [{name: 'day', type: 'date'}, {name: 'at', type: 'datetime'}]%s}".formatted(more),
                "{day: '2027-03-01', at: '2027-03-01T09:00:00Z'}",
                "{day: '2027-03-02', at: '2027-03-01T11:00:00Z'}");
    }

    private static List<String> found(Client by, String things, String filter) {
        return Documents.each(
                by.items("classes/%s/objects?filter=%s".formatted(things, Client.encoded(json(filter)))), "day");
    }

    @AfterEach
    void backToUtc() {
        install("");
    }

    @Test
    void aFiltersDayIsTheCallersOrElseTheInstallationsOrElseUtcs() {
        String things = days("");
        assertThat(found(ADMIN, things, ON_A_DAY)).containsExactly("2027-03-01");

        install(EAST);

        assertThat(found(ADMIN, things, ON_A_DAY)).containsExactly("2027-03-02");
        assertThat(found(ADMIN, things, "[{property: 'at', op: 'gte', value: '2027-03-02'}]"))
                .containsExactly("2027-03-02");
        assertThat(found(in(WEST, App.user("admin")), things, ON_A_DAY)).containsExactly("2027-03-01");
    }

    @Test
    void aRunKeepsItsZoneThroughAWaitAndAReplay() {
        Client user = in(EAST, App.user("admin"));
        FakeModel model = FakeModel.that(calls("query_s", "{filter: %s}".formatted(ON_A_DAY)), says("Done."));
        JsonNode action = model.action(
                "{tools: [{type: 'dataSource', dataSource: 's', operations: ['query']}]}",
                "{dataSources: [{name: 's', class: '%s'}], returns: ['s', 'today']}".formatted(days("")));
        action.asObject().withArrayProperty("variables").add(json("{name: 'today', type: 'string'}"));
        action.asObject()
                .withArrayProperty("nodes")
                .insert(0, json("{id: 'ask', type: 'approval', message: 'May I?'}"))
                .add(json("{id: 'read', type: 'readObjects', dataSource: 's', filter: %s}", ON_A_DAY))
                .add(json("{id: 'set', type: 'setVariable', variable: 'today', value: '{{ $today }} {{ $now }}'}"));
        JsonNode run = App.flow(action).run(user, "{}");

        in(WEST, user);
        Waits.approve(user, run);

        JsonNode ended = ADMIN.until("succeeded", run);
        String[] today = ended.at("/result/today").stringValue().split(" ", -1);
        assertThat(LocalDate.parse(today[0])).isEqualTo(LocalDate.ofInstant(Instant.parse(today[1]), ZoneId.of(EAST)));
        assertThat(Documents.each(ended.at("/result/s"), "day")).containsExactly("2027-03-02");
        assertThat(model.results().getFirst()).contains("2027-03-02");
        assertThat(FinishedRun.of(ended).replay("1").path("difference")).isEqualTo(Json.NULL);
    }

    @Test
    void aUserCantMoveAGrantsDaysByTheirOwnZone() {
        String role = Documents.unique("role");
        String things = days(", permissions: [{role: '%s', operations: ['read'], direct: true, where: %s}]"
                .formatted(role, ON_A_DAY));
        install(EAST);

        assertThat(found(in(WEST, App.user(role)), things, "[]")).containsExactly("2027-03-02");
    }

    @Test
    void aScheduleThatNamesNoZoneIsPlannedAgain() {
        String robot = App.account();
        TestFlow following = App.triggered(robot, "{type: 'schedule', at: '2099-07-01 07:00'}", "{}");
        TestFlow named = App.triggered(robot, "{type: 'schedule', at: '2099-07-01 07:00', timeZone: 'UTC'}", "{}");

        install("Europe/Oslo");
        assertThat(following.automation().path("nextAt").stringValue()).isEqualTo("2099-07-01T05:00:00Z");
        ADMIN.send("PATCH", "users/" + robot, "{timeZone: 'Asia/Tokyo'}").ok();
        install("Europe/London");

        assertThat(following.automation().asObject().retain("title", "nextAt"))
                .isEqualTo(json("{title: 'Once at 2099-07-01 07:00 (Asia/Tokyo)', nextAt: '2099-06-30T22:00:00Z'}"));
        assertThat(named.automation().path("nextAt").stringValue()).isEqualTo("2099-07-01T07:00:00Z");
        assertThat(ADMIN.post("schedules/preview", "{at: '2099-07-01 07:00'}")
                        .ok()
                        .at("/times/0")
                        .stringValue())
                .isEqualTo("2099-07-01T07:00:00+01:00");
    }

    @Test
    void aSchedulesRunHasTheSchedulesZone() {
        TestFlow flow = App.triggered(
                App.account(),
                "{type: 'schedule', cron: '0 0 1 1 *', timeZone: 'Asia/Tokyo'}",
                "{variables: [{name: 'zone', type: 'string', default: '{{ $timeZone }}'}]}");

        Clocks.tick(flow);

        assertThat(flow.untilRuns("succeeded").getFirst().at("/result/zone").stringValue())
                .isEqualTo("Asia/Tokyo");
    }

    @Test
    void anImportTakesTheZoneThatHasBeenChosenAndGuessesNone() {
        String things = App.objectClass("{properties: [{name: 'at', type: 'datetime'}]}");
        Supplier<Client.Answer> load = () -> ADMIN.send(
                "POST",
                "classes/" + things + "/import",
                "at\n2027-07-01 07:00\n".getBytes(UTF_8),
                "Content-Type",
                "text/csv");
        assertThat(load.get().refused(422)).contains("has no zone");

        install("Europe/Oslo");

        load.get().ok();
        assertThat(Documents.each(ADMIN.objects(things), "at")).containsExactly("2027-07-01T05:00:00Z");
    }

    @Test
    void onlyAZonesExactNameIsTaken() {
        for (String wrong : List.of("+01:00", "europe/oslo", "GMT+1", "Oslo")) {
            for (String path : List.of("settings", "users/admin"))
                assertThat(ADMIN.send("PATCH", path, json("{timeZone: '%s'}", wrong))
                                .refused(422))
                        .contains("such as Europe/Oslo");
        }
        assertThat(ADMIN.get("settings").ok().path("timeZone").isNull()).isTrue();
    }
}
