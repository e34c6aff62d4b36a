package dev.sluice.catalog;

import dev.sluice.access.Shared;
import dev.sluice.flow.Flow;
import dev.sluice.flow.Library;
import dev.sluice.flow.trigger.TriggerIds;
import dev.sluice.store.Database;
import dev.sluice.store.jooq.tables.records.FlowsRecord;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Part;
import dev.sluice.value.Unreadable;
import dev.sluice.value.shape.ShapeReader;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A flow's row: who may open it, and its draft, which may be half filled in.
 *
 * @param version the one that serves, if it has been published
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
        Instant updatedAt)
        implements Named, Shared {

    static StoredFlow of(FlowsRecord row) {
        return new StoredFlow(
                row.getId(),
                row.getName(),
                List.of(row.getOwners()),
                List.of(row.getEditors()),
                List.of(row.getViewers()),
                Database.json(row.getDraft()),
                row.getRevision(),
                row.getVersion(),
                row.getUpdatedAt().toInstant());
    }

    public Flow readDraft() {
        return new ShapeReader().read(Flow.class, draft);
    }

    /** The published version, if there is one, and the draft. */
    List<Flow> versions(Library library) {
        return Stream.concat(
                        Stream.ofNullable(library.flows().get(name)).map(Library.Version::flow), Stream.of(readDraft()))
                .toList();
    }

    /** Whether the draft says anything that the published version doesn't. */
    public boolean hasUnpublishedChanges(Library library) {
        Library.Version live = library.flows().get(name);
        return live == null
                || live.unreadable() != null
                || !Json.same(
                        TriggerIds.written(readDraft(), List.of(live.flow())),
                        TriggerIds.written(live.flow(), List.of()));
    }

    /** Why its live version can't run, for those who may open it. */
    public Optional<String> outage(Library library) {
        return library.unreadable(Part.FLOW, name)
                .map(Unreadable::detail)
                .or(() -> Optional.ofNullable(library.flows().get(name)).flatMap(library::outage));
    }
}
