package dev.sluice.batch;

import static dev.sluice.server.jooq.Tables.BATCHES;
import static dev.sluice.server.jooq.Tables.BATCH_ROWS;
import static dev.sluice.server.jooq.Tables.RUNS;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.run.log.RunRetention;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.OtherServer;
import dev.sluice.testing.Store;
import dev.sluice.testing.TestBatch;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TicketClosingFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import org.awaitility.Awaitility;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

class BatchTest {
    private static final String ALL = "{class: '%s', sort: [{property: 'title'}]}";

    private static List<String> statuses(String tickets) {
        return each(
                ADMIN.items(
                        "classes/%s/objects?sort=%s".formatted(tickets, Client.encoded(json("[{property: 'title'}]")))),
                "status");
    }

    private static void edit(String tickets, JsonNode row, String values) {
        ADMIN.send(
                        "PATCH",
                        "classes/%s/objects/%s"
                                .formatted(tickets, row.at("/cells/0").stringValue()),
                        values)
                .ok();
    }

    @ParameterizedTest
    @EnumSource(names = {"OWN", "POSTGRESQL"})
    void theTickedRowsOfAFilteredClassAreCommittedOnceAndUndone(Store store) {
        String tickets = TestBatch.tickets(store, "Broken", "Cable", "Desk", "Lamp", "Mouse", "Other");
        TestBatch batch = TestBatch.ofClass(
                        ADMIN,
                        TestBatch.closing(tickets),
                        "{class: '%s', filter: [{property: 'title', op: 'ne', value: 'Other'}], sort: [{property: 'title'}]}",
                        tickets)
                .atRest();

        JsonNode rows = batch.rows();
        assertThat(each(rows, "status")).containsExactly("failed", "succeeded", "succeeded", "succeeded", "succeeded");
        assertThat(each(rows, "ticked")).containsExactly("false", "true", "true", "true", "true");
        assertThat(rows.at("/0/error").stringValue()).isEqualTo("It is beyond repair.");
        assertThat(rows.at("/1/result")).isEqualTo(json("{closed: 'Cable'}"));
        assertThat(List.of(rows.at("/1/changes/0/before/status"), rows.at("/1/changes/0/after/status")))
                .containsExactly(Json.of("open"), Json.of("closed"));
        assertThat(statuses(tickets)).containsOnly("open");

        batch.tick("{only: 'all', ticked: false}");
        assertThat(batch.tick("{only: 'all', ticked: true}").path("ticked").intValue())
                .isEqualTo(4);
        batch.tick("{rows: [5], ticked: false}");
        edit(tickets, rows.get(2), "{status: 'urgent'}");
        assertThat(batch.rows().at("/2/conflicts/0/current/status").stringValue())
                .isEqualTo("urgent");
        assertThat(ADMIN.post(batch.path() + "/commit", "{expected: 4}").refused(409))
                .contains("is now 3, not 4");

        ADMIN.post(batch.path() + "/commit", "{expected: 3}").is(202);
        ADMIN.post(batch.path() + "/commit", "{expected: 3}").is(202);
        batch.atRest().after("commit");
        assertThat(statuses(tickets)).containsExactly("open", "closed", "urgent", "closed", "open", "open");
        assertThat(each(ADMIN.items(batch.path() + "/rows?only=conflict"), "conflict"))
                .containsExactly("Not committed. %s: Someone has changed its status since.".formatted(tickets));

        edit(tickets, rows.get(3), "{status: 'reopened'}");
        batch.after("undo");
        assertThat(statuses(tickets)).containsExactly("open", "open", "urgent", "reopened", "open", "open");
        assertThat(batch.each("status")).containsExactly("failed", "undone", "succeeded", "committed", "succeeded");
        assertThat(batch.rows().at("/3/conflict").stringValue())
                .startsWith("Not undone.")
                .contains("its status");
        assertThat(each(ADMIN.items("audit?action=batch&search=" + batch.id()), "action"))
                .containsExactly("batch.undone", "batch.committed", "batch.started");
    }

