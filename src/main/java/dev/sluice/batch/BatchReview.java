package dev.sluice.batch;

import static dev.sluice.server.jooq.Tables.BATCHES;
import static dev.sluice.server.jooq.Tables.BATCH_ROWS;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.data.AppliedChanges;
import dev.sluice.data.Change;
import dev.sluice.model.Usage;
import dev.sluice.rehearsal.ChangeReports;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.BatchRowsRecord;
import dev.sluice.server.jooq.tables.records.BatchesRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Page;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Memory;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Lists a batch's rows with their changes, ticks them, and asks for their commit or undo. {@link RowCommits} does those. */
@Service
public class BatchReview {
    private static final int CHANGES_SHOWN = 10;

    private final Database database;
    private final Batches batches;
    private final ChangeReports reports;

    BatchReview(Database database, Batches batches, ChangeReports reports) {
        this.database = database;
        this.batches = batches;
        this.reports = reports;
    }

    /** In the order of their numbers. */
    public Page<BatchRow> rows(User caller, UUID id, BatchRow.Selection which, @Nullable String after, int limit) {
        boolean isAtRest = !Batches.status(batches.open(caller, id)).isUnderWay();
        return Page.of(
                        StoredRow.after(database.sql(), id, BatchTables.of(which), Page.position(after), limit + 1),
                        limit,
                        row -> String.valueOf(row.row().getNumber()))
                .map(row -> Memory.kept(Memory.scoped(() -> withChanges(caller, row, isAtRest))));
    }

    private BatchRow withChanges(User caller, StoredRow stored, boolean isAtRest) {
        BatchRowsRecord row = stored.row();
        List<Change> changes = List.of();
        List<AppliedChanges.Conflict> conflicts = List.of();
        String error = row.getError();
        if (row.getChanges() > 0 && row.getInput() != null)
            try {
                changes = reports.outline(caller, row.getRunId()).changes().stream()
                        .limit(CHANGES_SHOWN)
                        .toList();
                if (isAtRest && stored.status().isOpen())
                    conflicts = reports.conflicts(caller, row.getRunId()).stream()
                            .limit(CHANGES_SHOWN)
                            .toList();
            } catch (Failure refused) {
                if (error == null && row.getConflict() == null) error = refused.inWords();
            }
        return new BatchRow(
                row.getNumber(),
                stored.cells(),
                stored.status(),
                stored.status() == BatchRow.Status.PENDING ? null : row.getRunId(),
                stored.result(),
                error,
                row.getConflict(),
                row.getTicked(),
                row.getChanges(),
                changes,
                conflicts,
                row.getHeldBack(),
                row.getStartedRuns(),
                new Usage(row.getInputTokens(), row.getOutputTokens(), row.getCost()));
    }

    /** A row that has nothing to commit is passed over. */
    public Batch tick(User caller, UUID id, List<Integer> numbers, boolean ticked) {
        return batches.change(caller, id, (sql, _) -> tick(sql, id, among(sql, id, numbers), ticked));
    }

    /** Rows that failed or met a conflict are ticked only if they are what is asked for. */
    public Batch tick(User caller, UUID id, BatchRow.Selection which, boolean ticked) {
        boolean takesAny = !ticked || which == BatchRow.Selection.FAILED || which == BatchRow.Selection.CONFLICT;
        Condition sound = BatchTables.is(BatchRow.Status.SUCCEEDED).and(BATCH_ROWS.CONFLICT.isNull());
        return batches.change(
                caller,
                id,
                (sql, _) -> tick(sql, id, BatchTables.of(which).and(takesAny ? DSL.noCondition() : sound), ticked));
    }

    private static void tick(DSLContext transaction, UUID id, Condition which, boolean ticked) {
        transaction
                .update(BATCH_ROWS)
                .set(BATCH_ROWS.TICKED, ticked)
                .where(BATCH_ROWS.BATCH_ID.eq(id), BatchTables.CAN_BE_TICKED, BATCH_ROWS.TICKED.ne(ticked), which)
                .execute();
    }

    private static Condition among(DSLContext sql, UUID id, List<Integer> numbers) {
        Condition among = BATCH_ROWS.NUMBER.eq(DSL.any(numbers.toArray(Integer[]::new)));
        Set<Integer> known = sql.select(BATCH_ROWS.NUMBER)
                .from(BATCH_ROWS)
                .where(BATCH_ROWS.BATCH_ID.eq(id), among)
                .fetchSet(BATCH_ROWS.NUMBER);
        for (Integer number : numbers)
            if (!known.contains(number))
                throw Failure.validationAt("/rows", "This batch has no row %d.".formatted(number));
        return among;
    }

    /**
     * Begins to commit the ticked rows, each all or nothing. Asking again commits nothing twice.
     *
     * @param expected the number of rows that someone has agreed to, if they have
     */
    public Batch commit(User caller, UUID id, @Nullable Integer expected) {
        return batches.change(caller, id, (sql, batch) -> {
            int rows = begin(
                    sql, caller, batch, Batch.Status.COMMITTING, BatchTables.CAN_BE_TICKED.and(BATCH_ROWS.TICKED));
            if (rows == 0) return;
            if (expected != null && rows != expected)
                throw Failure.conflict(
                        "Nothing was committed, as the number of ticked rows is now %,d, not %,d. Look at them again."
                                .formatted(rows, expected));
            BatchTables.audit(sql, caller, Audit.Action.BATCH_COMMITTED, batch, Texts.count(rows, "row"));
        });
    }

    /** Begins to undo the committed rows, the latest first. */
    public Batch undo(User caller, UUID id) {
        return batches.change(caller, id, (sql, batch) -> {
            int rows = begin(
                    sql,
                    caller,
                    batch,
                    Batch.Status.UNDOING,
                    BatchTables.is(BatchRow.Status.COMMITTED).and(BATCH_ROWS.TO_APPLY.isFalse()));
            if (rows > 0) BatchTables.audit(sql, caller, Audit.Action.BATCH_UNDONE, batch, Texts.count(rows, "row"));
        });
    }

    /** Gives the number of rows that it has added to the work. */
    private static int begin(
            DSLContext transaction, User caller, BatchesRecord batch, Batch.Status work, Condition which) {
        if (batch.getApplying() != null
                && (Batches.status(batch) != work || !caller.id().equals(batch.getApplyingUser())))
            throw Batches.stillAtWork(batch);
        int rows = transaction
                .update(BATCH_ROWS)
                .set(BATCH_ROWS.TO_APPLY, true)
                .where(BATCH_ROWS.BATCH_ID.eq(batch.getId()), which)
                .execute();
        if (rows > 0)
            transaction
                    .update(BATCHES)
                    .set(BATCHES.APPLYING, work.toString())
                    .set(BATCHES.APPLYING_USER, caller.id())
                    .set(BATCHES.APPLYING_ROWS, BATCHES.APPLYING_ROWS.plus(rows))
                    .setNull(BATCHES.STOPPED)
                    .where(BATCHES.ID.eq(batch.getId()))
                    .execute();
        return rows;
    }
}
