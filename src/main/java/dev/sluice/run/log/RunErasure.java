package dev.sluice.run.log;

import static dev.sluice.server.jooq.Tables.BATCH_ROWS;
import static dev.sluice.server.jooq.Tables.FILES;
import static dev.sluice.server.jooq.Tables.PINS;
import static dev.sluice.server.jooq.Tables.RULES;
import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.catalog.tests.KeptTests;
import dev.sluice.flow.Event;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.RunOrigin;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.JournalRows;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.live.WorkerStore;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.value.Json;
import dev.sluice.value.Timeouts;
import dev.sluice.value.memory.Memory;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Service;

/**
 * Takes the content out of runs. Each keeps who ran what and when, how it ended and what it used, and its idempotency key,
 * so that a request that is repeated still starts nothing.
 */
@Service
public class RunErasure {
    private static final Condition MARKED = DSL.condition(RUNS.ERASE_REQUESTED);
    private static final int AT_A_TIME = 200;
    private static final Duration PATIENCE = Duration.ofSeconds(2);

    private final Database database;
    private final Runner runner;
    private final Runs runs;

    RunErasure(Database database, Runner runner, Runs runs, PeriodicTasks periodicTasks) {
        this.database = database;
        this.runner = runner;
        this.runs = runs;
        periodicTasks.every(Duration.ofSeconds(5), "erase runs", this::sweep);
    }

    public void eraseRun(User caller, UUID id) {
        runs.get(caller, id);
        caller.requireAdmin("erase a run");
        database.transaction(sql -> mark(sql, RUNS.ID.eq(firstOfItsRow(sql, id)))
                + Audit.add(sql, caller.name(), Audit.Action.RUN_ERASED, id, ""));
        finish();
    }

    /** Every rehearsal of a batch's row has that row's input, and is the child of the one before. Any other run is its own first. */
    private static UUID firstOfItsRow(DSLContext sql, UUID id) {
        // The batch may have been deleted, and a rehearsal may have no log, so either one is enough.
        boolean isOfARow = sql.resultQuery("""
                with recursive later(id) as (select {0} union select r.id from runs r join later on r.parent = later.id)
                select 1 from batch_rows where run_id in (select id from later)""", DSL.val(id)).fetchAny() != null
                || JournalReader.of(sql, id)
                        .first()
                        .map(entry -> entry.outcome(Event.RunStarted.class).origin())
                        .filter(origin -> origin.depth() == 0)
                        .map(RunOrigin::rehearsal)
                        .map(Rehearsal::batch)
                        .isPresent();
        if (!isOfARow) return id;
        return sql.resultQuery("""
                with recursive earlier(id, parent, steps) as (select id, parent, 0 from runs where id = {0}
                    union select r.id, r.parent, steps + 1 from runs r join earlier on r.id = earlier.parent)
                select id from earlier order by steps desc limit 1""", DSL.val(id)).fetchOptional(0, UUID.class).orElse(id);
    }

    /** These, and those that they started as the same caller. Once the transaction commits, they will be erased whatever happens. */
    public static int mark(DSLContext transaction, Condition which) {
        return transaction.execute("""
                with recursive family(id, user_id) as (select id, user_id from runs where {0}
                    union select r.id, r.user_id from runs r join family on r.parent = family.id and r.user_id = family.user_id and r.automation is null)
                update runs set erase_requested = true where id in (select id from family)""", which);
    }

    /** Erases what is marked. A run that is under way is cancelled first, and is erased later if it takes long to stop. */
    public void finish() {
        Timeouts.await(PATIENCE, () -> !sweep());
    }

    /** Gives whether any is left. */
    private boolean sweep() {
        DSLContext sql = database.sql();
        sql.select(RUNS.ID)
                .from(RUNS)
                .where(MARKED, RunRows.UNDER_WAY, RUNS.CANCEL_REQUESTED.isFalse())
                .fetch(RUNS.ID)
                .forEach(runner::cancel);
        for (int erased = AT_A_TIME; erased == AT_A_TIME; ) erased = database.transaction(RunErasure::eraseSome);
        return sql.fetchExists(RUNS, MARKED);
    }

    private static int eraseSome(DSLContext sql) {
        List<UUID> ids = sql.select(RUNS.ID)
                .from(RUNS)
                .where(MARKED, DSL.not(RunRows.UNDER_WAY))
                .limit(AT_A_TIME)
                .forNoKeyUpdate()
                .skipLocked()
                .fetch(RUNS.ID);
        if (ids.isEmpty()) return 0;
        // One may have been started while its parent was being cancelled.
        mark(sql, RUNS.ID.in(ids));
        JournalRows.erase(sql, ids);
        KeptTests.erase(sql, ids.toArray(UUID[]::new));
        sql.update(BATCH_ROWS)
                .setNull(BATCH_ROWS.INPUT)
                .setNull(BATCH_ROWS.ERROR)
                .setNull(BATCH_ROWS.CONFLICT)
                .set(BATCH_ROWS.TICKED, false)
                .where(BATCH_ROWS.RUN_ID.in(ids))
                .execute();
        sql.deleteFrom(PINS).where(PINS.RUN_ID.in(ids)).execute();
        sql.deleteFrom(RULES).where(RULES.PROPOSED_IN.in(ids)).execute();
        sql.deleteFrom(FILES)
                .where(FILES.RUN_ID.in(ids), FILES.OBJECT_ID.isNull(), FILES.CONVERSATION_ID.isNull())
                .execute();
        // One at a time, as each may have a large result.
        for (UUID id : ids) {
            Run erased = Memory.scoped(
                    () -> RunRows.summary(RunRows.find(sql, RUNS.ID.eq(id)).orElseThrow())
                            .erased());
            new WorkerStore(sql).erase(erased);
            sql.update(RUNS)
                    .set(RUNS.SUMMARY, Json.bytes(erased))
                    .setNull(RUNS.RESPONSE)
                    .setNull(RUNS.TAGS)
                    .setNull(RUNS.TOOLS)
                    .set(RUNS.ERASE_REQUESTED, false)
                    .where(RUNS.ID.eq(id))
                    .execute();
        }
        return ids.size();
    }
}
