package dev.sluice.flow;

import dev.sluice.value.Failure;

/** What becomes of a run's journal and of its changes. It is chosen when the run starts, and never changes. */
public sealed interface RunMode permits RunMode.Durable, RunMode.Ephemeral, Rehearsal {
    /** The usual run: journaled in the database, with real changes and effects. */
    record Durable() implements RunMode {}

    /** A turn of an incognito chat. Its changes and effects are real, but its journal is only in its server's memory. */
    record Ephemeral() implements RunMode {}

    /** Whether it is in the database, and so can wait without a server and be resumed by another. */
    default boolean isStored() {
        return !(this instanceof Ephemeral);
    }

    /** @param action such as "start a run", which would leave a record behind */
    default void requireMayStore(String action) {
        if (!isStored())
            throw Failure.permission("An incognito chat can't %s, as that would be stored.".formatted(action));
    }
}
