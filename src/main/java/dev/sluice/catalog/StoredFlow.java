package dev.sluice.catalog;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Shareable;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Flow;
import dev.sluice.flow.trigger.TriggerIds;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.FlowsRecord;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Unreadable;
import dev.sluice.value.shape.ShapeReader;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A flow's row: who may open it, and its draft, which may be half filled in.
 *
 * @param version the one that serves, if it has been published and is not retired
 * @param retiredVersion the one that served last, while it is retired
 */
public record StoredFlow(
        UUID id,
        String name,
        List<UUID> owners,
        List<String> editors,
        List<String> viewers,
        JsonNode draft,
        int revision,
        @Nullable Integer version,
        Instant updatedAt,
        @Nullable String project,
        @Nullable Integer retiredVersion)
        implements Named, Shareable {

    public static StoredFlow of(FlowsRecord row) {
        return of(row, Database.json(row.getDraft()));
    }

    static StoredFlow of(FlowsRecord row, JsonNode draft) {
        return new StoredFlow(
                row.getId(),
                row.getName(),
                List.of(row.getOwners()),
                List.of(row.getEditors()),
                List.of(row.getViewers()),
                draft,
                row.getRevision(),
                row.getVersion(),
                row.getUpdatedAt().toInstant(),
                row.getProject(),
                row.getRetiredVersion());
    }

    public boolean isRetired() {
        return retiredVersion != null;
    }

    /** The number of its newest version, or 0. */
    public int lastVersion() {
        return requireNonNullElse(version, requireNonNullElse(retiredVersion, 0));
    }

    public Flow readDraft() {
        return new ShapeReader().read(Flow.class, draft);
    }

    /** The published version, if there is one, and the draft. */
    List<Flow> versions(CatalogSnapshot snapshot) {
        return Stream.concat(
                        Stream.ofNullable(snapshot.flows().get(name)).map(CatalogSnapshot.FlowVersion::flow),
                        Stream.of(readDraft()))
                .toList();
    }

    /** Whether the draft says anything that the published version doesn't. */
    public boolean hasUnpublishedChanges(CatalogSnapshot snapshot) {
        return differsFrom(snapshot.flows().get(name));
    }

    public boolean differsFrom(CatalogSnapshot.@Nullable FlowVersion live) {
        return live == null
                || live.unreadable() != null
                || !Json.same(
                        TriggerIds.written(readDraft(), List.of(live.flow())),
                        TriggerIds.written(live.flow(), List.of()));
    }

    /** Why its live version can't run, for those who may open it, as a screen tells it. */
    public Optional<String> outage(CatalogSnapshot snapshot) {
        return outage(snapshot, StoredDefinition::inWords);
    }

    public Optional<String> outage(CatalogSnapshot snapshot, Function<Unreadable, String> told) {
        return snapshot.unreadable(BundlePart.FLOW, name)
                .map(told)
                .or(() -> Optional.ofNullable(snapshot.flows().get(name)).flatMap(snapshot::outage));
    }
}
