package dev.sluice.flow;

import java.time.Duration;

/** Ends work from outside, because time is up or the run was cancelled. A flow's {@code catch} doesn't see it. */
public final class Stop extends RuntimeException {
    /** These reasons begin with a colon, which no frame's path does. */
    public static final String CANCELLED = ":cancelled";

    public static final String STALLED = ":stalled";

    public static final String DEACTIVATED = ":deactivated";

    public static final String JOURNAL_FULL = ":full";

    /** What a resumed run had doesn't fit into this server's memory. */
    public static final String MEMORY = ":memory";

    /** The run was to end after one step. */
    public static final String AFTER_STEP = ":step";

    /** An automation's run that does nothing for this long, and is not waiting, is failed. */
    public static final Duration STALL_TIME = Duration.ofMinutes(10);

    private static final long serialVersionUID = 1L;

    private final String by;

    /** @param by the path of the frame whose time is up, or one of the constants */
    public Stop(String by) {
        super(by, null, false, false);
        this.by = by;
    }

    public String by() {
        return by;
    }

    public boolean isCancel() {
        return by.equals(CANCELLED);
    }

    /** Whether someone has ended the run, where otherwise time ran out. */
    public boolean isAbort() {
        return isCancel() || by.equals(DEACTIVATED) || by.equals(AFTER_STEP);
    }
}
