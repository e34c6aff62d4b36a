package dev.sluice.catalog.publish;

import static dev.sluice.server.jooq.Tables.ALLOWANCES;
import static dev.sluice.server.jooq.Tables.APPROVALS;
import static dev.sluice.server.jooq.Tables.CONNECTIONS;
import static dev.sluice.server.jooq.Tables.RULES;
import static dev.sluice.server.jooq.Tables.SECRETS;
import static dev.sluice.server.jooq.Tables.USERS;

import dev.sluice.access.User;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.server.Database;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Json;
import dev.sluice.value.Unreadable;
import dev.sluice.value.shape.ShapeWriter;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jooq.DSLContext;
import tools.jackson.databind.JsonNode;

/** The roles that mean something here apart from a bundle. Nobody need have one yet: its people may still have to sign in. */
final class RolesInUse {
    private final Set<String> roles = new HashSet<>(List.of(User.ADMIN, User.BUILDER, User.VIEWER, User.MONITOR));

    RolesInUse(DSLContext sql, ChangePlan plan) {
        for (var column : List.of(USERS.ROLES, USERS.SHARED_WITH, SECRETS.SHARED_WITH))
            sql.selectDistinct(column).from(column.getTable()).forEach(row -> roles.addAll(List.of(row.value1())));
        sql.selectDistinct(APPROVALS.APPROVERS)
                .from(APPROVALS)
                .where(APPROVALS.ANSWER.isNull())
                .forEach(row -> roles.addAll(List.of(row.value1())));
        sql.fetchValues(CONNECTIONS.DEFINITION).forEach(server -> add(Database.json(server), "sharedWith"));
        sql.fetchValues(RULES.DEFINITION).forEach(rule -> add(Database.json(rule), "approvers"));
        roles.addAll(sql.select(ALLOWANCES.SUBJECT)
                .from(ALLOWANCES)
                .where(ALLOWANCES.KIND.eq("role"))
                .fetch(ALLOWANCES.SUBJECT));
        addClasses(plan);
        addFlows(plan);
    }

    boolean has(String role) {
        return roles.contains(role);
    }

    private void addClasses(ChangePlan plan) {
        for (DataClass stored : plan.before.schema().classes()) {
            if (plan.broughtClasses.contains(stored.id())) continue;
            JsonNode document = plan.before
                    .unreadable(BundlePart.CLASS, stored.name())
                    .map(Unreadable::document)
                    .orElseGet(() -> ShapeWriter.write(stored.definition()));
            add(document, "role", "editors", "viewers");
        }
    }

    private void addFlows(ChangePlan plan) {
        for (StoredFlow stored : plan.storedFlows) {
            boolean isListed = plan.listedFlows.stream().anyMatch(listed -> stored.equals(listed.stored()));
            if (!isListed) addFlow(stored.draft());
            CatalogSnapshot.FlowVersion live = plan.live(stored);
            // A draft doesn't replace the live version.
            if (live != null && !(isListed && plan.options.publish())) addFlow(live.document());
        }
    }

    private void addFlow(JsonNode flow) {
        add(flow, "runBy", "approvers", "editors", "viewers");
    }

    /** Goes by keys at any depth, so that what is half filled in or can't be read counts too. */
    private void add(JsonNode document, String... keys) {
        for (String key : keys) {
            for (JsonNode value : document.findValues(key))
                Json.items(value).forEach(role -> role.stringValueOpt().ifPresent(roles::add));
        }
    }
}
