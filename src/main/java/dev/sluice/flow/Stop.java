package dev.sluice.flow;

/** Ends work from outside, because time is up or the run was cancelled. A flow's {@code catch} doesn't see it. */
public final class Stop extends RuntimeException {
    /** No frame has this path. */
    public static final String CANCELLED = ":cancelled";

    public static final String STALLED = ":stalled";

    private static final long serialVersionUID = 1L;

    private final String by;

    /** @param by the path of the frame whose time is up, {@link #CANCELLED} or {@link #STALLED} */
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
}
