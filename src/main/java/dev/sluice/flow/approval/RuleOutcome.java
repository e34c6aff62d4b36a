package dev.sluice.flow.approval;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.flow.provenance.UnvouchedValue;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the rules decided about one call.
 *
 * @param blocked what the model is told, if the call may not run
 * @param trouble why a rule could not be evaluated. It is for the log, as it quotes the rule
 * @param unvouched the values of its targets that a person has to be asked about
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RuleOutcome(
        @Nullable String blocked,
        @Nullable String trouble,
        List<Ask> asks,
        List<String> tags,
        @JsonInclude(JsonInclude.Include.NON_EMPTY) List<UnvouchedValue> unvouched) {
    public static final RuleOutcome NONE = new RuleOutcome(null, null, List.of(), List.of(), List.of());

    public RuleOutcome {
        unvouched = requireNonNullElse(unvouched, List.of());
    }

    /** What marks the call in the run log, and finds its run. */
    public List<String> marks() {
        return unvouched.isEmpty()
                ? tags
                : Stream.concat(tags.stream(), Stream.of("unvouched")).toList();
    }

    public RuleOutcome with(List<UnvouchedValue> values) {
        return new RuleOutcome(blocked, trouble, asks, tags, values);
    }

    public record Ask(String message, List<String> approvers) {}
}
