package dev.sluice.run.journal;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.server.SizedReads;
import dev.sluice.server.jooq.tables.records.RunsRecord;
import dev.sluice.value.Json;
import java.util.Optional;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;

/** The table that has one row for each run, with its summary. */
public final class RunRows {
    public static final Condition UNDER_WAY = RUNS.ENDED_AT.isNull();

    private RunRows() {}

    public static Run summary(RunsRecord row) {
        return Json.read(row.getSummary(), Run.class);
    }

    /** A row has its run's result, which may be large. */
    public static Optional<RunsRecord> find(DSLContext sql, org.jooq.Condition which) {
        return SizedReads.fetch(sql, DSL.selectFrom(RUNS).where(which), row -> row).stream()
                .findFirst();
    }
}
