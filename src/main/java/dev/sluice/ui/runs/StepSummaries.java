package dev.sluice.ui.runs;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.flow.ErrorText;
import dev.sluice.flow.Event;
import dev.sluice.flow.Goal;
import dev.sluice.run.log.RunUpdate.Logged;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.Locale;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The short texts in the timeline's rows. */
final class StepSummaries {
    private static final String CAUGHT = "caught ";

    private StepSummaries() {}

    static String note(Logged logged) {
        boolean isRedacted = logged.isRedacted();
        return switch (logged.event()) {
            case Event.RunReleased _ -> "Its server left it between two steps, to be resumed";
            case Event.RunResumed _ -> "Resumed after an interruption";
            case Event.LockAwaited lock -> "Waits its turn" + (isRedacted ? "" : " for " + Json.quoted(lock.key()));
            case Event.CallbackAwaited _ -> "Waits for a callback";
            case Event.RunForked fork when !isRedacted -> "Forked here, at iteration " + fork.iteration();
            case Event.ContextCompacted(long before, long after)
            when !isRedacted -> String.format(Locale.ROOT, "Compacted from about %,d to %,d tokens", before, after);
            case Event.GoalChecked(Goal goal, boolean _)
            when !isRedacted ->
                "Goal %s: %s"
                        .formatted(
                                goal.status() == Goal.Status.MET ? "met" : "not met",
                                requireNonNullElse(goal.reason(), ""));
            case Event.Warning warning when !isRedacted -> ErrorText.plain(warning.message());
            case Event.Log log when !isRedacted -> log.message();
            case Event other -> Texts.label(other.getClass().getSimpleName());
        };
    }

    /** A try node's remark has the code of what it caught. */
    static String ofNode(Event.NodeFinished node) {
        return node.remark().startsWith(CAUGHT)
                ? "Caught: " + ErrorText.title(node.remark().substring(CAUGHT.length()))
                : node.remark();
    }

    /** For a tool call that has finished. */
    static String ofTool(TimelineStep tool) {
        return Stream.concat(tool.ruling().marks().stream().map(tag -> "#" + tag), Stream.of(outcome(tool)))
                .collect(joining(" "))
                .strip();
    }

    private static String outcome(TimelineStep tool) {
        if (tool.hasFailed()) return "Failed" + ErrorText.plain(tool.error()).replaceFirst("^Tool \\S* failed", "");
        if (tool.retryOf != null) return "Retry succeeded";
        if (!tool.runs.isEmpty()) return Texts.count(tool.runs.size(), "run");
        JsonNode output = tool.toolResult();
        return Stream.of("object", "file", "passage")
                .filter(noun -> output.path(noun + "s").isArray())
                .findFirst()
                .map(noun -> Texts.count(output.path(noun + "s").size(), noun))
                .orElse(output.isValueNode() ? Json.quoted(output) : "");
    }
}
