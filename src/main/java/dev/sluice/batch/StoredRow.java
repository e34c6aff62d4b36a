package dev.sluice.batch;

import static dev.sluice.server.jooq.Tables.BATCH_ROWS;
import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.run.journal.Run;
import dev.sluice.server.SizedReads;
import dev.sluice.server.jooq.tables.records.BatchRowsRecord;
import dev.sluice.value.Json;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** @param result its rehearsal's, if that has ended with one */
record StoredRow(BatchRowsRecord row, @Nullable JsonNode result) {
    static List<StoredRow> after(DSLContext sql, UUID batch, Condition which, int number, int limit) {
        return SizedReads.fetch(
                        sql,
                        DSL.select(BATCH_ROWS.fields())
                                .select(RUNS.SUMMARY)
                                .from(BATCH_ROWS)
                                .leftJoin(RUNS)
                                .on(RUNS.ID.eq(BATCH_ROWS.RUN_ID))
                                .where(BATCH_ROWS.BATCH_ID.eq(batch), BATCH_ROWS.NUMBER.gt(number), which)
                                .orderBy(BATCH_ROWS.NUMBER)
                                .limit(limit),
                        found -> of(found.into(BatchRowsRecord.class), found.get(RUNS.SUMMARY.getName(), byte[].class)))
                .stream()
                .sorted(Comparator.comparing(stored -> stored.row().getNumber()))
                .toList();
    }

    /** A row that is to be rehearsed again, or was cancelled before that, still has its earlier run. */
    private static StoredRow of(BatchRowsRecord row, byte @Nullable [] summary) {
        BatchRow.Status status = BatchRow.Status.of(row.getStatus());
        boolean hasResult =
                status.hasEnded() && status != BatchRow.Status.CANCELLED && status != BatchRow.Status.FAILED;
        return new StoredRow(
                row,
                summary != null && hasResult ? Json.read(summary, Run.class).result() : null);
    }

    BatchRow.Status status() {
        return BatchRow.Status.of(row.getStatus());
    }

    List<JsonNode> cells() {
        return row.getInput() == null
                ? List.of()
                : BatchDefinition.Input.of(row.getInput()).cells();
    }
}
