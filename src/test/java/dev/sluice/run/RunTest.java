package dev.sluice.run;

import static dev.sluice.server.jooq.Tables.JOURNAL;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.run.log.RunLog;
import dev.sluice.run.log.Runs;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class RunTest {
    private static final String ECHO = """
            {runBy: ['clerk'], params: [{name: 'n', type: 'integer', required: true}], variables: [{name: 'out', type: 'json', streamable: true}],
             nodes: [{id: 'set', type: 'setVariable', variable: 'out', value: '{{ n }}'}]}""";

    @Test
    void wrongParamsStartNothing() {
        TestFlow flow = App.flow(ECHO);
        assertThat(Documents.each(
                        ADMIN.post(flow.runs(), "{params: {n: '1', m: 2}}")
                                .is(422)
                                .path("problems"),
                        "path"))
                .containsExactlyInAnyOrder("/params/n", "/params/m");
        assertThat(ADMIN.post(flow.runs() + "?colour=red", "{params: {n: 1}}").refused(422))
                .contains("colour");
        assertThat(ADMIN.items("runs?flow=" + flow.name())).isEmpty();
    }

    @Test
    void onlyTheRolesInRunByMayCallAndEachSeesTheirOwnRuns() {
        TestFlow flow = App.flow(ECHO);
        Client one = App.user("clerk");
        Client other = App.user("clerk");
        App.user("guest").post(flow.runs(), "{params: {n: 1}}").is(403);
        App.user("clerk", "viewer").post(flow.runs(), "{params: {n: 1}}").is(403);
        String id = flow.run(one, "{n: 1}").path("id").stringValue();
        assertThat(Documents.each(one.items("runs"), "id")).containsExactly(id);
        assertThat(other.items("runs")).isEmpty();
        other.get("runs/" + id).is(404);
        other.get("runs/" + id + "/events").is(404);
        other.post("runs/" + id + "/cancel", null).is(404);
    }

    @Test
    void runsAreListedNewestFirstInPages() {
        TestFlow flow = App.flow(ECHO);
        IntStream.rangeClosed(1, 5).forEach(n -> flow.result("{n: " + n + "}"));
        assertThat(Documents.each(ADMIN.items("runs?limit=2&status=succeeded&flow=" + flow.name()), "result/out"))
                .containsExactly("5", "4", "3", "2", "1");
    }

    @Test
    void aStreamHasTheEventsAndTheTextAsItArrives() {
        TestFlow flow = FakeModel.that(says("One two three")).flow("{}", "{}");
        List<JsonNode> events = ADMIN.stream("POST", flow.runs(), "{}").toList();
        assertThat(Documents.each(Json.of(events), "type"))
                .containsSubsequence(
                        "run.started",
                        "model.requested",
                        "text.delta",
                        "text.delta",
                        "text.delta",
                        "model.replied",
                        "run.finished");
        assertThat(events.stream()
                        .filter(event -> !event.has("seq"))
                        .map(event -> event.path("text").stringValue())
                        .collect(joining()))
                .isEqualTo("One two three");
    }

    @Test
    void aStreamResumesAfterTheLastEventThatWasSeen() {
        JsonNode run = App.flow(ECHO).run(ADMIN, "{n: 7}");
        JsonNode changed = ADMIN.events(run, "value.changed").getFirst();
        assertThat(changed.path("value").intValue()).isEqualTo(7);
        assertThat(ADMIN.stream(
                        "GET",
                        "runs/" + run.path("id").stringValue() + "/events",
                        null,
                        "Last-Event-ID",
                        changed.path("seq").asString()))
                .map(event -> event.path("type").stringValue())
                .containsExactly("node.finished", "run.finished");
    }

    @Test
    void everyPageOfEventsHasThePrompts() {
        JsonNode run = FakeModel.that(calls("nothing"), says("Done."))
                .flow("{system: 'Be brief.'}", "{}")
                .run();
        assertThat(ADMIN.items("runs/" + run.path("id").stringValue() + "/events?limit=1")
                        .valueStream()
                        .filter(event -> event.has("system")))
                .map(event -> event.path("task").stringValue())
                .containsExactly("Do the work.", "Do the work.");
    }

    @Test
    void aCallerWhoMayNotOpenTheFlowSeesNoPromptsOrToolData() {
        String things = App.objectClass("{properties: [{name: 'title', type: 'string'}]}");
        TestFlow flow = FakeModel.that(
                        calls("create_s", "{title: 'HIDDEN'}", "create_s", "{HIDDEN: 1}"), says("All done."))
                .flow(
                        "{system: 'HIDDEN', tools: [{type: 'dataSource', dataSource: 's', operations: ['create']}]}",
                        "{runBy: ['clerk'], returns: ['lastMessage'], dataSources: [{name: 's', class: '%s'}]}"
                                .formatted(things));
        Client clerk = App.user("clerk");
        JsonNode run = flow.run(clerk, "{}");
        assertThat(clerk.events(run, ".*").toString())
                .contains("All done.", "tool.finished")
                .doesNotContain("HIDDEN");
        assertThat(ADMIN.events(run, ".*").toString()).contains("HIDDEN");
        assertThat(clerk.events(run, "tool.finished").getLast().propertyNames())
                .containsExactly("seq", "at", "type", "node", "path", "iteration", "name", "durationMs", "failed");

        // The screens read the same records, with no list of keys after them.
        User reader = App.bean(Users.class).find(clerk.name()).orElseThrow();
        RunLog log =
                App.bean(Runs.class).log(reader, UUID.fromString(run.path("id").stringValue()));
        assertThat(log.page(0, 100).items().toString())
                .contains("All done.", "ToolFinished")
                .doesNotContain("HIDDEN");
    }

    @Test
    void cancellingStopsAModelCall() {
        FakeModel model = FakeModel.that(FakeTurn.hangs());
        JsonNode run = model.flow("{}", "{}").start();
        org.awaitility.Awaitility.await().until(() -> !model.requests().isEmpty());
        ADMIN.post("runs/" + run.path("id").stringValue() + "/cancel", null).ok();
        assertThat(ADMIN.until("cancelled", run)
                        .at("/agents/0/terminationReason")
                        .stringValue())
                .isEqualTo("aborted");
    }

    @Test
    void aLongSleepAnswersWithAWaitingRun() {
        JsonNode run = ADMIN.post(
                        App.flow("{nodes: [{id: 'nap', type: 'sleep', seconds: 3600}]}")
                                .runs(),
                        "{}")
                .is(202);
        assertThat(run.path("status").stringValue()).isEqualTo("waiting");
        ADMIN.post("runs/" + run.path("id").stringValue() + "/cancel", null).ok();
        ADMIN.until("cancelled", run);
    }

    @Test
    void withoutLogsOnlyTheSummaryIsKept() {
        JsonNode run = FakeModel.that(says("Done."))
                .flow("{task: 'Forget this.'}", "{logs: false}")
                .run();
        assertThat(ADMIN.events(run, ".*")).isEmpty();
        assertThat(ADMIN.until("succeeded", run).at("/agents/0/iterations").intValue())
                .isEqualTo(1);
        assertThat(App.bean(Database.class)
                        .sql()
                        .fetch(
                                JOURNAL,
                                JOURNAL.RUN_ID.eq(UUID.fromString(run.path("id").stringValue()))))
                .isNotEmpty()
                .allSatisfy(
                        row -> assertThat(new String(row.getEntries(), UTF_8)).doesNotContain("Forget"));
    }
}
