package dev.sluice.nodes.agent;

import dev.sluice.model.GenerationOptions;
import org.jspecify.annotations.Nullable;

/**
 * An Agent node's settings as they resolved when it started.
 *
 * @param instructionsLength how much of {@code system} is the builder's
 */
public record ResolvedSettings(
        String system,
        int instructionsLength,
        String task,
        @Nullable String goal,
        GenerationOptions tuning,
        Limits.Resolved limits) {
    public String instructions() {
        return system.substring(0, instructionsLength);
    }
}
