package dev.sluice.trigger;

import static dev.sluice.store.jooq.Tables.AUTOMATIONS;
import static dev.sluice.store.jooq.Tables.RUNS;

import dev.sluice.access.User;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.trigger.Schedule;
import dev.sluice.run.Runnables;
import dev.sluice.run.Runner;
import dev.sluice.run.Runs;
import dev.sluice.run.engine.Start;
import dev.sluice.run.journal.Run;
import dev.sluice.script.Scripts;
import dev.sluice.store.Chores;
import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.ValueType;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.springframework.stereotype.Component;

/**
 * Starts the runs of schedules. A tick moves its row on to the next time and queues its run in one transaction, so it
 * happens exactly once, on whichever server gets there first.
 */
@Component
public final class Ticks {
    private final Database database;
    private final Roster roster;
    private final Runner runner;
    private final Runnables runnables;
    private final Scripts scripts;

    Ticks(Database database, Roster roster, Runner runner, Runnables runnables, Scripts scripts, Chores chores) {
        this.database = database;
        this.roster = roster;
        this.runner = runner;
        this.runnables = runnables;
        this.scripts = scripts;
        chores.every(Duration.ofSeconds(1), "start scheduled runs", () -> fireDue(Instant.now()));
    }

    public void fireDue(Instant now) {
        List<Armed> schedules = roster.all().stream()
                .filter(armed -> armed.trigger() instanceof Schedule
                        && armed.state().isOn()
                        && armed.context().outage().isEmpty())
                .toList();
        if (schedules.isEmpty()) return;
        Condition isDue = AUTOMATIONS.NEXT_AT.le(now.atOffset(ZoneOffset.UTC));
        Set<UUID> due = database.sql()
                .select(AUTOMATIONS.ID)
                .from(AUTOMATIONS)
                .where(isDue)
                .fetchSet(AUTOMATIONS.ID);
        schedules.stream()
                .filter(armed -> due.contains(armed.id()))
                .forEach(armed -> Chores.surviving(
                        "start a scheduled run of " + armed.context().flow().name(), () -> fire(armed, isDue, now)));
    }

    /** The next time is the first after now, so any downtime is made up by this one run. */
    private void fire(Armed armed, Condition isDue, Instant now) {
        Start start = start(armed, "the schedule " + armed.title());
        database.transaction(sql -> {
            // A frozen server that holds this row must not hold up the other schedules. The next second tries again.
            sql.execute("set local lock_timeout = '1s'");
            if (sql.update(AUTOMATIONS)
                            .set(AUTOMATIONS.NEXT_AT, Timetable.next(sql, armed.trigger(), now))
                            .where(
                                    AUTOMATIONS.ID.eq(armed.id()),
                                    AUTOMATIONS.VERSION.eq(
                                            armed.context().version().number()),
                                    isDue)
                            .execute()
                    == 0) return false;
            if (wouldOverlap(sql, armed)) runner.skip(sql, start, "The run before it was still under way.");
            else runner.queue(sql, List.of(start));
            return true;
        });
    }

    /** Outside its times, which stay as they are. */
    Run fireNow(Armed armed, User by) {
        Start start = start(armed, "the schedule, started by " + by.name());
        return database.transaction(sql -> {
            sql.selectOne()
                    .from(AUTOMATIONS)
                    .where(AUTOMATIONS.ID.eq(armed.id()))
                    .forUpdate()
                    .execute();
            if (wouldOverlap(sql, armed))
                throw Failure.conflict("Its last run is still under way, and it doesn't allow overlap.");
            return runner.queue(sql, List.of(start)).getFirst();
        });
    }

    private static boolean wouldOverlap(DSLContext sql, Armed armed) {
        return !((Schedule) armed.trigger()).allowOverlap()
                && sql.fetchExists(RUNS, RUNS.AUTOMATION.eq(armed.id()), Runs.UNDER_WAY);
    }

    private Start start(Armed armed, String words) {
        Schedule schedule = (Schedule) armed.trigger();
        return armed.unattended(
                armed.origin(words, Map.of()).unattended(schedule.retries()).in(armed.zone()),
                () -> runnables
                        .arguments(armed.requireAccount(), armed.context())
                        .read(
                                Params.require(
                                        scripts.resolve(schedule.params().json().template(), armed.values())),
                                ValueType.Spelling.EXACT,
                                "/params"));
    }
}
