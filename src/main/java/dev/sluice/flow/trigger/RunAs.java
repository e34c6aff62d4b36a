package dev.sluice.flow.trigger;

import dev.sluice.access.User;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Action;
import dev.sluice.value.shape.Inline;
import java.util.Optional;

/** The name of the service account that a trigger's runs act as. */
@Inline
public record RunAs(String name) {
    /** Why a trigger can't work with that account, if it can't. */
    public static Optional<String> trouble(User account, Trigger trigger, Action action, Schema schema) {
        return refusal(account, action)
                .or(() -> Optional.of(trigger)
                        .filter(DataChange.class::isInstance)
                        .flatMap(change ->
                                schema.find(((DataChange) change).objectClass().name()))
                        .filter(table -> !mayRead(account, table))
                        .map(table -> "It never fires, as no grant on the class %s lets %s read."
                                .formatted(table.name(), account.name())));
    }

    public static Optional<String> refusal(User account, Action action) {
        if (!account.active()) return Optional.of("%s has been deactivated.".formatted(account.name()));
        return action.mayBeCalledBy(account)
                ? Optional.empty()
                : Optional.of("%s may not run %s. Give the account a role, and put that role in the action's runBy."
                        .formatted(account.name(), action.name()));
    }

    private static boolean mayRead(User account, ClassTable table) {
        return account.hasAny(table.definition().permissions().stream()
                .filter(grant -> grant.operations().contains(Grant.Operation.READ))
                .map(Grant::role)
                .toList());
    }
}
