package dev.sluice.ui.runs;

import static java.util.stream.Collectors.joining;

import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.Locale;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The few words that a row of the timeline has on what happened. */
final class StepSummaries {
    private StepSummaries() {}

    static String note(String type, JsonNode event) {
        return switch (type) {
            case "run.released" -> "Its server stopped between two steps";
            case "run.resumed" -> "Resumed after an interruption";
            case "lock.awaited" ->
                "Waits its turn"
                        + event.path("key")
                                .stringValueOpt()
                                .map(key -> " for " + Json.quoted(key))
                                .orElse("");
            case "run.forked" -> "Forked here, at iteration " + event.path("iteration");
            case "context.compacted" ->
                String.format(
                        Locale.ROOT,
                        "Compacted from about %,d to %,d tokens",
                        event.path("tokensBefore").asLong(0),
                        event.path("tokensAfter").asLong(0));
            case "goal.checked" ->
                "Goal %s: %s"
                        .formatted(
                                event.at("/goal/status").stringValue("").equals("met") ? "met" : "not met",
                                event.at("/goal/reason").stringValue(""));
            default -> event.path("message").stringValue(Texts.label(type));
        };
    }

    /** For one that has finished. */
    static String ofTool(TimelineStep tool) {
        return Stream.concat(
                        tool.opening.path("tags").valueStream().map(tag -> "#" + Json.spliced(tag)),
                        Stream.of(outcome(tool)))
                .collect(joining(" "))
                .strip();
    }

    private static String outcome(TimelineStep tool) {
        if (tool.hasFailed())
            return "Failed" + tool.closing.path("error").stringValue("").replaceFirst("^Tool \\S* failed", "");
        if (tool.retryOf != null) return "Retry succeeded";
        if (!tool.runs.isEmpty()) return Texts.count(tool.runs.size(), "run");
        JsonNode output = tool.closing.path("output");
        return Stream.of("object", "file", "passage")
                .filter(noun -> output.path(noun + "s").isArray())
                .findFirst()
                .map(noun -> Texts.count(output.path(noun + "s").size(), noun))
                .orElse(output.isValueNode() ? Json.quoted(output) : "");
    }
}
