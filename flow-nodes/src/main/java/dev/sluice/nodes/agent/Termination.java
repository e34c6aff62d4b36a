package dev.sluice.nodes.agent;

import java.util.Locale;

/** Why an agent stopped. */
enum Termination {
    COMPLETED,
    MAX_ITERATIONS,
    MAX_FAILURES,
    TIMEOUT,
    ABORTED,
    ERROR;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