    @Test
    void rowsThatChangeOneObjectConflictAndAreUndoneLatestFirst() {
        String tickets = TestBatch.tickets(Store.OWN, "Desk");
        TestFlow flow = App.flow("""
{params: [{name: 'to', type: 'string'}], dataSources: [{name: 'all', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 'all'},
 {id: 'set', type: 'updateObjects', dataSource: 'all', values: {status: '{{ to }}'}}, {id: 'save', type: 'persistObjects', dataSources: ['all']}]}""", tickets);
        TestBatch batch =
                TestBatch.ofSheet(ADMIN, flow, "", "to\nfirst\nsecond\n").atRest();
        String earlier = batch.each("run").getFirst();

        // On its own page, and before the row above it.
        ADMIN.post("runs/%s/commit".formatted(batch.each("run").getLast()), null)
                .ok();
        assertThat(batch.after("commit").each("status")).containsExactly("succeeded", "committed");
        assertThat(batch.each("conflict").getFirst()).endsWith("Row 3 of this batch changed the same object.");

        assertThat(batch.after("retry").after("commit").each("status")).containsOnly("committed");
        assertThat(statuses(tickets)).containsExactly("first");
        assertThat(ADMIN.post("runs/%s/commit".formatted(earlier), null).refused(409))
                .contains("has been discarded already");

        assertThat(batch.after("undo").each("status")).containsOnly("undone");
        assertThat(statuses(tickets)).containsExactly("open");
    }

    @Test
    void itCountsTheCostSoFarAndCanBeCancelledAndTakenUpAgain() {
        FakeModel model = FakeModel.with(
                "{price: {input: 10, output: 100}}", FakeTurn.inTurn(says("One."), FakeTurn.hangs(), says("More.")));
        TestFlow flow = model.flow(
                "{task: '{{ text }}'}", "{params: [{name: 'text', type: 'string'}], returns: ['lastMessage']}");
        TestBatch batch = TestBatch.ofSheet(ADMIN, flow, "?atOnce=1", "text\na\nb\nc\n");
        Awaitility.await()
                .pollInterval(Duration.ofMillis(20))
                .until(() -> model.requests().size() == 2);

        assertThat(batch.get().asObject().retain("status", "done", "total", "usage"))
                .isEqualTo(
                        json(
                                "{status: 'rehearsing', done: 1, total: 3, usage: {inputTokens: 100, outputTokens: 10, cost: 0.002}}"));
        assertThat(App.bean(Database.class)
                        .sql()
                        .fetchCount(
                                DSL.table("bulk_tasks"),
                                DSL.condition(
                                        "task_instance like ?",
                                        batch.each("run").get(1) + "%")))
                .isOne();
        assertThat(ADMIN.send("DELETE", batch.path(), null).refused(409)).contains("still rehearsing");

        assertThat(batch.after("cancel").each("status")).containsExactly("succeeded", "cancelled", "cancelled");
        assertThat(model.requests()).hasSize(2);
        assertThat(batch.after("retry").each("result/lastMessage")).containsExactly("One.", "More.", "More.");
        assertThat(batch.get().at("/usage/cost").toString()).isEqualTo("0.006");
    }

    @Test
    void aCommitSendsNothingThatWasHeldBack() {
        TicketClosingFlow closing = TicketClosingFlow.ofThree();
        TestBatch batch = TestBatch.ofSheet(ADMIN, closing.flow(), "", "reason\nold\n")
                .atRest()
                .after("commit");

        assertThat(batch.get().path("heldBack").intValue()).isEqualTo(2);
        assertThat(closing.statuses()).containsExactly("closed", "closed", "closed", "open");
        assertThat(closing.sent()).containsExactly(0, 0);
    }

