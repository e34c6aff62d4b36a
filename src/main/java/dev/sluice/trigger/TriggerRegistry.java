package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.AUTOMATIONS;
import static dev.sluice.server.jooq.Tables.FLOWS;
import static dev.sluice.server.jooq.Tables.REALMS;

import dev.sluice.access.TimeZones;
import dev.sluice.access.UsableResources;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.flow.Action;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.AutomationsRecord;
import dev.sluice.value.Named;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/** The published triggers, kept in memory and loaded again when any server changes them. */
@Component
public final class TriggerRegistry {
    private final Database database;
    private final Catalog catalog;

    private record Loaded(List<ActiveTrigger> all, Map<UUID, ActiveTrigger> byId) {
        Loaded(List<ActiveTrigger> all) {
            this(all, all.stream().collect(Collectors.toMap(ActiveTrigger::id, active -> active)));
        }
    }

    private volatile Loaded loaded;

    TriggerRegistry(Database database, Catalog catalog, Cluster cluster) {
        this.database = database;
        this.catalog = catalog;
        Stream.of(Cluster.Topic.CATALOG, Cluster.Topic.AUTOMATIONS, Cluster.Topic.ACCESS)
                .forEach(topic -> cluster.onChange(topic, this::reload));
        loaded = new Loaded(load());
    }

    /** The same list until something changes. */
    public List<ActiveTrigger> all() {
        return loaded.all();
    }

    Optional<ActiveTrigger> find(UUID id) {
        return Optional.ofNullable(loaded.byId().get(id));
    }

    private synchronized void reload() {
        loaded = new Loaded(load());
    }

    private List<ActiveTrigger> load() {
        // In one snapshot, as publishing can give a realm to another id.
        Map<List<Object>, String> realms = new HashMap<>();
        List<AutomationsRecord> rows = database.transaction(sql -> {
            sql.execute("set transaction isolation level repeatable read");
            sql.fetch(REALMS).forEach(row -> realms.put(List.of(row.getFlowId(), row.getTriggerId()), row.getRealm()));
            return sql.fetch(
                    AUTOMATIONS,
                    AUTOMATIONS.FLOW_ID.notIn(
                            DSL.select(FLOWS.ID).from(FLOWS).where(FLOWS.RETIRED_VERSION.isNotNull())));
        });
        ZoneId installation = TimeZones.of(database.sql(), null);
        CatalogSnapshot snapshot = catalog.snapshot();
        var usable = UsableResources.in(database.sql());
        List<ActiveTrigger> all = new ArrayList<>();
        for (AutomationsRecord row : rows) {
            CatalogSnapshot.FlowVersion version = catalog.version(row.getFlowId(), row.getVersion());
            Trigger trigger = LocatedTrigger.of(row, version.flow()).orElse(null);
            if (trigger == null) continue;
            Action action =
                    Named.find(version.flow().actions(), row.getAction()).orElseThrow();
            Optional<User> account = Optional.ofNullable(trigger.serviceAccount())
                    .flatMap(runAs -> Named.find(usable.accounts(), runAs.name()));
            ZoneId usual = account.map(User::timeZone).map(ZoneId::of).orElse(installation);
            all.add(new ActiveTrigger(
                    row.getId(),
                    AutomationState.of(row.getState()),
                    trigger,
                    FlowContext.of(snapshot, version, action),
                    account.orElse(null),
                    Optional.ofNullable(trigger.id())
                            .map(id -> realms.get(List.<Object>of(row.getFlowId(), id)))
                            .orElseGet(() -> TriggerNamespaces.first(
                                    row.getFlowId(), trigger.claim().orElse(""))),
                    trigger.zone(usual)));
        }
        return List.copyOf(all);
    }
}
