package dev.sluice.catalog.publish;

import static dev.sluice.server.jooq.Tables.USERS;

import dev.sluice.access.Users;
import dev.sluice.flow.Action;
import dev.sluice.flow.trigger.RunAs;
import dev.sluice.value.Failure;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jooq.DSLContext;

/** Makes the service accounts that a bundle's triggers run as, where no user has that name. */
final class MissingAccounts {
    static final int MAX = 100;

    private MissingAccounts() {}

    static void create(DSLContext transaction, ChangePlan plan) {
        plan.author.requireAdmin("add service accounts");
        Map<String, List<Action>> actionsByAccount = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (ChangePlan.FlowChange flow : plan.listedFlows) {
            for (Action action : flow.read().actions())
                Shapes.all(RunAs.class, action.triggers())
                        .filter(account -> Users.isWord(account.name()))
                        .forEach(account -> actionsByAccount
                                .computeIfAbsent(account.name(), _ -> new ArrayList<>())
                                .add(action));
        }
        if (actionsByAccount.isEmpty()) return;
        transaction.select(USERS.NAME).from(USERS).fetch(USERS.NAME).forEach(actionsByAccount::remove);
        if (actionsByAccount.size() > MAX)
            throw Failure.limit("One bundle can make at most %d service accounts.".formatted(MAX));
        if (actionsByAccount.isEmpty()) return;
        var inUse = new RolesInUse(transaction, plan);
        actionsByAccount.forEach((name, actions) -> {
            Set<String> roles = new LinkedHashSet<>();
            Set<String> withheld = new LinkedHashSet<>();
            for (Action action : actions)
                roleFor(name, action, inUse)
                        .ifPresentOrElse(
                                roles::add,
                                () -> action.runBy().stream().filter(inUse::has).forEach(withheld::add));
            Users.add(
                    transaction,
                    plan.author,
                    new Users.NewUser(name, List.copyOf(roles), Map.of(), true, null, null, List.of(), null));
            plan.report.accounts.add(new ApplyResult.NewAccount(
                    name, List.copyOf(roles), withheld.isEmpty() ? null : List.copyOf(withheld)));
        });
    }

    /** A bundle doesn't say which roles an account had. It gets one that may run the action, and that gives it nothing else here. */
    private static Optional<String> roleFor(String account, Action action, RolesInUse inUse) {
        return action.runBy().stream()
                .filter(role -> Users.isWord(role) && !inUse.has(role))
                .min(Comparator.comparing(role -> !role.equals(account)));
    }
}
