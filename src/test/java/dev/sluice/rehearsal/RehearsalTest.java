package dev.sluice.rehearsal;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.TicketClosingFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class RehearsalTest {
    private static final List<String> AS_IT_WAS = List.of("open", "open", "open");
    private static final List<String> CLOSED = List.of("closed", "closed", "closed", "open");

    @Test
    void nothingIsSavedOrSentAndACommitSavesTheDataOnce() {
        var closing = TicketClosingFlow.ofThree();
        FinishedRun rehearsal = FinishedRun.rehearsalOf(closing.flow());
        assertThat(rehearsal.run().at("/result/lastMessage").stringValue()).isEqualTo("Closed three.");
        assertThat(closing.statuses()).isEqualTo(AS_IT_WAS);
        assertThat(each(rehearsal.changes(), "op")).containsExactlyInAnyOrder("update", "update", "update", "create");
        assertThat(each(rehearsal.preview().path("calls"), "kind")).containsExactly("http", "email");
        assertThat(rehearsal.preview().at("/calls/1/request/body").stringValue())
                .isEqualTo("Closed three.");
        assertThat(rehearsal.post("undo").refused(409)).contains("not been committed");

        closing.edit(0, "{title: 'Renamed'}");
        assertThat(rehearsal.post("commit").ok()).isEqualTo(json("{committed: 4}"));
        assertThat(closing.statuses()).isEqualTo(CLOSED);
        assertThat(each(ADMIN.objects(closing.tickets()), "title")).startsWith("Renamed");
        assertThat(closing.sent()).containsExactly(0, 0);
        assertThat(rehearsal.post("commit").refused(409)).contains("committed already");

        assertThat(rehearsal.post("undo").ok().path("undone").intValue()).isEqualTo(4);
        assertThat(closing.statuses()).isEqualTo(AS_IT_WAS);
        assertThat(each(ADMIN.items("audit?search=" + rehearsal.id()), "action"))
                .containsExactly("run.undone", "run.committed");
    }

    @Test
    void aConflictShowsBeforehandAndStopsAllOfTheCommit() {
        var closing = TicketClosingFlow.ofThree();
        FinishedRun rehearsal = FinishedRun.rehearsalOf(closing.flow());
        closing.edit(1, "{status: 'urgent'}");
        assertThat(rehearsal.preview().path("conflicts"))
                .singleElement()
                .matches(conflict -> conflict.path("current").equals(json("{status: 'urgent'}")));
        assertThat(rehearsal.post("commit").refused(409)).contains(closing.ids().get(1));
        assertThat(closing.statuses()).containsExactly("open", "urgent", "open");
        FinishedRun again = FinishedRun.of(rehearsal.post("rehearse").ok());
        rehearsal.post("discard").ok();
        assertThat(rehearsal.post("commit").refused(409)).contains("discarded");
        again.post("commit").ok();
        assertThat(closing.statuses()).isEqualTo(CLOSED);
    }

    @Test
    void ofManyCommitsAtOnceOneSaves() {
        var closing = TicketClosingFlow.ofThree();
        FinishedRun rehearsal = FinishedRun.rehearsalOf(closing.flow());
        assertThat(IntStream.range(0, 6)
                        .mapToObj(_ -> CompletableFuture.supplyAsync(
                                () -> rehearsal.post("commit").status(), Thread::startVirtualThread))
                        .toList()
                        .stream()
                        .map(CompletableFuture::join))
                .containsOnly(200, 409)
                .containsOnlyOnce(200);
        assertThat(closing.statuses()).isEqualTo(CLOSED);
    }

    @Test
    void itIsForEditorsOnTheirOwnRunsAndACommitNeedsTheirPresentGrants() {
        var closing = TicketClosingFlow.ofThree();
        String editors = unique("editors");
        Client editor = App.user("builder", editors, TicketClosingFlow.TEAM);
        Client runner = App.user(TicketClosingFlow.TEAM);
        ADMIN.send("PATCH", "flows/" + closing.flow().name() + "/sharing", json("{editors: ['%s']}", editors))
                .ok();
        runner.post(closing.flow().runs() + "?rehearse=true", "{}").is(403);
        FinishedRun runners = FinishedRun.of(closing.flow().run(runner, "{}"));
        Stream.of(runner, editor)
                .forEach(caller ->
                        caller.post("runs/" + runners.id() + "/undo", "{}").is(403));
        runners.post("undo").ok();

        FinishedRun own = FinishedRun.of(
                editor.post(closing.flow().runs() + "?rehearse=true", "{}").ok());
        ADMIN.send("PATCH", "users/" + editor.name(), json("{roles: ['builder', '%s']}", editors))
                .ok();
        editor.post("runs/" + own.id() + "/commit", "{}").is(403);
        assertThat(closing.statuses()).isEqualTo(AS_IT_WAS);
    }

    @Test
    void aMisspelledFlagNeverGivesARealRun() {
        var closing = TicketClosingFlow.ofThree();
        Stream.of("?rehearsal=true", "?rehearse=yes", "?rehearse=true&rehearse=true")
                .forEach(query -> assertThat(
                                ADMIN.post(closing.flow().runs() + query, "{}").status())
                        .isBetween(400, 422));
        assertThat(closing.flow().allRuns()).isEmpty();
    }

    @Test
    void runsThatItStartsAreRehearsalsAndReadWhatItStaged() {
        String things = App.objectClass("{properties: [{name: 'n', type: 'integer'}]}");
        String make =
                "{id: 'make', type: 'createObjects', dataSource: 'things', values: {n: '{{ things.length }}'}}, {id: 'save', type: 'persistObjects', dataSources: ['things']}";
        TestFlow child = App.flow(
                "{dataSources: [{name: 'things', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 'things'}, %s]}",
                things, make);
        FinishedRun parent = FinishedRun.rehearsalOf(App.flow(
                "{dataSources: [{name: 'things', class: '%s'}], nodes: [%s, {id: 'start', type: 'runFlow', flow: '%s', action: 'main', async: true}]}",
                things, make, child.name()));
        FinishedRun started = FinishedRun.of(child.untilRuns("succeeded").getFirst());
        assertThat(started.run().path("rehearsal").booleanValue()).isTrue();
        assertThat(Stream.of(parent, started).map(past -> each(past.changes(), "after/n")))
                .containsExactly(List.of("0"), List.of("1"));
        assertThat(ADMIN.objects(things)).isEmpty();
    }

    @Test
    void onlyACommitAndAnUndoSetOffDataChange() {
        var closing = TicketClosingFlow.ofThree();
        String robot = App.account();
        ADMIN.send("PATCH", "users/" + robot, json("{roles: ['%s', '%s']}", robot, TicketClosingFlow.TEAM))
                .ok();
        TestFlow watcher = App.triggered(
                robot,
                "{type: 'dataChange', class: '%s', on: ['create', 'delete']}".formatted(closing.tickets()),
                "{}");
        FinishedRun rehearsal = FinishedRun.rehearsalOf(closing.flow());
        assertThat(watcher.allRuns()).isEmpty();
        rehearsal.post("commit").ok();
        watcher.untilRuns("succeeded");
        rehearsal.post("undo").ok();
        watcher.untilRuns("succeeded", "succeeded");
    }

    @Test
    void approvalsStillAskAndAYesSendsNothing() {
        RefundAgent refunds = RefundAgent.of("{approval: 'person'}", 40);
        JsonNode run =
                ADMIN.post(refunds.flow().runs() + "?rehearse=true", "{}").is(202);
        assertThat(Waits.approve(ADMIN, run).path("rehearsal").booleanValue()).isTrue();
        assertThat(each(FinishedRun.of(ADMIN.until("succeeded", run)).preview().path("calls"), "request/body"))
                .containsExactly("{\"amount\":40}");
        assertThat(refunds.paid()).isEmpty();
    }

    @Test
    void aRehearsalThatIsResumedStillReadsItsOwnWrites() {
        String things = App.objectClass("{properties: [{name: 'n', type: 'integer'}]}");
        TestFlow flow = App.flow("""
                {dataSources: [{name: 'things', class: '%s'}], returns: ['things'], nodes: [
                  {id: 'make', type: 'createObjects', dataSource: 'things', values: {n: 1}}, {id: 'save', type: 'persistObjects', dataSources: ['things']},
                  {id: 'ask', type: 'approval', message: 'Go on?'}, {id: 'read', type: 'readObjects', dataSource: 'things'}]}""", things);
        JsonNode run = ADMIN.post(flow.runs() + "?rehearse=true", "{}").is(202);
        Waits.approve(ADMIN, run);
        assertThat(each(ADMIN.until("succeeded", run).at("/result/things"), "n"))
                .containsExactly("1");
        assertThat(ADMIN.objects(things)).isEmpty();
    }

    @Test
    void aSaveAfterStagedDeletesOfAnObjectAndItsReferrerGoesThrough() {
        String customers =
                App.objectClass("{properties: [{name: 'name', type: 'string', unique: true}]}", "{name: 'Ada'}");
        String orders = App.objectClass(
                "{properties: [{name: 'customer', type: 'reference', class: '%s'}]}".formatted(customers),
                "{customer: %s}".formatted(ADMIN.objects(customers).at("/0/id")));
        FinishedRun rehearsal = FinishedRun.rehearsalOf(App.flow("""
        {dataSources: [{name: 'customers', class: '%s'}, {name: 'orders', class: '%s'}], nodes: [
          {id: 'r1', type: 'readObjects', dataSource: 'orders'}, {id: 'd1', type: 'deleteObjects', dataSource: 'orders'},
          {id: 'r2', type: 'readObjects', dataSource: 'customers'}, {id: 'd2', type: 'deleteObjects', dataSource: 'customers'},
          {id: 'again', type: 'createObjects', dataSource: 'customers', values: {name: 'Ada'}},
          {id: 'save', type: 'persistObjects', dataSources: ['customers']},
          {id: 'order', type: 'createObjects', dataSource: 'orders', values: {customer: '{{ customers[0].id }}'}},
          {id: 'saveOrder', type: 'persistObjects', dataSources: ['orders']}]}""", customers, orders));

        assertThat(rehearsal.run().path("error")).isEqualTo(Json.NULL);
        assertThat(rehearsal.post("commit").ok()).isEqualTo(json("{committed: 4}"));
    }

    @Test
    void whatACalledFlowDidIsCommittedUndoneAndForkedOnlyByItsEditors() {
        var closing = TicketClosingFlow.ofThree();
        String viewers = unique("viewers");
        Client editor = App.user("builder", viewers, TicketClosingFlow.TEAM);
        ADMIN.send("PATCH", "flows/" + closing.flow().name() + "/sharing", json("{viewers: ['%s']}", viewers))
                .ok();
        String caller = unique("caller");
        editor.apply(
                        "flows",
                        json(
                                "{name: '%s', actions: [{name: 'main', runBy: ['%s'], nodes: [{id: 'call', type: 'runFlow', flow: '%s', action: 'main'}]}]}",
                                caller, viewers, closing.flow().name()))
                .ok();
        String runs = "flows/" + caller + "/actions/main/runs";
        String rehearsal = "runs/"
                + FinishedRun.of(editor.post(runs + "?rehearse=true", "{}").ok())
                        .id();
        FinishedRun real = FinishedRun.of(editor.post(runs, "{}").ok());

        assertThat(List.of(rehearsal + "/commit", "runs/" + real.id() + "/undo", rehearsal + "/fork"))
                .allSatisfy(route ->
                        assertThat(editor.post(route, "{}").refused(403)).contains("a flow that you don't edit"));
        assertThat(real.keepAs("calls").path("warnings").toString()).contains("another flow");
        real.post("undo").ok();
    }
}
