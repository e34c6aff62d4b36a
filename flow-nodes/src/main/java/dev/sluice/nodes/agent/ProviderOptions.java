package dev.sluice.nodes.agent;

import dev.sluice.flow.Scope;
import dev.sluice.model.Tuning;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Range;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/** Settings that not every provider has. One that a protocol has no word for is not sent. */
record ProviderOptions(
        @Help("How hard a reasoning model thinks. Each provider takes only some of the levels.") @Nullable
        Binding<Tuning.Effort> reasoningEffort,

        @Help("Tokens to think with, for Anthropic and Gemini. They count towards maxTokens.") @Range @Nullable
        Binding<Integer> thinkingBudget,

        @Range(max = 1) @Nullable Binding<BigDecimal> topP,

        @Help("OpenAI itself has none.") @Range(min = 1) @Nullable
        Binding<Integer> topK) {
    Tuning tuning(Scope scope, BigDecimal temperature, int maxTokens) {
        return new Tuning(
                temperature,
                maxTokens,
                scope.resolveIfSet(reasoningEffort),
                scope.resolveIfSet(thinkingBudget),
                scope.resolveIfSet(topP),
                scope.resolveIfSet(topK));
    }
}
