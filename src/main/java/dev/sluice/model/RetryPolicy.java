package dev.sluice.model;

import dev.sluice.model.protocol.ProviderError;
import java.time.Duration;

/**
 * How long to keep retrying one model.
 *
 * @param hasFallback whether another model can take over, in which case this one is given up sooner
 * @param timeout for each try
 */
public record RetryPolicy(boolean hasFallback, Duration timeout) {
    /** An hour is the longest that an agent may run, and its own time-out usually comes first. */
    public static final RetryPolicy USUAL = new RetryPolicy(false, Duration.ofHours(1));

    private static final Duration LONGEST_PAUSE_WITH_FALLBACK = Duration.ofSeconds(20);

    int retriesAfter(ProviderError error) {
        if (!error.isRetryable()) return 0;
        if (!hasFallback) return 3;
        if (error.pause().compareTo(LONGEST_PAUSE_WITH_FALLBACK) > 0) return 0;
        return switch (error.kind()) {
            case RATE_LIMIT -> 2;
            case NETWORK -> 0;
            default -> 1;
        };
    }
}
