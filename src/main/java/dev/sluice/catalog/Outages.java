package dev.sluice.catalog;

import dev.sluice.flow.Dependencies;
import dev.sluice.flow.Flow;
import dev.sluice.flow.Library;
import dev.sluice.notification.Notifications;
import dev.sluice.store.Cluster;
import dev.sluice.value.Unreadable;
import java.util.List;
import org.springframework.stereotype.Component;

/** Tells the admins of each stored model, class or flow that can't be read, and of the flows that are out of service with it. */
@Component
final class Outages {
    private final Catalog catalog;
    private final Notifications notifications;

    Outages(Catalog catalog, Notifications notifications, Cluster cluster) {
        this.catalog = catalog;
        this.notifications = notifications;
        cluster.onChange(Cluster.Topic.CATALOG, this::report);
        report();
    }

    private void report() {
        Library library = catalog.library();
        for (Unreadable one : library.unreadable()) {
            List<String> users = library.flows().values().stream()
                    .map(Library.Version::flow)
                    .filter(flow ->
                            Dependencies.of(flow, library).names(one.part()).contains(one.name()))
                    .map(Flow::name)
                    .toList();
            notifications.tellAdminsOnce(
                    "The %s %s can't be read".formatted(one.part(), one.name()),
                    users.isEmpty()
                            ? one.detail()
                            : "%s These flows can't run without it: %s."
                                    .formatted(one.detail(), String.join(", ", users)),
                    switch (one.part()) {
                        case MODEL -> "settings";
                        case CLASS -> "data?class=" + one.name();
                        case FLOW -> "flows/" + one.name();
                    });
        }
    }
}
