package dev.sluice.flow;

import java.util.Locale;

/** Why an agent stopped. */
public enum TerminationReason {
    COMPLETED,
    USER_INPUT,
    MAX_ITERATIONS,
    MAX_FAILURES,
    TIMEOUT,
    TIER_LIMIT,
    ABORTED,
    ERROR;

    public boolean isLimit() {
        return this == MAX_ITERATIONS || this == MAX_FAILURES || this == TIMEOUT || this == TIER_LIMIT;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
