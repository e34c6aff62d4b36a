package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;
import static dev.sluice.server.jooq.Tables.FLOWS;
import static dev.sluice.server.jooq.Tables.POLL_STATES;

import dev.sluice.access.ThisInstallation;
import dev.sluice.catalog.Catalog;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.server.jooq.tables.records.AutomationsRecord;
import dev.sluice.value.Ids;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Set;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/** Sees to it that nothing is made up for when the installation's automations are turned on again. */
@Component
record MissedEvents(Catalog catalog) implements ThisInstallation.Listener {
    /** As an automation's {@code skips_until}: it skips all that its polls find, until one has come to the end or failed. */
    private static final OffsetDateTime UNTIL_CAUGHT_UP = OffsetDateTime.of(9999, 1, 1, 0, 0, 0, 0, ZoneOffset.UTC);

    @Override
    public void automationsTurnedOn(DSLContext transaction) {
        Set<UUID> polledBefore =
                transaction.select(POLL_STATES.AUTOMATION).from(POLL_STATES).fetchSet(POLL_STATES.AUTOMATION);
        for (AutomationsRecord row : transaction
                .selectFrom(AUTOMATIONS)
                // A retired flow's automations get their times when it comes back.
                .where(AUTOMATIONS.FLOW_ID.in(DSL.select(FLOWS.ID).from(FLOWS).where(FLOWS.VERSION.isNotNull())))
                .orderBy(AUTOMATIONS.ID)
                .forUpdate()
                .fetch()) {
            Trigger trigger = LocatedTrigger.of(
                            row,
                            catalog.version(row.getFlowId(), row.getVersion()).flow())
                    .orElse(null);
            AutomationState state = AutomationState.of(row.getState());
            if (trigger == null || trigger.hasCallers() || !state.isOn()) continue;
            row.setNextAt(NextRunTimes.first(transaction, trigger, state));
            // One that fails may not get through for days, and would then skip all that has come since too.
            if (row.getPollFailures() > 0) {
                row.store();
                continue;
            }
            row.setTurnedOnAt(Ids.now().atOffset(ZoneOffset.UTC));
            if (polledBefore.contains(row.getId())) row.setSkipsUntil(UNTIL_CAUGHT_UP);
            row.store();
        }
    }

    /** For one that has caught up, or that fails or is turned off and so may not for long. */
    static void stopSkipping(DSLContext transaction, UUID automation) {
        transaction
                .update(AUTOMATIONS)
                .set(AUTOMATIONS.SKIPS_UNTIL, OffsetDateTime.now(ZoneOffset.UTC))
                .where(isSkipping(automation))
                .execute();
    }

    static Condition isSkipping(UUID automation) {
        return AUTOMATIONS.ID.eq(automation).and(AUTOMATIONS.SKIPS_UNTIL.eq(UNTIL_CAUGHT_UP));
    }
}
