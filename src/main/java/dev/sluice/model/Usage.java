package dev.sluice.model;

import java.math.BigDecimal;

/** Input tokens include cached ones, and output tokens include reasoning. */
public record Usage(long inputTokens, long outputTokens, BigDecimal cost) {
    public static final Usage NONE = new Usage(0, 0, BigDecimal.ZERO);

    public Usage {
        // Without its trailing zeros, but never as 1E+1.
        cost = cost.stripTrailingZeros();
        cost = cost.setScale(Math.max(0, cost.scale()));
    }

    public Usage plus(Usage other) {
        return new Usage(inputTokens + other.inputTokens, outputTokens + other.outputTokens, cost.add(other.cost));
    }

    public long tokens() {
        return inputTokens + outputTokens;
    }
}