    @Test
    void aDraftIsRunAsItWasAtTheStartAndWhatARowStartsIsCounted() {
        TestFlow started = App.flow("{}");
        TestFlow flow = App.flow(
                "{params: [{name: 'n', type: 'integer'}], variables: [{name: 'said', type: 'string', default: 'published'}], nodes: [{id: 'ask', type: 'approval', message: 'May I?'}, {id: 'start', type: 'runFlow', flow: '%s', action: 'main', async: true}]}",
                started.name());
        flow.edit("variables/0/default", Json.of("drafted"));
        TestBatch batch = TestBatch.ofSheet(ADMIN, flow, "?version=draft&atOnce=1", "n\n1\n2\n");
        flow.edit("variables/0/default", Json.of("edited since"));
        for (int row = 0; row < 2; row++) {
            int done = row;
            batch.until(now ->
                    now.path("done").intValue() == done && now.path("rows").has("approval"));
            Waits.approve(ADMIN, batch.rows().get(row));
        }

        assertThat(batch.atRest().each("result/said")).containsExactly("drafted", "drafted");
        assertThat(batch.get().asObject().retain("heldBack", "startedRuns"))
                .isEqualTo(json("{heldBack: 0, startedRuns: 2}"));
    }

    @Test
    void onlyAsManyRowsAskForApprovalAsRunAtOnce() {
        Client admin = App.user("admin");
        TestFlow flow = App.flow(
                "{params: [{name: 'n', type: 'integer'}], nodes: [{id: 'ask', type: 'approval', message: 'May I?'}]}");
        TestBatch batch = TestBatch.ofSheet(admin, flow, "?atOnce=2", "n\n1\n2\n3\n4\n");
        batch.until(now -> now.path("rows").equals(json("{approval: 2, pending: 2}")));

        Waits.approve(admin, batch.rows().get(0));
        batch.until(now -> now.path("rows").equals(json("{succeeded: 1, approval: 2, pending: 1}")));
        assertThat(Documents.each(admin.items("notifications"), "link"))
                .containsExactly("approvals?batch=" + batch.path().replace("batches/", ""));
        assertThat(batch.after("cancel").each("status"))
                .containsExactly("succeeded", "cancelled", "cancelled", "cancelled");
    }

    @Test
    void anObjectGoesToTheOneParamThatFitsOrToTheOneThatIsNamed() {
        String tickets = TestBatch.tickets(Store.OWN, "Desk");
        TestFlow flow = App.flow("""
{params: [{name: 'whole', type: 'json'}, {name: 'link', type: 'reference', class: '%s'}, {name: 'tone', type: 'string', required: true}],
 returns: ['whole', 'link', 'tone']}""", tickets);
        String start = TestBatch.startOf(flow);

        assertThat(ADMIN.post(start, json("{class: '%s'}", tickets)).refused(422))
                .contains("Say which one", "whole, link");
        assertThat(ADMIN.post(start, json("{class: '%s', param: 'whole'}", tickets))
                        .refused(422))
                .contains("tone is required");
        assertThat(ADMIN.post(TestBatch.startOf(App.flow("{}")), json("{class: '%s'}", tickets))
                        .refused(422))
                .contains("nothing that can take");

        JsonNode whole = TestBatch.ofClass(ADMIN, flow, "{class: '%s', param: 'whole', params: {tone: 'dry'}}", tickets)
                .atRest()
                .rows()
                .at("/0/result");
        assertThat(List.of(whole.at("/whole/title"), whole.get("tone")))
                .containsExactly(Json.of("Desk"), Json.of("dry"));
        assertThat(TestBatch.ofClass(ADMIN, flow, "{class: '%s', param: 'link', params: {tone: 'dry'}}", tickets)
                        .atRest()
                        .rows()
                        .at("/0/result/link"))
                .isEqualTo(whole.at("/whole/id"));
    }

