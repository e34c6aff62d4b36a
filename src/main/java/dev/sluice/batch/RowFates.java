package dev.sluice.batch;

import static dev.sluice.server.jooq.Tables.BATCH_ROWS;
import static java.util.stream.Collectors.joining;

import dev.sluice.data.AppliedChanges;
import dev.sluice.rehearsal.RunChanges;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Texts;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/**
 * Marks a row in the transaction that commits, discards or undoes its rehearsal, whether the batch or the run's own page does that. So a
 * commit that is cut off knows which rows it has saved.
 */
@Component
final class RowFates implements RunChanges.Listener {
    /** Not the start of the transaction, which may have waited for an earlier commit of the same objects. */
    static final Field<OffsetDateTime> NOW = DSL.field("clock_timestamp()", BATCH_ROWS.COMMITTED_AT.getDataType());

    private static final int LISTED = 5;

    @Override
    public void marked(DSLContext transaction, UUID run, Run.Fate fate, List<AppliedChanges.Conflict> spared) {
        transaction
                .update(BATCH_ROWS)
                .set(BATCH_ROWS.STATUS, BatchRow.Status.of(fate).toString())
                .set(BATCH_ROWS.TICKED, false)
                .set(BATCH_ROWS.TO_APPLY, false)
                .set(
                        BATCH_ROWS.CONFLICT,
                        spared.isEmpty()
                                ? null
                                : BatchTables.message("The undo left %s alone. %s"
                                        .formatted(Texts.count(spared.size(), "object"), inWords(spared))))
                .set(BATCH_ROWS.COMMITTED_AT, fate == Run.Fate.COMMITTED ? NOW : BATCH_ROWS.COMMITTED_AT)
                .where(BATCH_ROWS.RUN_ID.eq(run), DSL.not(BatchTables.IN_REHEARSAL))
                .execute();
    }

    /** Without ids or values, as the row shows its objects to those who may see them. */
    static String inWords(List<AppliedChanges.Conflict> conflicts) {
        return conflicts.stream()
                .map(one -> one.objectClass() + ": " + one.reason())
                .distinct()
                .limit(LISTED)
                .collect(joining(" "));
    }
}
