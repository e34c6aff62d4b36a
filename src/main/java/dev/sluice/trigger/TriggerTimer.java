package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;

import dev.sluice.access.ThisInstallation;
import dev.sluice.flow.trigger.Polled;
import dev.sluice.flow.trigger.Schedule;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.springframework.stereotype.Component;

/** Each second, hands the schedules and polling triggers whose time has come to their runners. Every server does so. */
@Component
public final class TriggerTimer {
    private final Database database;
    private final TriggerRegistry registry;
    private final ScheduleRunner schedules;
    private final PollRunner polls;
    private final ThisInstallation installation;

    TriggerTimer(
            Database database,
            TriggerRegistry registry,
            ScheduleRunner schedules,
            PollRunner polls,
            ThisInstallation installation,
            PeriodicTasks periodicTasks) {
        this.installation = installation;
        this.database = database;
        this.registry = registry;
        this.schedules = schedules;
        this.polls = polls;
        periodicTasks.every(Duration.ofSeconds(1), "start the triggers that are due", () -> fireDue(Instant.now()));
    }

    public void fireDue(Instant now) {
        if (installation.hasAutomationsOff()) return;
        Map<UUID, Runnable> timed = new HashMap<>();
        for (ActiveTrigger active : registry.all()) {
            if (!active.state().isOn() || active.context().outage().isPresent()) continue;
            switch (active.trigger()) {
                case Schedule schedule -> timed.put(active.id(), () -> schedules.fire(active, schedule, now));
                case Polled polled -> timed.put(active.id(), () -> polls.start(active, polled, now));
                default -> {}
            }
        }
        if (timed.isEmpty()) return;
        database.sql()
                .select(AUTOMATIONS.ID)
                .from(AUTOMATIONS)
                .where(AUTOMATIONS.NEXT_AT.le(now.atOffset(ZoneOffset.UTC)))
                .fetch(AUTOMATIONS.ID)
                .forEach(id -> PeriodicTasks.runLoggingFailure(
                        "start the automation " + id, timed.getOrDefault(id, () -> {})));
    }
}
