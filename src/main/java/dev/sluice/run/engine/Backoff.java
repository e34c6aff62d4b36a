package dev.sluice.run.engine;

import java.time.Duration;
import java.util.UUID;

/** How long an automation waits before it makes a failed step again. */
final class Backoff {
    private static final Duration FIRST = Duration.ofSeconds(5);
    private static final Duration LONGEST = Duration.ofHours(1);
    private static final int GROWTH = 6;

    private Backoff() {}

    /** Up to a fifth is added, by the run's id: runs that failed together spread out, and a resumed one waits the same. */
    static Duration before(int retry, long atLeastMs, UUID run) {
        double millis = Math.min(
                Math.max((double) atLeastMs, FIRST.toMillis() * Math.pow(GROWTH, retry)), (double) LONGEST.toMillis());
        return Duration.ofMillis(Math.round(millis * (1 + Math.floorMod(run.hashCode(), 200) / 1_000.0)));
    }
}
