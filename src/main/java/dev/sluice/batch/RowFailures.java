package dev.sluice.batch;

import dev.sluice.value.Failure;
import dev.sluice.value.memory.MemoryRefusal;
import java.util.Set;

/** Tells a row's own failure, which is noted at that row, from one that every other row would meet too. */
final class RowFailures {
    private RowFailures() {}

    /** Whether it passes by itself, so that the batch only has to try again. */
    static boolean passes(Failure failure) {
        return Set.of(Failure.BUSY, Failure.UNAVAILABLE).contains(failure.code());
    }

    /** Throws it again unless it is the row's own. */
    static Failure own(RuntimeException thrown) {
        if (thrown instanceof MemoryRefusal refusal && refusal.isTooLarge()) return refusal.failure();
        if (thrown instanceof Failure failure
                && !passes(failure)
                && !failure.code().equals(Failure.DATABASE)) return failure;
        throw thrown;
    }
}
