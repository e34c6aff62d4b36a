package dev.sluice.flow;

import dev.sluice.value.PluginApi;

/** Leaves a loop or an action early. It is no failure, so {@code catch} doesn't see it. */
@PluginApi(partly = true)
public final class Jump extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Where the run goes on. */
    @PluginApi
    public enum To {
        /** As {@code break}. */
        AFTER_LOOP,
        /** As {@code continue}. */
        NEXT_ROUND,
        /** As {@code end}. */
        END_OF_ACTION
    }

    private final To to;

    /** Throw it from a node's {@code run}. */
    @PluginApi
    public Jump(To to) {
        super(null, null, false, false);
        this.to = to;
    }

    public To to() {
        return to;
    }

    /** Runs one round, and gives whether the loop goes on. */
    @PluginApi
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
