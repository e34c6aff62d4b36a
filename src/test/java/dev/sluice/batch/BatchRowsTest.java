package dev.sluice.batch;

import static dev.sluice.server.jooq.Tables.BATCH_ROWS;
import static dev.sluice.server.jooq.Tables.RUNS;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.says;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.flow.Event;
import dev.sluice.flow.provenance.Label;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.Store;
import dev.sluice.testing.TeamDatabase;
import dev.sluice.testing.TestBatch;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Failure;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What becomes of a batch's rows when something else happens meanwhile. */
class BatchRowsTest {
    private static final String ASK = "{id: 'ask', type: 'approval', message: 'May I?'}";
    private final DSLContext sql = App.bean(Database.class).sql();

    private static TestBatch asking(TestBatch batch) {
        batch.until(now -> now.path("rows").has("approval"));
        return batch;
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            {name: 'note', type: 'string', gdpr: 'personal'}      | note has been marked gdpr
            {name: 'remark', renamedFrom: 'note', type: 'string'} | note has been renamed
            {name: 'note', type: 'integer'}                       | note has been changed
            {name: 'other', type: 'string'}                       | note has been removed
            """)
    void aChangeToAClassStopsTheBatchForGood(String property, String why) {
        String things = App.objectClass("{properties: [{name: 'note', type: 'string'}]}", "{}", "{}");
        // The one names the class, and the other only gets its objects.
        TestBatch batch = asking(
                why.endsWith("gdpr")
                        ? TestBatch.ofSheet(
                                ADMIN,
                                App.flow(
                                        "{params: [{name: 'n', type: 'integer'}], dataSources: [{name: 'all', class: '%s'}], nodes: [%s]}",
                                        things, ASK),
                                "?atOnce=1",
                                "n\n1\n2\n")
                        : TestBatch.ofClass(
                                ADMIN,
                                App.flow("{params: [{name: 'thing', type: 'json'}], nodes: [%s]}", ASK),
                                "{class: '%s', atOnce: 1}",
                                things));
        ADMIN.post("apply?force=true", json("{format: 1, classes: [{name: '%s', properties: [%s]}]}", things, property))
                .ok();
        Waits.approve(ADMIN, batch.rows().get(0));

        assertThat(batch.atRest().get().path("stopped").asString()).contains(why);
        assertThat(batch.each("status")).containsExactly("succeeded", "cancelled");
        assertThat(ADMIN.post(batch.path() + "/retry", "{}").refused(409)).contains(why);
    }

    @Test
    void aCellIsOutsideTextAndAValueForEveryRowIsVouchedFor() {
        TestFlow flow = App.flow("{params: [{name: 'link', type: 'string'}, {name: 'tone', type: 'string'}]}");
        TestBatch batch = TestBatch.ofSheet(
                        ADMIN, flow, "?params=" + Client.encoded(json("{tone: 'dry'}")), "link\nplanted\n")
                .atRest();

        Event.RunStarted started = JournalReader.of(
                        sql, UUID.fromString(batch.each("run").getFirst()))
                .first()
                .orElseThrow()
                .outcome(Event.RunStarted.class);
        assertThat(requireNonNull(started.params().provenance()).labels())
                .containsEntry("link", Label.PRIVATE)
                .containsEntry("tone", Label.VOUCHED);
    }

    @Test
    void whatARowLeavesUnderWayIsPaidForAndStopped() {
        FakeModel model = FakeModel.with("{price: {input: 10, output: 100}}", says("Done."));
        TestFlow last = model.flow("{}", "{}");
        String start = "{id: 'start', type: 'runFlow', flow: '%s', action: 'main', async: true}";
        TestFlow middle = App.flow(
                "{nodes: [%s, %s, {id: 'again', type: 'approval', message: 'More?'}]}",
                ASK, start.formatted(last.name()));
        TestFlow flow = App.flow(
                "{params: [{name: 'n', type: 'integer'}], nodes: [%s, {id: 'no', type: 'throw', message: 'No.'}]}",
                start.formatted(middle.name()));
        TestBatch batch = TestBatch.ofSheet(ADMIN, flow, "", "n\n1\n");
        batch.until(now -> now.path("done").intValue() == 1);

        Waits.approve(ADMIN, middle.untilRuns("waiting").getFirst());
        assertThat(batch.until(now -> now.at("/usage/cost").toString().equals("0.002"))
                        .path("status")
                        .stringValue())
                .isEqualTo("rehearsing");

        ADMIN.post(batch.path() + "/retry", "{}").ok();
        batch.until(now -> now.path("done").intValue() == 1);
        assertThat(middle.allRuns())
                .hasSize(2)
                .filteredOn(run -> run.path("status").stringValue().equals("cancelled"))
                .hasSize(1);
        assertThat(batch.after("cancel").get().at("/usage/cost").toString()).isEqualTo("0.002");
        middle.untilRuns("cancelled", "cancelled");
    }

    @Test
    void aReadAndACommitThatMeetADeadlockAreTriedAgain() {
        String tickets = TestBatch.tickets(Store.POSTGRESQL, "Broken");
        TestBatch batch = TestBatch.ofClass(ADMIN, TestBatch.closing(tickets), "{class: '%s'}", tickets)
                .atRest();
        TeamDatabase team = Store.POSTGRESQL.database();
        // A row's object is read twice before its run. Each of those fails once, and so does the first write.
        team.sql("""
                create sequence %1$s_reads; create sequence %1$s_writes;
                create function %1$s_read() returns boolean language plpgsql as $$ begin
                    if nextval('%1$s_reads') in (1, 3) then raise deadlock_detected; end if; return true; end $$;
                create function %1$s_write() returns trigger language plpgsql as $$ begin
                    if nextval('%1$s_writes') = 1 then raise deadlock_detected; end if; return new; end $$;
                create trigger failing before update on "%1$s" for each row execute function %1$s_write();
                alter table "%1$s" enable row level security;
                create policy failing on "%1$s" using (%1$s_read())""", tickets);

        assertThat(batch.after("retry").each("error")).containsExactly("It is beyond repair.");
        batch.tick("{rows: [1], ticked: true}");
        assertThat(batch.after("commit").each("status")).containsExactly("committed");
        assertThat(team.sql(
                        "select last_value from %1$s_writes union all select least(last_value, 5) from %1$s_reads",
                        tickets))
                .containsExactly("2", "5");
    }

    @Test
    void aFailureThatMayPassIsFinalInTheEnd() {
        var tries = new RowTries();
        Failure passing = Failure.conflict("Try again.").retryable(true);

        assertThat(tries.putOff(1, Failure.conflict("No."))).isFalse();
        assertThat(IntStream.range(0, 100).takeWhile(_ -> tries.putOff(1, passing)))
                .hasSize(8);
        assertThat(tries.putOff(2, passing)).isTrue();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void erasingARowsRunErasesItsEarlierRehearsals(boolean isBatchDeleted) {
        TestFlow flow = App.flow(
                "{params: [{name: 'name', type: 'string'}], nodes: [{id: 'no', type: 'throw', message: 'Not {{ name }}.'}]}");
        TestBatch batch = TestBatch.ofSheet(ADMIN, flow, "", "name\nAda\n")
                .atRest()
                .after("retry")
                .after("retry");
        String latest = batch.each("run").getFirst();
        if (isBatchDeleted) ADMIN.send("DELETE", batch.path(), null).is(204);
        assertThat(flow.allRuns()).hasSize(3).allMatch(run -> run.toString().contains("Ada"));

        ADMIN.post("runs/%s/erase".formatted(latest), null).is(204);
        assertThat(flow.allRuns()).hasSize(3).noneMatch(run -> run.toString().contains("Ada"));
    }

    @Test
    void aRowThatLosesItsInputAsItEndsIsNotTicked() {
        TestFlow flow = App.flow("""
{params: [{name: 'n', type: 'integer'}], dataSources: [{name: 'made', class: '%s'}], nodes: [%s,
 {id: 'make', type: 'createObjects', dataSource: 'made', values: {title: 'New'}}, {id: 'save', type: 'persistObjects', dataSources: ['made']}]}""", TestBatch.tickets(Store.OWN), ASK);
        TestBatch batch = asking(TestBatch.ofSheet(ADMIN, flow, "", "n\n1\n"));
        // As an erasure leaves it that comes after its changes have been counted.
        sql.update(BATCH_ROWS)
                .setNull(BATCH_ROWS.INPUT)
                .where(BATCH_ROWS.BATCH_ID.eq(UUID.fromString(batch.id())))
                .execute();
        Waits.approve(ADMIN, batch.rows().get(0));

        assertThat(batch.atRest().rows().get(0).asObject().retain("changed", "ticked"))
                .isEqualTo(json("{ticked: false, changed: 1}"));
    }

    @Test
    void erasingAUserLocksARunBeforeItsRow() {
        Client admin = App.user("admin");
        TestBatch batch = TestBatch.ofSheet(admin, App.flow("{params: [{name: 'n', type: 'integer'}]}"), "", "n\n1\n")
                .atRest();
        UUID run = UUID.fromString(batch.each("run").getFirst());

        var erasing = Database.rolledBack(sql, commit -> {
            commit.selectFrom(RUNS).where(RUNS.ID.eq(run)).forNoKeyUpdate().fetchSingle();
            Object holder = commit.fetchValue("select pg_backend_pid()");
            var begun = CompletableFuture.supplyAsync(
                    () -> ADMIN.post("users/%s/erase".formatted(admin.name()), null), Thread::startVirtualThread);
            Awaitility.await()
                    .pollInterval(Duration.ofMillis(20))
                    .until(() -> sql.fetchExists(
                            DSL.table("pg_stat_activity"), DSL.condition("? = any(pg_blocking_pids(pid))", holder)));
            commit.selectFrom(BATCH_ROWS)
                    .where(BATCH_ROWS.RUN_ID.eq(run))
                    .forNoKeyUpdate()
                    .noWait()
                    .fetchSingle();
            return begun;
        });
        erasing.join().ok();
        ADMIN.get(batch.path()).is(404);
    }
}
