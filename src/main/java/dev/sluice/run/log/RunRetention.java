package dev.sluice.run.log;

import static dev.sluice.server.jooq.Tables.BATCHES;
import static dev.sluice.server.jooq.Tables.BATCH_ROWS;
import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.data.DataGate;
import dev.sluice.run.journal.JournalRows;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.Settings;
import dev.sluice.value.Ids;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/** Deletes the runs that ended long ago, and the files that runs made and never saved. */
@Component
public class RunRetention {
    private static final int AT_A_TIME = 500;

    /** An upload is staged a moment before its run is stored. */
    private static final Duration FILE_GRACE = Duration.ofMinutes(5);

    private final Database database;

    RunRetention(Database database, DataGate data, Settings settings, PeriodicTasks periodicTasks) {
        this.database = database;

        if (settings.keepRunsDays() > 0)
            periodicTasks.every(
                    Duration.ofHours(1),
                    "delete old runs",
                    () -> deleteRuns(Instant.now().minus(Duration.ofDays(settings.keepRunsDays()))));
        periodicTasks.every(
                FILE_GRACE,
                "delete unsaved files",
                () -> data.sweepFiles(Instant.now().minus(FILE_GRACE)));
    }

    /** A few at a time, so that no transaction is long. Servers that do this together skip each other's rows. */
    public void deleteRuns(Instant endedBefore) {
        deleteBatches(endedBefore.atOffset(ZoneOffset.UTC));

        // A run begins before it ends, so its id bounds the search. Each batch goes on after the last, past the dead
        // rows that that left.
        UUID end = Ids.firstAt(endedBefore.plusMillis(1));
        for (UUID after = new UUID(0, 0); ; ) {
            Condition old = DSL.and(
                    RUNS.ID.gt(after),
                    RUNS.ID.lt(end),
                    RUNS.ENDED_AT.lt(endedBefore.atOffset(ZoneOffset.UTC)),
                    DSL.notExists(DSL.selectOne().from(BATCH_ROWS).where(BATCH_ROWS.RUN_ID.eq(RUNS.ID))));
            UUID[] deleted = database.transaction(sql -> delete(sql, old));
            if (deleted.length < AT_A_TIME) return;
            after = deleted[AT_A_TIME - 1];
        }
    }

    /** A batch keeps all its runs until it goes itself, so it is never left with only some that can be committed or undone. */
    private void deleteBatches(OffsetDateTime idleSince) {
        Condition old = DSL.and(
                BATCHES.REHEARSING.isFalse(),
                BATCHES.APPLYING.isNull(),
                BATCHES.LAST_ACTIVE_AT.lt(idleSince),
                DSL.notExists(DSL.selectOne()
                        .from(BATCH_ROWS)
                        .where(BATCH_ROWS.BATCH_ID.eq(BATCHES.ID), BATCH_ROWS.COMMITTED_AT.ge(idleSince))));
        for (UUID id :
                database.sql().select(BATCHES.ID).from(BATCHES).where(old).fetch(BATCHES.ID))
            database.sql().deleteFrom(BATCHES).where(BATCHES.ID.eq(id), old).execute();
    }

    /** For one that has ended, and of which nothing is worth keeping. */
    public void deleteRun(UUID id) {
        database.transaction(sql -> delete(sql, RUNS.ID.eq(id)));
    }

    private static UUID[] delete(DSLContext transaction, Condition old) {
        UUID[] ids = transaction
                .select(RUNS.ID)
                .from(RUNS)
                .where(old)
                .orderBy(RUNS.ID)
                .limit(AT_A_TIME)
                .forUpdate()
                .skipLocked()
                .fetchArray(RUNS.ID);
        JournalRows.delete(transaction, ids);
        transaction.deleteFrom(RUNS).where(RUNS.ID.eq(DSL.any(ids))).execute();
        return ids;
    }
}
