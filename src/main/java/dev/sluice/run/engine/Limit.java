package dev.sluice.run.engine;

import dev.sluice.model.Usage;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A time limit on a frame and all that is under it, and the meter of what models use there. */
final class Limit {
    private final String path;
    private final Duration deadline;
    private final @Nullable Limit outer;
    private Usage usage = Usage.NONE;

    /** @param deadline in the run's active time */
    Limit(String path, Duration deadline, @Nullable Limit outer) {
        this.path = path;
        this.deadline = deadline;
        this.outer = outer;
    }

    String path() {
        return path;
    }

    Duration deadline() {
        return deadline;
    }

    /** Of this and those around it, the one whose time is up first. */
    Limit tightest() {
        Limit around = outer == null ? this : outer.tightest();
        return around.deadline.compareTo(deadline) <= 0 ? around : this;
    }

    synchronized Usage usage() {
        return usage;
    }

    void meter(Usage more) {
        synchronized (this) {
            usage = usage.plus(more);
        }
        if (outer != null) outer.meter(more);
    }
}
