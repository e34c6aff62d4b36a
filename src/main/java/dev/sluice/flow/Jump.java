package dev.sluice.flow;

/** Leaves a loop or an action early. It is no failure, so {@code catch} doesn't see it. */
public final class Jump extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public enum To {
        AFTER_LOOP,
        NEXT_ROUND,
        END_OF_ACTION
    }

    private final To to;

    public Jump(To to) {
        super(null, null, false, false);
        this.to = to;
    }

    public To to() {
        return to;
    }

    /** Runs one round, and gives whether the loop goes on. */
    public static boolean loopGoesOnAfter(Runnable round) {
        try {
            round.run();
            return true;
        } catch (Jump jump) {
            if (jump.to() == To.END_OF_ACTION) throw jump;
            return jump.to() == To.NEXT_ROUND;
        }
    }
}
