package dev.sluice.policy;

import dev.sluice.model.Usage;
import java.time.YearMonth;
import java.util.UUID;
import java.util.function.Supplier;

/**
 * A user's or a flow's budget, and how much of it is used.
 *
 * @param whose such as "flow support". A flow's name takes a query
 */
record MonthlyBudget(YearMonth month, UUID subject, Supplier<String> whose, Allowance allowance, Usage used) {
    boolean isSpent() {
        return allowance.isSpentBy(used);
    }
}
