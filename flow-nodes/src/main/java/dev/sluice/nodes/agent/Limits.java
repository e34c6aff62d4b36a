package dev.sluice.nodes.agent;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.flow.Scope;
import dev.sluice.flow.TerminationReason;
import dev.sluice.flow.setting.Summarised;
import dev.sluice.flow.team.Assignment;
import dev.sluice.model.Budget;
import dev.sluice.model.RetryPolicy;
import dev.sluice.value.Texts;
import dev.sluice.value.Timeouts;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Range;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

record Limits(
        @Help("An iteration is one reply of the model, with the tool calls in it.") @Range(min = 1) @Default("10")
        Binding<Integer> maxIterations,

        @Help("Failed tool calls in a row. A success starts the count again.") @Range(min = 1) @Default("3")
        Binding<Integer> maxConsecutiveFailures,

        @Help("The model call or tool that is under way is stopped.")
        @Range(aboveMin = true, max = 3_600)
        @Default("120")
        Binding<BigDecimal> timeoutSeconds,

        @Help("For one request to the model. One that takes longer is tried again, or goes to a fallback model.")
        @Range(aboveMin = true, max = 3_600)
        @Nullable
        Binding<BigDecimal> modelTimeoutSeconds,

        @Help("Input and output tokens, with those of the agents that it calls. Checked before each model call.")
        @Range
        @Nullable
        Binding<Integer> maxTotalTokens,

        @Help("In the currency of the models' prices. Checked before each model call.") @Range @Nullable
        Binding<BigDecimal> maxCost,

        @Help("Characters. A longer tool result is cut, and says so.")
        @Range(min = 1, max = 10_000_000)
        @Default("50000")
        Binding<Integer> maxToolOutput,

        @Help("Whether the node fails at a limit. Either way, what the tools did stays.") @Default("fail")
        OnLimit onLimit)
        implements Summarised {
    enum OnLimit {
        FAIL,
        COMPLETE;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Resolved(
            int maxIterations,
            int maxConsecutiveFailures,
            BigDecimal timeoutSeconds,
            @Nullable BigDecimal modelTimeoutSeconds,
            @Nullable Integer maxTotalTokens,
            @Nullable BigDecimal maxCost,
            int maxToolOutput) {
        Budget budget() {
            return new Budget(maxTotalTokens == null ? null : (Long) maxTotalTokens.longValue(), maxCost);
        }

        Duration modelTimeout() {
            return modelTimeoutSeconds == null ? RetryPolicy.USUAL.timeout() : Timeouts.seconds(modelTimeoutSeconds);
        }

        Duration timeout() {
            return Timeouts.seconds(timeoutSeconds);
        }

        /** @param monthly the monthly budget that is used up, if one is */
        String explain(TerminationReason reason, String monthly) {
            String why = switch (reason) {
                case MAX_ITERATIONS ->
                    "it was still calling tools after %s (maxIterations)"
                            .formatted(Texts.count(maxIterations, "iteration"));
                case MAX_FAILURES ->
                    "%s in a row failed (maxConsecutiveFailures)"
                            .formatted(Texts.count(maxConsecutiveFailures, "tool call"));
                case TIER_LIMIT -> monthly.isEmpty() ? explainBudget() : monthly + " is used up";
                default -> "it was not done within %s s (timeoutSeconds)".formatted(timeoutSeconds.toPlainString());
            };
            return "The agent stopped with %s: %s.".formatted(reason, why);
        }

        private String explainBudget() {
            var limits = new StringJoiner(" or ", "it had used up its budget of ", "");
            if (maxTotalTokens != null) limits.add(maxTotalTokens + " tokens (maxTotalTokens)");
            if (maxCost != null) limits.add("a cost of %s (maxCost)".formatted(maxCost.toPlainString()));
            return limits.setEmptyValue("the agent that called it had used up its budget")
                    .toString();
        }
    }

    /** @param work set in a worker, whose time is then no more than it has been given */
    Resolved resolve(Scope scope, Assignment.@Nullable Work work) {
        BigDecimal seconds = scope.resolve(timeoutSeconds);
        return new Resolved(
                scope.resolve(maxIterations),
                scope.resolve(maxConsecutiveFailures),
                work == null ? seconds : seconds.min(work.seconds()),
                scope.resolveIfSet(modelTimeoutSeconds),
                scope.resolveIfSet(maxTotalTokens),
                scope.resolveIfSet(maxCost),
                scope.resolve(maxToolOutput));
    }

    @Override
    public String summary() {
        return "%s iterations, %s s".formatted(maxIterations, timeoutSeconds)
                + (maxCost == null ? "" : ", $" + maxCost);
    }
}
