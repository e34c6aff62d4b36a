package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;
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
import org.jooq.DSLContext;
import org.springframework.stereotype.Component;

/** Sees to it that nothing is made up for when the installation's automations are turned on again. */
@Component
record MissedEvents(Catalog catalog) implements ThisInstallation.Listener {
    /** As an automation's {@code skips_until}: it skips all that its polls find, until one has come to the end. */
    static final OffsetDateTime UNTIL_CAUGHT_UP = OffsetDateTime.of(9999, 1, 1, 0, 0, 0, 0, ZoneOffset.UTC);

    @Override
    public void automationsTurnedOn(DSLContext transaction) {
        Set<UUID> polledBefore =
                transaction.select(POLL_STATES.AUTOMATION).from(POLL_STATES).fetchSet(POLL_STATES.AUTOMATION);
        for (AutomationsRecord row : transaction
                .selectFrom(AUTOMATIONS)
                .orderBy(AUTOMATIONS.ID)
                .forUpdate()
                .fetch()) {
            Trigger trigger = LocatedTrigger.of(
                            row,
                            catalog.version(row.getFlowId(), row.getVersion()).flow())
                    .orElse(null);
            if (trigger == null || trigger.hasCallers()) continue;
            row.setNextAt(NextRunTimes.first(transaction, trigger, AutomationState.of(row.getState())));
            row.setTurnedOnAt(Ids.now().atOffset(ZoneOffset.UTC));
            if (polledBefore.contains(row.getId())) row.setSkipsUntil(UNTIL_CAUGHT_UP);
            row.store();
        }
    }
}
