package dev.sluice.catalog;

import dev.sluice.flow.Library;
import dev.sluice.flow.check.Renames;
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
    default List<String> doubts(DSLContext transaction, Library before, Library after) {
        return List.of();
    }

    /** @param before null for a first version */
    default void published(
            DSLContext transaction, Library.@Nullable Version before, Library.Version after, Renames renames) {}

    void deleting(DSLContext transaction, UUID flow);

    /** @param models each new name by the old one */
    default void renamed(DSLContext transaction, Map<String, String> models) {}
}
