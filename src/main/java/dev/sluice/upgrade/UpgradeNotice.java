package dev.sluice.upgrade;

import static dev.sluice.server.jooq.Tables.ALLOWANCES;
import static dev.sluice.server.jooq.Tables.FLOW_TESTS;
import static dev.sluice.server.jooq.Tables.UPGRADE_NOTICES;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.notification.Notifications;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.upgrade.BehaviourChanges.PublishedFlow;
import dev.sluice.value.Texts;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Gatherers;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** On the first start after an upgrade, tells the admins which of their flows each change of behaviour touches. */
@Component
final class UpgradeNotice {
    /** That many flow names fit in one notification, even if each is as long as allowed. */
    private static final int FLOWS_IN_ONE = 25;

    private final Notifications notifications;

    UpgradeNotice(Database database, Catalog catalog, Notifications notifications) {
        this.notifications = notifications;
        // Of several servers, the one that deletes the row tells them. If it fails, the next start tries again.
        PeriodicTasks.runLoggingFailure(
                "tell the admins of the upgrade",
                () -> database.transaction(sql -> {
                    List<String> releases =
                            sql.deleteFrom(UPGRADE_NOTICES).returning().fetch(UPGRADE_NOTICES.RELEASE);
                    releases.forEach(release -> tell(sql, release, catalog.snapshot()));
                    return releases;
                }));
    }

    private void tell(DSLContext sql, String release, CatalogSnapshot snapshot) {
        Set<UUID> tested =
                sql.selectDistinct(FLOW_TESTS.FLOW_ID).from(FLOW_TESTS).fetchSet(FLOW_TESTS.FLOW_ID);
        List<PublishedFlow> flows = snapshot.flows().values().stream()
                .filter(version -> snapshot.outage(version).isEmpty())
                .map(version ->
                        new PublishedFlow(snapshot, version, version.document(), tested.contains(version.flowId())))
                .toList();
        boolean hasCostAllowances =
                sql.fetchExists(ALLOWANCES, DSL.condition("{0} -> 'maxCost' is not null", ALLOWANCES.DEFINITION));
        List<User> admins = Users.admins(sql);
        Set<String> touched = new HashSet<>();
        for (BehaviourChanges.Change change :
                BehaviourChanges.all(hasCostAllowances).reversed()) {
            List<String> names = flows.stream()
                    .filter(change.touches())
                    .map(PublishedFlow::name)
                    .toList();
            touched.addAll(names);
            names.stream()
                    .gather(Gatherers.windowFixed(FLOWS_IN_ONE))
                    .forEach(some -> notifications.add(
                            sql,
                            admins,
                            "%s: %s".formatted(release, change.title()),
                            "%s Flows: %s.".formatted(change.step(), String.join(", ", some)),
                            some.size() == 1 ? "flows/" + some.getFirst() : "flows"));
        }
        String summary =
                "Its safer defaults touch %d of your %s, and the other notifications of this upgrade name them. CHANGELOG.md has every upgrade step, also those for programs that call the API."
                        .formatted(touched.size(), Texts.count(flows.size(), "published flow"));
        notifications.add(sql, admins, "Sluice has been upgraded to " + release, summary, "flows");
        LoggerFactory.getLogger(UpgradeNotice.class).warn("Sluice has been upgraded to {}. {}", release, summary);
    }
}
