package dev.sluice.nodes.agent;

import dev.sluice.model.Tuning;
import org.jspecify.annotations.Nullable;

/**
 * An Agent node's settings as they resolved when it started.
 *
 * @param instructionsLength how much of {@code system} is the builder's
 */
record Settled(
        String system,
        int instructionsLength,
        String task,
        @Nullable String goal,
        Tuning tuning,
        Limits.Settled limits) {
    String instructions() {
        return system.substring(0, instructionsLength);
    }
}
