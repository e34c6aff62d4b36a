package dev.sluice.policy;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.access.Audit;
import dev.sluice.model.Model;
import dev.sluice.model.Usage;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Range;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The models and the monthly budget that a role, a user or a flow may use. A role's applies to each of its users, and a flow's to all that it
 * calls.
 */
public record Allowance(
        @Help("The names or tags of the models that may be used. Left out, any may.") @Nullable
        List<String> models,

        @Help("In a calendar month (UTC), in the currency of the models' prices.") @Range(max = 1e12) @Nullable
        BigDecimal maxCost,

        @Help("Input and output tokens in a calendar month (UTC).") @Range(max = 1e15) @Nullable
        BigDecimal maxTokens,

        @Help("For a role or a user: may start runs with lower approvals than their flow has.")
        boolean mayLowerApprovals) {
    public enum Of {
        ROLE,
        USER,
        FLOW;

        public static Of parse(String word) {
            return Stream.of(values())
                    .filter(of -> of.toString().equals(word))
                    .findFirst()
                    .orElseThrow(() -> Failure.validation("An allowance is of a role, a user or a flow."));
        }

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    boolean allows(Model model) {
        return models == null || models.contains(model.name()) || !Collections.disjoint(models, model.tags());
    }

    public boolean hasBudget() {
        return maxCost != null || maxTokens != null;
    }

    public boolean isSpentBy(Usage used) {
        return isReached(100, used);
    }

    /** Whether the cost or the tokens are at that share of their limit, or past it. */
    boolean isReached(int percent, Usage used) {
        BigDecimal share = BigDecimal.valueOf(percent, 2);
        return (maxCost != null && used.cost().compareTo(maxCost.multiply(share)) >= 0)
                || (maxTokens != null && BigDecimal.valueOf(used.tokens()).compareTo(maxTokens.multiply(share)) >= 0);
    }

    public String budget() {
        return Stream.of(
                        maxCost == null
                                ? ""
                                : "$"
                                        + maxCost.setScale(Math.max(2, maxCost.scale()), RoundingMode.UNNECESSARY)
                                                .toPlainString(),
                        maxTokens == null ? "" : Texts.count(maxTokens.longValue(), "token"))
                .filter(part -> !part.isEmpty())
                .collect(joining(" or "));
    }

    @Override
    public String toString() {
        return Stream.of(
                        models == null ? "any model" : Audit.listing("models", models),
                        hasBudget() ? budget() + " a month" : "no budget",
                        mayLowerApprovals ? "may lower approvals" : "")
                .filter(part -> !part.isEmpty())
                .collect(joining("; "));
    }
}
