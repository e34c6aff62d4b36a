package dev.sluice.run.journal;

import org.jspecify.annotations.Nullable;

/** Hears of a run on this server as it goes. Each method must return at once. */
public interface RunListener {
    /** @param piece null when what was heard of this reply so far doesn't count, as it is being asked for again */
    record Text(
            String path, @Nullable String node, @Nullable String piece) {}

    /** An event from before this server had the run. All of them come before its first commit. */
    default void restored(Entry event) {}

    void committed(EntryBatch batch);

    default void heard(Text text) {}
}
