package dev.sluice.run.interpreter;

import dev.sluice.flow.Event;
import dev.sluice.model.Budget;
import dev.sluice.model.Usage;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A time limit on a frame and all that is under it, and the meter of what models use there. */
public final class FrameLimit {
    private final String path;
    private volatile Duration deadline;
    private final Budget budget;
    private final @Nullable FrameLimit outer;
    private Usage usage = Usage.NONE;
    private Usage reserved = Usage.NONE;
    private Duration excludedUntil = Duration.ZERO;

    /** @param deadline in the run's active time */
    FrameLimit(String path, Duration deadline, Budget budget, @Nullable FrameLimit outer) {
        this.budget = budget;
        this.path = path;
        this.deadline = deadline;
        this.outer = outer;
    }

    public String path() {
        return path;
    }

    public Duration deadline() {
        return deadline;
    }

    /** For a pause that is no part of the work, here and in those around it. */
    synchronized void extend(Duration pause) {
        deadline = deadline.plus(pause);
        if (outer != null) outer.extend(pause);
    }

    /** For a wait for a person. Where several overlap, the time counts once. */
    synchronized void exclude(Duration from, Duration to) {
        if (to.compareTo(excludedUntil) > 0) {
            deadline = deadline.plus(to.minus(from.compareTo(excludedUntil) > 0 ? from : excludedUntil));
            excludedUntil = to;
        }
        if (outer != null) outer.exclude(from, to);
    }

    /** Of this and those around it, the one whose time is up first. */
    public FrameLimit tightest() {
        FrameLimit around = outer == null ? this : outer.tightest();
        return around.deadline.compareTo(deadline) <= 0 ? around : this;
    }

    Budget left() {
        return budget.after(committed()).within(outer == null ? Budget.NONE : outer.left());
    }

    private synchronized Usage committed() {
        return usage.plus(reserved);
    }

    /** Counts what that event says models have used. */
    void meter(Event event) {
        switch (event) {
            case Event.ModelReplied replied -> meter(replied.reply().usage());
            case Event.WorkersFinished workers -> meter(workers.usage());
            case Event.RunsStarted started -> reserve(started.reserved());
            default -> {}
        }
    }

    /** It is gone from the budget, and is no usage of this run's. */
    private void reserve(Usage more) {
        synchronized (this) {
            reserved = reserved.plus(more);
        }
        if (outer != null) outer.reserve(more);
    }

    synchronized void renew(Duration until) {
        deadline = until;
    }

    synchronized Usage usage() {
        return usage;
    }

    private void meter(Usage more) {
        synchronized (this) {
            usage = usage.plus(more);
        }
        if (outer != null) outer.meter(more);
    }
}
