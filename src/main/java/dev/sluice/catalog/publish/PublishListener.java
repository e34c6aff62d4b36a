package dev.sluice.catalog.publish;

import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.check.SchemaChanges;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/** Hears that a flow gets a version or is about to be deleted, inside the transaction that does it. */
public interface PublishListener {
    /**
     * Asked before anything is written: the reasons to refuse the change unless it is forced.
     *
     * @param after its new versions have no number yet
     */
    default List<String> objections(DSLContext transaction, CatalogSnapshot before, CatalogSnapshot after) {
        return List.of();
    }

    /** @param before null for a first version. For a flow that comes back, the one that it was retired with */
    default void published(
            DSLContext transaction,
            CatalogSnapshot.@Nullable FlowVersion before,
            CatalogSnapshot.FlowVersion after,
            SchemaChanges renames) {}

    /** The flow stops being served, and may come back. */
    default void retired(DSLContext transaction, UUID flow) {}

    void deleting(DSLContext transaction, UUID flow);

    /** @param models each new name by the old one */
    default void renamed(DSLContext transaction, Map<String, String> models) {}
}
