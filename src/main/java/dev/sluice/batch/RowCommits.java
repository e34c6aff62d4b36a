package dev.sluice.batch;

import static dev.sluice.server.jooq.Tables.BATCHES;
import static dev.sluice.server.jooq.Tables.BATCH_ROWS;
import static dev.sluice.server.jooq.Tables.JOURNAL;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.data.AppliedChanges;
import dev.sluice.rehearsal.ChangeReports;
import dev.sluice.rehearsal.RunChanges;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.BatchesRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryRefusal;
import java.util.List;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.Record2;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Commits or undoes the rows that a batch has been asked to, one at a time, as their own pages would. */
@Component
record RowCommits(Database database, Users users, RunChanges changes, ChangeReports reports) {
    private static final int AT_A_TIME = 20;

    /** Does the next few rows, or ends the work. */
    void advance(BatchesRecord batch, RowTries tries) {
        UUID id = batch.getId();
        boolean undoes = Batches.status(batch) == Batch.Status.UNDOING;
        // Someone may stop this work and ask for the opposite between two rows.
        Condition isSameWork = DSL.and(
                BATCHES.ID.eq(id),
                BATCHES.APPLYING.eq(batch.getApplying()),
                BATCHES.APPLYING_USER.eq(batch.getApplyingUser()));
        Condition toApply = BATCH_ROWS.BATCH_ID.eq(id).and(BATCH_ROWS.TO_APPLY);

        for (int i = 0; i < AT_A_TIME && tries.isDue(); i++) {
            Record2<Integer, UUID> next = database.sql()
                    .select(BATCH_ROWS.NUMBER, BATCH_ROWS.RUN_ID)
                    .from(BATCH_ROWS)
                    .where(toApply, DSL.exists(DSL.selectOne().from(BATCHES).where(isSameWork)))
                    .orderBy(undoes ? BATCH_ROWS.COMMITTED_AT.desc() : BATCH_ROWS.NUMBER.asc())
                    .limit(1)
                    .fetchOne();
            if (next == null) {
                end(id, isSameWork.andNotExists(DSL.selectOne().from(BATCH_ROWS).where(toApply)), null);
                return;
            }

            try (var _ = Memory.scope()) {
                apply(
                        id,
                        users.get(batch.getApplyingUser()).requireActive(),
                        next.value1(),
                        next.value2(),
                        undoes,
                        tries);
            } catch (Failure failure) {
                if (RowFailures.passes(failure)) throw failure;
                end(
                        id,
                        isSameWork,
                        "The %s stopped at row %d. %s"
                                .formatted(undoes ? "undo" : "commit", next.value1(), failure.inWords()));
                return;
            }
        }
    }

    private void end(UUID id, Condition when, @Nullable String why) {
        database.transaction(sql -> {
            BatchTables.lock(sql, id);
            if (sql.fetchExists(BATCHES, when)) BatchTables.endApplying(sql, id, why);
            return id;
        });
    }

    /** {@link RowFates} marks a row that succeeds. This marks one that doesn't. */
    private void apply(UUID batch, User user, int number, UUID run, boolean undoes, RowTries tries) {
        String conflict;
        try {
            if (!undoes) {
                changes.commit(user, run);
                return;
            }
            RunChanges.Undone undone = changes.undo(user, run);
            if (undone.undone() > 0 || undone.conflicts().isEmpty()) return;
            conflict = "Not undone. " + RowFates.inWords(undone.conflicts());
        } catch (Failure | MemoryRefusal refused) {
            if (tries.putOff(number, refused)) return;
            Failure failure = RowFailures.own(refused);
            conflict = undoes
                    ? "Not undone. " + failure.inWords()
                    : "Not committed. " + whyRefused(batch, user, run, failure);
        }
        database.sql()
                .update(BATCH_ROWS)
                .set(BATCH_ROWS.CONFLICT, BatchTables.message(conflict))
                .set(BATCH_ROWS.TICKED, false)
                .set(BATCH_ROWS.TO_APPLY, false)
                .where(BatchTables.row(batch, number), BATCH_ROWS.TO_APPLY.isTrue())
                .execute();
    }

    /** Where it was another row of the batch that changed the object, says which. */
    private String whyRefused(UUID batch, User user, UUID run, Failure failure) {
        List<AppliedChanges.Conflict> conflicts = failure.code().equals(Failure.CONFLICT)
                ? Failure.attempt(() -> reports.conflicts(user, run)).orElse(List.of())
                : List.of();
        if (conflicts.isEmpty()) return failure.inWords();
        return RowFates.inWords(conflicts)
                + database.sql()
                        .select(BATCH_ROWS.NUMBER)
                        .from(BATCH_ROWS)
                        .where(
                                BATCH_ROWS.BATCH_ID.eq(batch),
                                BatchTables.is(BatchRow.Status.COMMITTED),
                                BATCH_ROWS.RUN_ID.in(DSL.select(JOURNAL.RUN_ID)
                                        .from(JOURNAL)
                                        .where(
                                                "objects @> array[{0}]",
                                                DSL.val(conflicts
                                                        .getFirst()
                                                        .key()
                                                        .indexed()))))
                        .orderBy(BATCH_ROWS.COMMITTED_AT.desc())
                        .limit(1)
                        .fetchOptional(BATCH_ROWS.NUMBER)
                        .map(" Row %d of this batch changed the same object."::formatted)
                        .orElse("");
    }
}
