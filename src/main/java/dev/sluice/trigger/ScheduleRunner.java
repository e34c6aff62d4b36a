package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;
import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.access.User;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.trigger.Schedule;
import dev.sluice.run.RunnableActions;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Run;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.ownership.Runner;
import dev.sluice.script.Scripts;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.ValueType;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import org.jooq.DSLContext;
import org.springframework.stereotype.Component;

/**
 * Starts the runs of schedules. A tick moves its row on to the next time and queues its run in one transaction, so it
 * happens exactly once, on whichever server gets there first.
 */
@Component
record ScheduleRunner(Database database, Runner runner, RunnableActions runnables, Scripts scripts) {

    /** The next time is the first after now, so any downtime is made up by this one run. */
    void fire(ActiveTrigger active, Schedule schedule, Instant now) {
        RunInput start = start(active, schedule, active.origin("the schedule " + active.title(), Map.of()));
        database.transaction(sql -> {
            // A frozen server that holds this row must not hold up the other schedules. The next second tries again.
            sql.execute("set local lock_timeout = '1s'");
            if (sql.update(AUTOMATIONS)
                            .set(AUTOMATIONS.NEXT_AT, NextRunTimes.due(sql, schedule, now))
                            .where(
                                    AUTOMATIONS.ID.eq(active.id()),
                                    AUTOMATIONS.VERSION.eq(
                                            active.context().version().number()),
                                    AUTOMATIONS.NEXT_AT.le(now.atOffset(ZoneOffset.UTC)))
                            .execute()
                    == 0) return false;
            if (wouldOverlap(sql, active, schedule)) runner.skip(sql, start, "The run before it was still under way.");
            else runner.queue(sql, List.of(start));
            return true;
        });
    }

    /** Outside its times, which stay as they are. */
    Run fireNow(ActiveTrigger active, Schedule schedule, User by) {
        RunInput start = start(
                active,
                schedule,
                active.origin("the schedule, started by " + by.name(), Map.of()).byHand());
        return database.transaction(sql -> {
            sql.selectOne()
                    .from(AUTOMATIONS)
                    .where(AUTOMATIONS.ID.eq(active.id()))
                    .forUpdate()
                    .execute();
            if (wouldOverlap(sql, active, schedule))
                throw Failure.conflict("Its last run is still under way, and it doesn't allow overlap.");
            return runner.queue(sql, List.of(start)).getFirst();
        });
    }

    private static boolean wouldOverlap(DSLContext sql, ActiveTrigger active, Schedule schedule) {
        return !schedule.allowOverlap() && sql.fetchExists(RUNS, RUNS.AUTOMATION.eq(active.id()), RunRows.UNDER_WAY);
    }

    private RunInput start(ActiveTrigger active, Schedule schedule, RunOrigin origin) {
        return active.unattended(
                origin.unattended(schedule.retries()).in(active.zone()),
                () -> runnables
                        .arguments(active.requireAccount(), active.context())
                        .read(
                                Params.require(
                                        scripts.resolve(schedule.params().json().template(), active.values())),
                                ValueType.Spelling.EXACT,
                                "/params"));
    }
}
