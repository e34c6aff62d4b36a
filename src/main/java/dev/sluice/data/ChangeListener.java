package dev.sluice.data;

import dev.sluice.data.classes.Schema;
import dev.sluice.server.SqlSession;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Is told of every change to objects in Sluice's own database, inside the transaction that makes it. */
public interface ChangeListener {
    /** The run that made a change, and the flows that it had come through. */
    record Cause(UUID run, int depth, List<UUID> flows) {}

    /** @param schema the classes as whoever made the changes knows them */
    void changed(SqlSession transaction, Schema schema, List<Change> changes, @Nullable Cause cause);
}