    @Test
    void objectsAreReadUnderTheCallersGrantsAndABatchIsOnlyItsUsers() {
        String team = Documents.unique("team");
        Client editor = App.user("builder", team);
        String people =
                App.objectClass("""
{properties: [{name: 'name', type: 'string'}, {name: 'salary', type: 'integer'}],
 permissions: [{role: '%s', operations: ['read'], direct: true, properties: ['name'], where: [{property: 'name', op: 'ne', value: 'Boss'}]}]}""".formatted(team), "{name: 'Ada', salary: 7654321}", "{name: 'Boss', salary: 9}");
        TestFlow flow = App.flow("{params: [{name: 'person', type: 'json'}], returns: ['person']}");
        String sharing = "flows/%s/sharing".formatted(flow.name());
        ADMIN.send("PATCH", sharing, json("{editors: ['%s']}", team)).ok();

        TestBatch batch =
                TestBatch.ofClass(editor, flow, "{class: '%s'}", people).atRest();
        assertThat(batch.each("result/person/name")).containsExactly("Ada");
        assertThat(batch.rows() + editor.get(batch.path() + "/export").text())
                .doesNotContain("salary", "7654321", "Boss");

        Client colleague = App.user("builder", team);
        colleague.get(batch.path() + "/rows").is(404);
        assertThat(colleague.items("batches")).isEmpty();
        assertThat(each(editor.items("batches"), "id")).containsExactly(batch.id());
        ADMIN.send("PATCH", sharing, "{editors: []}").ok();
        editor.get(batch.path()).is(404);
    }

    @Test
    void aBatchStopsWhenItsFlowIsDeletedAndFollowsARename() {
        var gate = new CountDownLatch(1);
        FakeModel model = FakeModel.that(FakeTurn.after(gate, says("Done.")));
        TestFlow flow = model.flow("{}", "{params: [{name: 'n', type: 'integer'}]}");
        TestBatch batch = TestBatch.ofSheet(ADMIN, flow, "?atOnce=1", "n\n1\n2\n");
        Awaitility.await()
                .pollInterval(Duration.ofMillis(20))
                .until(() -> model.requests().size() == 1);

        String renamed = Documents.unique("renamed");
        ADMIN.send("PATCH", "flows/" + flow.name(), json("{name: '%s'}", renamed))
                .ok();
        assertThat(batch.get().path("flow").stringValue()).isEqualTo(renamed);
        ADMIN.send("DELETE", "flows/" + renamed, null).is(204);
        gate.countDown();

        assertThat(batch.atRest().get().path("stopped").stringValue()).isEqualTo("Its flow has been deleted.");
        assertThat(batch.each("status").getLast()).isEqualTo("cancelled");
        assertThat(model.requests()).hasSize(1);
    }

    @Test
    void erasingARunOrItsUserErasesWhatTheBatchHasOfThem() {
        Client admin = App.user("admin");
        TestBatch batch = TestBatch.ofSheet(
                        admin,
                        App.flow("{params: [{name: 'name', type: 'string'}], returns: ['name']}"),
                        "",
                        "name\nAda\nGrace\n")
                .atRest();

        ADMIN.post("runs/%s/erase".formatted(batch.each("run").getFirst()), null)
                .is(204);
        assertThat(batch.rows() + admin.get(batch.path() + "/export").text())
                .contains("Grace")
                .doesNotContain("Ada");

        ADMIN.post("users/%s/erase".formatted(admin.name()), null).ok();
        ADMIN.get(batch.path()).is(404);
    }

