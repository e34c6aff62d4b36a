package dev.sluice.trigger;

import dev.sluice.run.journal.Run;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A trigger, as those who may open its flow see it.
 *
 * @param id null while it is a draft
 * @param trigger its id in the flow
 * @param type the trigger's
 * @param installationOff it starts nothing by itself whatever its state, as the installation's automations are off
 * @param trouble why it can't work as things stand
 * @param failures in a row, up to its latest run that ended, or of its polls if those are more
 * @param queued how many of its runs have not begun
 * @param lastRun for its flow's editors
 */
public record Automation(
        @Nullable UUID id,
        String flow,
        String action,
        String trigger,
        String type,
        String title,
        AutomationState state,
        boolean installationOff,
        List<String> owners,
        @Nullable String runAs,
        boolean editable,
        @Nullable String trouble,
        int failures,
        int queued,
        @Nullable Instant nextAt,
        @Nullable LastRun lastRun) {
    public record LastRun(UUID id, Run.Status status, Instant startedAt) {}
}
