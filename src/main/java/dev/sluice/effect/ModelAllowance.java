package dev.sluice.effect;

import dev.sluice.model.Budget;
import dev.sluice.model.Model;
import dev.sluice.model.Usage;
import dev.sluice.policy.Allowances;
import dev.sluice.policy.Spending;
import dev.sluice.value.Failure;
import java.util.Optional;

/** Whether a step may use a model, and whom its usage is charged to. */
public record ModelAllowance(ServerContext server, Model model) {
    public boolean isGranted() {
        return allowances().refusal(server.account(), server.flows(), model).isEmpty()
                && whyUncounted().isEmpty();
    }

    void require() {
        allowances().requireModel(server.account(), server.flows(), model);
        whyUncounted().ifPresent(why -> {
            throw Failure.configuration(why);
        });
    }

    boolean isBudgeted() {
        return !server.budgetLeft().equals(Budget.NONE) || allowances().hasBudget(server.account(), server.flows());
    }

    void charge(Usage usage) {
        server.service(Spending.class).add(server.account(), server.flows(), model, usage);
    }

    /** Set if a cost budget holds here and could not count a call to the model. */
    private Optional<String> whyUncounted() {
        return !model.hasPrice() && server.budgetLeft().cost() != null
                ? Optional.of(model.whyUncounted("the agent's maxCost"))
                : allowances().uncounted(server.account(), server.flows(), model);
    }

    private Allowances allowances() {
        return server.service(Allowances.class);
    }
}
