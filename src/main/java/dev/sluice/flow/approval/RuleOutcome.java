package dev.sluice.flow.approval;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the rules decided about one call.
 *
 * @param blocked what the model is told, if the call may not run
 * @param trouble why a rule could not be evaluated. It is for the log, as it quotes the rule
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record RuleOutcome(
        @Nullable String blocked, @Nullable String trouble, List<Ask> asks, List<String> tags) {
    public static final RuleOutcome NONE = new RuleOutcome(null, null, List.of(), List.of());

    public record Ask(String message, List<String> approvers) {}
}
