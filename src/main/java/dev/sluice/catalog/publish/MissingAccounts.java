package dev.sluice.catalog.publish;

import static dev.sluice.server.jooq.Tables.USERS;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.flow.Action;
import dev.sluice.flow.trigger.RunAs;
import dev.sluice.value.Failure;
import dev.sluice.value.shape.Shapes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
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
        Set<String> inUse = rolesInUse(transaction);
        actionsByAccount.forEach((name, actions) -> {
            List<String> roles = actions.stream()
                    .flatMap(action -> roleFor(name, action, inUse).stream())
                    .distinct()
                    .toList();
            Users.add(
                    transaction,
                    plan.author,
                    new Users.NewUser(name, roles, Map.of(), true, null, null, List.of(), null));
            plan.accounts.add(new ApplyResult.NewAccount(name, roles));
        });
    }

    /** A bundle doesn't say which roles an account had. It gets one that may run the action, but never a built-in one, or one that someone here has. */
    private static Optional<String> roleFor(String account, Action action, Set<String> inUse) {
        return action.runBy().stream()
                .filter(role -> Users.isWord(role) && !inUse.contains(role))
                .min(Comparator.comparing(role -> !role.equals(account)));
    }

    private static Set<String> rolesInUse(DSLContext sql) {
        Set<String> roles = new HashSet<>(List.of(User.ADMIN, User.BUILDER, User.VIEWER));
        sql.selectDistinct(USERS.ROLES).from(USERS).forEach(row -> roles.addAll(List.of(row.value1())));
        return roles;
    }
}
