package dev.sluice.batch;

import static dev.sluice.server.jooq.Tables.APPROVALS;
import static dev.sluice.server.jooq.Tables.BATCH_ROWS;
import static dev.sluice.server.jooq.Tables.RUNS;
import static dev.sluice.server.jooq.Tables.WORKERS;

import dev.sluice.access.Users;
import dev.sluice.model.Usage;
import dev.sluice.rehearsal.ChangeReports;
import dev.sluice.run.journal.Exchange;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.live.WorkerStore;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.BatchRowsRecord;
import dev.sluice.server.jooq.tables.records.BatchesRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.MemoryRefusal;
import java.util.List;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.UpdateSetMoreStep;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Notes at a batch's row how its rehearsal is going, so that a batch is counted and filtered without reading its runs. */
@Component
record RowOutcomes(Database database, Users users, ChangeReports reports) {
    /** @param problem why it has nothing that could be committed */
    private record Counts(
            int changes, int heldBack, @Nullable String problem) {}

    /** Gives whether the rehearsal has ended. */
    boolean note(BatchesRecord batch, int number, UUID id) {
        DSLContext sql = database.sql();
        Condition row = BatchTables.row(batch.getId(), number)
                .and(BATCH_ROWS.RUN_ID.eq(id))
                .and(BatchTables.IN_REHEARSAL);
        Run run = RunRows.find(sql, RUNS.ID.eq(id)).map(RunRows::summary).orElse(null);
        if (run == null) {
            sql.update(BATCH_ROWS)
                    .set(BATCH_ROWS.STATUS, BatchRow.Status.FAILED.toString())
                    .set(BATCH_ROWS.ERROR, "Its run has been deleted.")
                    .where(row)
                    .execute();
            return true;
        }

        Usage usage = run.usage()
                .plus(new WorkerStore(sql).usageInBackgroundOf(List.of(run)).getOrDefault(id, Usage.NONE));
        if (run.status().hasEnded()) {
            Counts counts = count(batch, id);
            database.transaction(transaction -> end(transaction, row, id, usage, counts));
            return true;
        }

        boolean asks = sql.fetchExists(APPROVALS, APPROVALS.RUN_ID.eq(id), APPROVALS.ANSWER.isNull());
        BatchRow.Status status = asks
                ? BatchRow.Status.APPROVAL
                : run.status() == Run.Status.WAITING ? BatchRow.Status.WAITING : BatchRow.Status.RUNNING;
        update(sql, status, usage)
                .where(
                        row,
                        BATCH_ROWS
                                .STATUS
                                .ne(status.toString())
                                .or(BATCH_ROWS
                                        .INPUT_TOKENS
                                        .plus(BATCH_ROWS.OUTPUT_TOKENS)
                                        .ne(usage.tokens())))
                .execute();
        return false;
    }

    /** Also what its user may not see, which a run's page counts too. */
    private Counts count(BatchesRecord batch, UUID run) {
        try {
            ChangeReports.Outline outline =
                    reports.outline(users.get(batch.getUserId()).unrestricted(), run);
            return new Counts(
                    outline.changes().size(),
                    (int) outline.calls().stream()
                            .filter(call -> !call.kind().equals(Exchange.RUN))
                            .count(),
                    null);
        } catch (Failure | MemoryRefusal refused) {
            return new Counts(0, 0, RowFailures.own(refused).inWords());
        }
    }

    private static int end(DSLContext transaction, Condition row, UUID id, Usage usage, Counts counts) {
        // Someone may commit or erase it on its own page at this moment. With the lock, that either shows here or finds
        // the row ended.
        Run run = RunRows.summary(
                transaction.selectFrom(RUNS).where(RUNS.ID.eq(id)).forShare().fetchSingle());
        Run.Fate fate = run.changes();
        BatchRow.Status status = fate != null
                ? BatchRow.Status.of(fate)
                : switch (run.status()) {
                    case SUCCEEDED -> BatchRow.Status.SUCCEEDED;
                    case FAILED -> BatchRow.Status.FAILED;
                    default -> BatchRow.Status.CANCELLED;
                };
        // The changes of a worker that it waited for are its own.
        int startedRuns = transaction.fetchCount(
                RUNS,
                RUNS.PARENT.eq(id),
                RUNS.AUTOMATION.isNull(),
                DSL.notExists(
                        DSL.selectOne().from(WORKERS).where(WORKERS.RUN_ID.eq(RUNS.ID), WORKERS.BACKGROUND.isFalse())));
        Failure.Info error = run.error();

        var update = update(transaction, status, usage)
                .set(BATCH_ROWS.CHANGES, counts.changes())
                .set(BATCH_ROWS.HELD_BACK, counts.heldBack())
                .set(BATCH_ROWS.STARTED_RUNS, startedRuns)
                .set(
                        BATCH_ROWS.ERROR,
                        BatchTables.message(
                                error != null && run.status() == Run.Status.FAILED
                                        ? error.message()
                                        : counts.problem()))
                .set(BATCH_ROWS.TICKED, status == BatchRow.Status.SUCCEEDED && counts.changes() > 0);
        return (fate == Run.Fate.COMMITTED ? update.set(BATCH_ROWS.COMMITTED_AT, RowFates.NOW) : update)
                .where(row)
                .execute();
    }

    private static UpdateSetMoreStep<BatchRowsRecord> update(DSLContext sql, BatchRow.Status status, Usage usage) {
        return sql.update(BATCH_ROWS)
                .set(BATCH_ROWS.STATUS, status.toString())
                .set(BATCH_ROWS.INPUT_TOKENS, usage.inputTokens())
                .set(BATCH_ROWS.OUTPUT_TOKENS, usage.outputTokens())
                .set(BATCH_ROWS.COST, usage.cost());
    }
}
