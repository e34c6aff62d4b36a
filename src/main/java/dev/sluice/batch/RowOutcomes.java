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
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.BatchRowsRecord;
import dev.sluice.server.jooq.tables.records.BatchesRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.MemoryRefusal;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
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

        RunFamily family = RunFamily.of(sql, id);
        Usage usage = family.usage();
        if (run.status().hasEnded()) {
            Counts counts = count(batch, id);
            database.transaction(transaction -> end(transaction, row, id, family, counts));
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

    /** For a row whose rehearsal has ended before the runs that it started. Gives those that are still under way. */
    List<UUID> follow(UUID batch, int number, UUID run) {
        RunFamily family = RunFamily.of(database.sql(), run);
        update(database.sql(), family.usage())
                .set(BATCH_ROWS.FOLLOWED_AT, followedAt(family))
                .where(BatchTables.row(batch, number), BATCH_ROWS.RUN_ID.eq(run))
                .execute();
        return family.underWay();
    }

    private static Field<OffsetDateTime> followedAt(RunFamily family) {
        return family.underWay().isEmpty() ? DSL.castNull(BATCH_ROWS.FOLLOWED_AT) : RowFates.NOW;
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

    private static int end(DSLContext transaction, Condition row, UUID id, RunFamily family, Counts counts) {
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

        var update = update(transaction, status, family.usage())
                .set(BATCH_ROWS.FOLLOWED_AT, followedAt(family))
                .set(BATCH_ROWS.CHANGES, counts.changes())
                .set(BATCH_ROWS.HELD_BACK, counts.heldBack())
                .set(BATCH_ROWS.STARTED_RUNS, startedRuns)
                .set(
                        BATCH_ROWS.ERROR,
                        BatchTables.message(
                                error != null && run.status() == Run.Status.FAILED
                                        ? error.message()
                                        : counts.problem()))
                // It may have been erased since its changes were counted.
                .set(
                        BATCH_ROWS.TICKED,
                        status == BatchRow.Status.SUCCEEDED && counts.changes() > 0
                                ? BATCH_ROWS.INPUT.isNotNull()
                                : DSL.falseCondition());
        return (fate == Run.Fate.COMMITTED ? update.set(BATCH_ROWS.COMMITTED_AT, RowFates.NOW) : update)
                .where(row)
                .execute();
    }

    static UpdateSetMoreStep<BatchRowsRecord> update(DSLContext sql, BatchRow.Status status, Usage usage) {
        return update(sql, usage).set(BATCH_ROWS.STATUS, status.toString());
    }

    private static UpdateSetMoreStep<BatchRowsRecord> update(DSLContext sql, Usage usage) {
        return sql.update(BATCH_ROWS)
                .set(BATCH_ROWS.INPUT_TOKENS, usage.inputTokens())
                .set(BATCH_ROWS.OUTPUT_TOKENS, usage.outputTokens())
                .set(BATCH_ROWS.COST, usage.cost());
    }
}
