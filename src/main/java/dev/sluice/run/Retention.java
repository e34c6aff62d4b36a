package dev.sluice.run;

import static dev.sluice.store.jooq.Tables.RUNS;

import dev.sluice.data.DataGate;
import dev.sluice.run.journal.Run;
import dev.sluice.store.Chores;
import dev.sluice.store.Database;
import dev.sluice.store.Settings;
import dev.sluice.value.Ids;
import java.time.Duration;
import java.time.Instant;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/** Deletes the runs that ended long ago, and the files that runs made and never saved. */
@Component
public class Retention {
    private static final int AT_A_TIME = 500;

    private final Database database;
    private final DataGate data;

    Retention(Database database, DataGate data, Settings settings, Chores chores) {
        this.database = database;
        this.data = data;
        if (settings.keepRunsDays() > 0)
            chores.every(
                    Duration.ofHours(1),
                    "delete old runs",
                    () -> deleteRuns(Instant.now().minus(Duration.ofDays(settings.keepRunsDays()))));
        chores.every(Duration.ofHours(1), "delete unsaved files", this::sweepFiles);
    }

    /** A few at a time, so that no transaction is long. Servers that do this together skip each other's rows. */
    public void deleteRuns(Instant endedBefore) {
        // A run begins before it ends, so its id bounds the search.
        for (int deleted = AT_A_TIME; deleted == AT_A_TIME; )
            deleted = database.sql()
                    .execute(
                            """
                with old as (select id from runs where id < {0} and ended_at < {1} order by id limit {2} for update skip locked),
                     logs as (delete from journal where run_id in (select id from old))
                delete from runs where id in (select id from old)""",
                            DSL.val(Ids.firstAt(endedBefore.plusMillis(1))), DSL.val(endedBefore), DSL.val(AT_A_TIME));
    }

    /** A file that was made well before the oldest run under way began can't be in any data source. */
    private void sweepFiles() {
        Instant oldest = database.sql()
                .selectFrom(RUNS)
                .where(Runs.UNDER_WAY)
                .orderBy(RUNS.ID)
                .limit(1)
                .fetchOptional(Runs::summary)
                .map(Run::startedAt)
                .orElseGet(Instant::now);
        data.sweepFiles(oldest.minus(Duration.ofDays(1)));
    }
}
