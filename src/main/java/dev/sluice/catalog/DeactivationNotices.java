package dev.sluice.catalog;

import static dev.sluice.server.jooq.Tables.FLOWS;

import dev.sluice.access.Audit;
import dev.sluice.access.Shareable;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.notification.Notifications;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/** Tells the admins what a deactivated user leaves behind. It all keeps running, as no run acts as its flow's owner. */
@Component
record DeactivationNotices(Catalog catalog, Notifications notifications) implements Users.DeactivationListener {

    @Override
    public void deactivated(DSLContext transaction, User user) {
        Set<UUID> active = Set.copyOf(Users.people(transaction, DSL.noCondition()).stream()
                .map(User::id)
                .toList());
        BiFunction<String, Shareable, String> words =
                (name, thing) -> thing.owners().stream().anyMatch(active::contains) ? name : name + " (no other owner)";
        List<String> flows = transaction
                .selectFrom(FLOWS)
                .where(DSL.val(user.id()).eq(DSL.any(FLOWS.OWNERS)))
                .orderBy(FLOWS.NAME)
                .fetch(row -> words.apply(row.getName(), StoredFlow.of(row)));
        List<String> classes = catalog.snapshot().schema().classes().stream()
                .filter(dataClass -> dataClass.isOwnedBy(user))
                .map(dataClass -> words.apply(dataClass.name(), dataClass))
                .toList();
        if (flows.isEmpty() && classes.isEmpty()) return;
        notifications.add(
                transaction,
                Users.admins(transaction),
                "%s was deactivated, and leaves flows or classes".formatted(user.name()),
                "These keep running, and can be given other owners under Share. %s. %s."
                        .formatted(Audit.listing("Flows", flows), Audit.listing("Classes", classes)),
                "flows");
    }
}
