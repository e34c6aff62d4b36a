package dev.sluice.run.log;

import dev.sluice.data.DataGate;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.Settings;
import dev.sluice.value.Ids;
import java.time.Duration;
import java.time.Instant;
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
}
