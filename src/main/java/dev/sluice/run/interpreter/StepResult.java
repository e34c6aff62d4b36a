package dev.sluice.run.interpreter;

import dev.sluice.data.Change;
import dev.sluice.run.journal.Entry;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a step did. At most one of {@code value} and {@code thrown} is set.
 *
 * @param deltas to variables and data sources
 * @param changes to the database
 */
public record StepResult(
        String step,
        Entry.Verb verb,
        @Nullable Object value,
        @Nullable RuntimeException thrown,
        List<Entry.Staged> deltas,
        List<Change> changes) {
    public static StepResult of(String step, Entry.Verb verb, Object value) {
        return new StepResult(step, verb, value, null, List.of(), List.of());
    }

    static StepResult thrown(String step, Entry.Verb verb, RuntimeException thrown) {
        return new StepResult(step, verb, null, thrown, List.of(), List.of());
    }
}
