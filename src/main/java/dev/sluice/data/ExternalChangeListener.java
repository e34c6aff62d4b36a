package dev.sluice.data;

import dev.sluice.data.classes.Schema;
import dev.sluice.data.external.ExternalTransaction;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Is told of every change in a connected database before it is committed there, as a crash may follow the commit. */
public interface ExternalChangeListener {
    /** Close it once the commit has been tried, or never will be, and while no connection of Sluice's own is held. */
    @FunctionalInterface
    interface Announcement extends AutoCloseable {
        /** Never throws, as the changes may be saved. */
        @Override
        void close();
    }

    /**
     * @param schema the classes as whoever made the changes knows them
     * @param changes can be read more than once
     */
    Announcement beforeCommit(
            ExternalTransaction transaction,
            Schema schema,
            Supplier<Stream<Change>> changes,
            ChangeListener.@Nullable Cause cause);
}
