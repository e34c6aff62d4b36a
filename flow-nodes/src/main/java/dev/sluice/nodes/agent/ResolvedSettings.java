package dev.sluice.nodes.agent;

import dev.sluice.flow.provenance.Provenance;
import dev.sluice.flow.provenance.Reading;
import dev.sluice.model.GenerationOptions;
import dev.sluice.value.Json;
import org.jspecify.annotations.Nullable;

/**
 * An Agent node's settings as they resolved when it started.
 *
 * @param instructionsLength how much of {@code system} is the builder's
 * @param readings null in a run of 0.1.0
 */
public record ResolvedSettings(
        String system,
        int instructionsLength,
        String task,
        @Nullable String goal,
        GenerationOptions tuning,
        Limits.Resolved limits,
        @Nullable PromptReadings readings) {
    Reading taskReading() {
        return readings == null ? Reading.NOTHING : readings.task();
    }

    /** The task is added later, at its place in the conversation. */
    void addInstructionsTo(Provenance provenance) {
        if (readings == null) return;
        provenance.add("the system prompt", readings.system(), Json.of(instructions()));
        provenance.add("the goal", readings.goal(), Json.of(goal));
    }

    public String instructions() {
        return system.substring(0, instructionsLength);
    }
}
