package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.value.Failure;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.Bytes;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a store's files. They are staged as soon as they are made, so that no journal has to hold them, and attached to an
 * object when that is saved.
 */
public interface FileStore {
    static FileStore of(DataStore store) {
        return store.files().orElseThrow(() -> Failure.validation("This class's store can't hold files."));
    }

    static Failure gone() {
        return Failure.conflict("The file has been deleted or replaced.");
    }

    UUID stage(Bytes bytes, @Nullable UUID run);

    /** Keeps staged bytes for as long as the run, as committing a rehearsal needs them. */
    void keep(List<UUID> staged, UUID run);

    void attach(DataClass dataClass, String objectId, UUID staged);

    /** Takes these objects' bytes from them, and gives {@link #contentIds}. Without a run to keep them for, they are deleted. */
    Map<String, UUID> detach(List<String> objectIds, @Nullable UUID run);

    /** The id of each object's bytes, by the object's id. */
    Map<String, UUID> contentIds(List<String> objectIds);

    Bytes read(String objectId);

    Bytes readStaged(UUID id);

    /** A flow can write any id into a message, so the attachment must belong to one of the owner's conversations. */
    Bytes readAttachment(UUID id, UUID owner);

    Passages passages(DataClass dataClass, Filter filter, DataStore.ReadFilters readable);
}