    @Test
    void aBatchKeepsItsRunsUntilItsLastCommitIsOldToo() {
        String tickets = TestBatch.tickets(Store.OWN, "Desk");
        TestBatch batch = TestBatch.ofClass(ADMIN, TestBatch.closing(tickets), ALL, tickets)
                .atRest();
        batch.after("commit");
        // Long ago, so that no other test's runs are as old.
        Instant then = Instant.parse("1999-01-01T00:00:00Z");
        OffsetDateTime ended = then.atOffset(ZoneOffset.UTC);
        UUID run = Ids.at(then);
        DSLContext sql = App.bean(Database.class).sql();
        sql.update(RUNS)
                .set(RUNS.ID, run)
                .set(RUNS.ENDED_AT, ended)
                .where(RUNS.ID.eq(UUID.fromString(batch.each("run").getFirst())))
                .execute();
        sql.update(BATCH_ROWS)
                .set(BATCH_ROWS.RUN_ID, run)
                .where(BATCH_ROWS.BATCH_ID.eq(UUID.fromString(batch.id())))
                .execute();
        sql.update(BATCHES)
                .set(BATCHES.LAST_ACTIVE_AT, ended)
                .where(BATCHES.ID.eq(UUID.fromString(batch.id())))
                .execute();

        App.bean(RunRetention.class).deleteRuns(then.plusSeconds(1));
        assertThat(batch.each("result/closed")).containsExactly("Desk");

        sql.update(BATCH_ROWS)
                .set(BATCH_ROWS.COMMITTED_AT, ended)
                .where(BATCH_ROWS.RUN_ID.eq(run))
                .execute();
        App.bean(RunRetention.class).deleteRuns(then.plusSeconds(1));
        ADMIN.get(batch.path()).is(404);
        ADMIN.get("runs/" + run).is(404);
    }

    @Test
    void rehearsalsAndACommitGoOnWhenTheirServerIsKilled() throws IOException {
        var gate = new CountDownLatch(1);
        FakeModel model =
                FakeModel.byTask((task, _) -> task.equals("b") ? FakeTurn.after(gate, says("b")) : says(task));
        TestFlow answering = model.flow(
                "{task: '{{ text }}'}", "{params: [{name: 'text', type: 'string'}], returns: ['lastMessage']}");
        String tickets = App.objectClass("{properties: [{name: 'title', type: 'string'}]}");
        TestFlow filing = App.flow("""
{params: [{name: 'title', type: 'string'}], dataSources: [{name: 'made', class: '%s'}], nodes: [
 {id: 'make', type: 'createObjects', dataSource: 'made', values: {title: '{{ title }}'}}, {id: 'save', type: 'persistObjects', dataSources: ['made']}]}""", tickets);
        TestBatch committing =
                TestBatch.ofSheet(ADMIN, filing, "", "title\na\nb\nc\n").atRest();
        Database database = App.bean(Database.class);

        try (OtherServer other = OtherServer.with(Map.of())) {
            var rehearsing = new TestBatch(
                    ADMIN,
                    TestBatch.ofSheet(other.admin(), answering, "?atOnce=1", "text\na\nb\nc\n")
                            .id());
            Awaitility.await()
                    .atMost(Duration.ofSeconds(30))
                    .until(() -> model.requests().size() == 2);
            Database.rolledBack(database.sql(), sql -> {
                // This lock holds the commit up at its second row.
                sql.execute(
                        "select 1 from runs where id = ?::uuid for update",
                        committing.each("run").get(1));
                other.admin().post(committing.path() + "/commit", "{}").is(202);
                committing.until(now -> now.path("applying").equals(json("{done: 1, total: 3}")));
                assertThat(sql.fetchCount(
                                BATCHES,
                                BATCHES.ID.in(UUID.fromString(committing.id()), UUID.fromString(rehearsing.id())),
                                BATCHES.OWNER.ne(App.bean(Cluster.class).serverId())))
                        .isPositive();
                return other.process().destroyForcibly().onExit().join();
            });
            gate.countDown();

            assertThat(rehearsing.atRest().each("result/lastMessage")).containsExactly("a", "b", "c");
            assertThat(answering.allRuns()).hasSize(3);
            assertThat(committing.atRest().each("status")).containsOnly("committed");
            assertThat(each(ADMIN.objects(tickets), "title")).containsExactlyInAnyOrder("a", "b", "c");
        }
    }
}
