package dev.sluice.catalog;

import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Dependencies;
import dev.sluice.flow.Flow;
import dev.sluice.notification.Notifications;
import dev.sluice.server.Cluster;
import dev.sluice.value.Unreadable;
import java.util.List;
import org.springframework.stereotype.Component;

/** Tells the admins of each stored model, class or flow that can't be read, and of the flows that are out of service with it. */
@Component
final class OutageNotices {
    private final Catalog catalog;
    private final Notifications notifications;

    OutageNotices(Catalog catalog, Notifications notifications, Cluster cluster) {
        this.catalog = catalog;
        this.notifications = notifications;
        cluster.onChange(Cluster.Topic.CATALOG, this::report);
        report();
    }

    private void report() {
        CatalogSnapshot snapshot = catalog.snapshot();
        for (Unreadable one : snapshot.unreadable()) {
            List<String> users = snapshot.flows().values().stream()
                    .map(CatalogSnapshot.FlowVersion::flow)
                    .filter(flow ->
                            Dependencies.of(flow, snapshot).names(one.part()).contains(one.name()))
                    .map(Flow::name)
                    .toList();
            String detail = StoredDefinition.inWords(one);
            notifications.tellAdminsOnce(
                    "The %s %s can't be read".formatted(one.part(), one.name()),
                    users.isEmpty()
                            ? detail
                            : "%s These flows can't run without it: %s.".formatted(detail, String.join(", ", users)),
                    switch (one.part()) {
                        case MODEL -> "settings";
                        case CLASS -> "data?class=" + one.name();
                        case FLOW -> "flows/" + one.name();
                    });
        }
    }
}
