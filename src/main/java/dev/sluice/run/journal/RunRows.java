package dev.sluice.run.journal;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.server.jooq.tables.records.RunsRecord;
import dev.sluice.value.Json;
import org.jooq.Condition;

/** The table that has one row for each run, with its summary. */
public final class RunRows {
    public static final Condition UNDER_WAY = RUNS.ENDED_AT.isNull();

    private RunRows() {}

    public static Run summary(RunsRecord row) {
        return Json.MAPPER.readValue(row.getSummary(), Run.class);
    }
}
