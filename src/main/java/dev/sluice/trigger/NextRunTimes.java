package dev.sluice.trigger;

import static dev.sluice.store.jooq.Tables.AUTOMATIONS;

import dev.sluice.access.TimeZones;
import dev.sluice.access.UsableResources;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.flow.trigger.Schedule;
import dev.sluice.flow.trigger.Timing;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.store.jooq.tables.records.AutomationsRecord;
import dev.sluice.value.Named;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Works out schedules' next times, and again when the zone of one that names none changes. */
@Component
final class NextRunTimes implements TimeZones.Listener {
    private final Catalog catalog;

    NextRunTimes(Catalog catalog) {
        this.catalog = catalog;
    }

    /** Nothing unless it is a schedule. The zone is read in the caller's transaction, so that no change of it is missed. */
    static Optional<Timing> timing(DSLContext sql, Trigger trigger) {
        return trigger instanceof Schedule schedule
                ? Optional.of(schedule.timing(TimeZones.of(
                        sql, Users.find(sql, schedule.runAs().name()).orElse(null))))
                : Optional.empty();
    }

    /** When a trigger that is put into this state first fires, if it is a schedule. */
    static @Nullable OffsetDateTime first(DSLContext sql, Trigger trigger, AutomationState state) {
        return state.isOn() ? next(sql, trigger, Instant.now()) : null;
    }

    static @Nullable OffsetDateTime next(DSLContext sql, Trigger trigger, Instant after) {
        return stored(timing(sql, trigger).flatMap(timing -> timing.next(after)));
    }

    private static @Nullable OffsetDateTime stored(Optional<Instant> time) {
        return time.map(one -> one.atOffset(ZoneOffset.UTC)).orElse(null);
    }

    /** A tick that is due stays due. */
    @Override
    public void changed(DSLContext transaction, Predicate<User> whose, ZoneId from, ZoneId to) {
        Set<String> accounts = Set.copyOf(Named.names(UsableResources.in(transaction).accounts().stream()
                .filter(whose)
                .toList()));
        if (accounts.isEmpty()) return;
        Instant now = Instant.now();
        for (AutomationsRecord row : transaction
                .selectFrom(AUTOMATIONS)
                .orderBy(AUTOMATIONS.ID)
                .forUpdate()
                .fetch()) {
            OffsetDateTime planned = row.getNextAt();
            if (planned == null || !planned.toInstant().isAfter(now)) continue;
            Trigger trigger = Named.find(
                            catalog.version(row.getFlowId(), row.getVersion())
                                    .flow()
                                    .actions(),
                            row.getAction())
                    .orElseThrow()
                    .triggers()
                    .get(row.getPosition());
            if (trigger instanceof Schedule schedule
                    && schedule.timeZone() == null
                    && accounts.contains(schedule.runAs().name())) {
                row.setNextAt(stored(schedule.timing(to).moved(planned.atZoneSameInstant(from), now)));
                row.store();
            }
        }
    }
}
