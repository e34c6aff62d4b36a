package dev.sluice.rehearsal;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Event;
import dev.sluice.model.ToolDefinition;
import dev.sluice.run.journal.Entry;
import dev.sluice.value.Json;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the misspelt names in {@code toolsNotCalled}, which would always pass. Only a run can tell what an agent's tools are called, and
 * variants may have different ones, so a name is wrong if no run of the whole evaluation had it.
 */
final class UnknownTools {
    private static final String SEARCH = "find_tools";

    private UnknownTools() {}

    /** Those of the evaluation's names that this run's agents had, or could have found. */
    static List<String> offeredIn(List<Entry> entries, Evaluation evaluation) {
        Set<String> had = entries.stream()
                .flatMap(entry -> entry.asEvent().stream())
                .flatMap(event -> event instanceof Event.ModelRequested request
                        ? Stream.ofNullable(request.briefing())
                        : Stream.empty())
                .flatMap(briefing -> briefing.tools().stream())
                .map(ToolDefinition::name)
                .collect(Collectors.toSet());
        return evaluation.cases().stream()
                .flatMap(one -> one.expect().toolsNotCalled().stream())
                .distinct()
                .filter(name -> had.contains(name) || had.contains(SEARCH))
                .toList();
    }

    /** Once all attempts have their verdicts: fails those whose case has such a name. */
    static List<Scores.Attempt> failing(List<Scores.Attempt> attempts, Evaluation evaluation) {
        Set<String> offered = new HashSet<>();
        for (Scores.Attempt attempt : attempts) {
            List<String> names = requireNonNull(attempt.verdict()).offered();
            if (names == null) return attempts;
            offered.addAll(names);
        }
        return attempts.stream()
                .map(attempt -> new Scores.Attempt(
                        attempt.caseNumber(),
                        attempt.variant(),
                        attempt.run(),
                        requireNonNull(attempt.verdict())
                                .failing(evaluation.cases().get(attempt.caseNumber()).expect().toolsNotCalled().stream()
                                        .filter(name -> !offered.contains(name))
                                        .map(name ->
                                                "No agent in this evaluation had a tool called %s. Check its spelling in toolsNotCalled."
                                                        .formatted(Json.quoted(name)))
                                        .toList())))
                .toList();
    }
}
