package dev.sluice.nodes.agent;

import dev.sluice.flow.Scope;
import dev.sluice.flow.check.Check;
import dev.sluice.model.GenerationOptions;
import dev.sluice.model.Model;
import dev.sluice.model.Provider;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Range;
import java.math.BigDecimal;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Settings that not every provider has. One that a protocol lacks is not sent. */
record ProviderOptions(
        @Help("How hard a reasoning model thinks. A model that lacks the level gets the nearest that it has.") @Nullable
        Binding<GenerationOptions.Effort> reasoningEffort,

        @Help(
                "Tokens to think with, for Anthropic and Gemini. They count towards “Max tokens”. A model that takes no budget gets the nearest effort.")
        @Range
        @Nullable
        Binding<Integer> thinkingBudget,

        @Range(max = 1) @Nullable Binding<BigDecimal> topP,

        @Help("OpenAI itself has none.") @Range(min = 1) @Nullable
        Binding<Integer> topK) {
    GenerationOptions resolve(Scope scope, BigDecimal temperature, @Nullable Integer maxTokens) {
        return new GenerationOptions(
                temperature,
                maxTokens,
                scope.resolveIfSet(reasoningEffort),
                scope.resolveIfSet(thinkingBudget),
                scope.resolveIfSet(topP),
                scope.resolveIfSet(topK));
    }

    /** Only warns, as an admin may later point the model at another provider. */
    void warnOfUnsent(List<Model> models, Check check) {
        if (models.isEmpty()) return;
        if (thinkingBudget != null
                && models.stream().allMatch(model -> model.provider().isOpenAi()))
            check.warning(
                    thinkingBudget,
                    "OpenAI's protocols have no thinking budget, so this is not sent. Use reasoningEffort.");
        if (topK != null && models.stream().allMatch(model -> model.provider() == Provider.OPENAI_RESPONSES))
            check.warning(topK, "OpenAI's Responses API has no topK, so this is not sent.");
    }
}
