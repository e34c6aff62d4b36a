package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;

import dev.sluice.catalog.publish.PublishListener;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.server.jooq.tables.records.AutomationsRecord;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Carries each automation, with its state, from one version of its flow to the next, by its trigger's id. */
@Component
final class TriggerReconciler implements PublishListener {
    @Override
    public void published(
            DSLContext transaction,
            CatalogSnapshot.@Nullable FlowVersion before,
            CatalogSnapshot.FlowVersion after,
            SchemaChanges renames) {
        List<LocatedTrigger> earlier = before == null ? List.of() : LocatedTrigger.allIn(before.flow(), List.of());
        List<LocatedTrigger> triggers = LocatedTrigger.allIn(after.flow(), List.of());
        new TriggerNamespaces(transaction, after.flowId()).published(earlier, triggers);

        List<AutomationsRecord> left = new ArrayList<>(transaction
                .selectFrom(AUTOMATIONS)
                .where(AUTOMATIONS.FLOW_ID.eq(after.flowId()))
                .forUpdate()
                .fetch());
        // A version that can't be read may not say which triggers it had, and then their places have to do.
        boolean wasUnreadable = before != null && before.unreadable() != null;
        for (LocatedTrigger located : triggers) {
            LocatedTrigger old =
                    earlier.stream().filter(located::isSameAs).findFirst().orElse(null);
            AutomationsRecord row = left.stream()
                    .filter(one -> old != null
                            ? old.isIn(one)
                            : wasUnreadable
                                    && located.isIn(one)
                                    && earlier.stream().noneMatch(other -> other.isIn(one)))
                    .findFirst()
                    .orElseGet(() -> fresh(transaction, after.flowId()));
            boolean isNew = !left.remove(row);
            row.setVersion(after.number());
            row.setAction(located.action());
            row.setPosition(located.position());

            row.setPollClaim(null);
            row.setPollFailures(0);
            row.setPollError(null);
            // A tick that is due stays due, unless the times have changed. A poll that is under way won't be stored, so
            // another is due.
            if (old == null
                    || isNew
                    || row.getNextAt() == null
                    || !NextRunTimes.haveSameTimes(transaction, old.trigger(), located.trigger()))
                row.setNextAt(NextRunTimes.first(transaction, located.trigger(), AutomationState.of(row.getState())));
            row.store();
        }
        remove(
                transaction,
                AUTOMATIONS.ID.in(left.stream().map(AutomationsRecord::getId).toList()));
    }

    private static AutomationsRecord fresh(DSLContext transaction, UUID flow) {
        AutomationsRecord row = transaction.newRecord(AUTOMATIONS);
        row.setId(UUID.randomUUID());
        row.setFlowId(flow);
        row.setState(AutomationState.IDLE.toString());
        return row;
    }

    /** The rows stay, so that a paused automation comes back paused, and a poll doesn't run again for what it has met. */
    @Override
    public void retired(DSLContext transaction, UUID flow) {
        transaction
                .update(AUTOMATIONS)
                .setNull(AUTOMATIONS.NEXT_AT)
                .setNull(AUTOMATIONS.POLL_CLAIM)
                .set(AUTOMATIONS.SKIPS_UNTIL, OffsetDateTime.now(ZoneOffset.UTC))
                .where(AUTOMATIONS.FLOW_ID.eq(flow))
                .returning(AUTOMATIONS.ID)
                .fetch()
                .forEach(row -> AutomationSupervision.releaseHeld(transaction, row.getId()));
    }

    @Override
    public void deleting(DSLContext transaction, UUID flow) {
        remove(transaction, AUTOMATIONS.FLOW_ID.eq(flow));
    }

    private static void remove(DSLContext transaction, Condition which) {
        transaction
                .deleteFrom(AUTOMATIONS)
                .where(which)
                .returning(AUTOMATIONS.ID)
                .fetch()
                .forEach(row -> AutomationSupervision.releaseHeld(transaction, row.getId()));
    }
}
