package dev.sluice.run.engine;

import dev.sluice.run.journal.Batch;
import dev.sluice.run.journal.Entry;
import org.jspecify.annotations.Nullable;

/** Hears of a run on this server as it goes. Each method must return at once. */
public interface Watcher {
    /** @param piece null when what was heard of this reply so far doesn't count, as it is being asked for again */
    record Text(
            String path, @Nullable String node, @Nullable String piece) {}

    /** An event from before this server had the run. All of them come before its first commit. */
    default void restored(Entry event) {}

    void committed(Batch batch);

    default void heard(Text text) {}
}
