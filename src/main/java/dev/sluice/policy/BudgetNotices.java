package dev.sluice.policy;

import static dev.sluice.server.jooq.Tables.BUDGET_NOTICES;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.access.Users;
import dev.sluice.notification.Notifications;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.jooq.tables.records.BudgetNoticesRecord;
import java.time.LocalDate;
import java.time.YearMonth;
import java.util.UUID;
import java.util.function.Supplier;
import org.springframework.stereotype.Service;

/** Tells the admins of a budget that is running out, once for each budget, share and month, whichever server notices. */
@Service
public class BudgetNotices {
    private static final int WARNING_PERCENT = 80;

    private record Notice(YearMonth month, UUID subject, String budget, int percent) {}

    /** Saves a statement for each model call past a threshold. The table is what decides. */
    private final Cache<Notice, Boolean> sent =
            Caffeine.newBuilder().maximumSize(10_000).build();

    private final Database database;
    private final Notifications notifications;

    BudgetNotices(Database database, Notifications notifications) {
        this.database = database;
        this.notifications = notifications;
    }

    /** A budget that goes from under 80% to 100% at once gets only the second notification. */
    void report(MonthlyBudget budget) {
        if (!budget.allowance().isReached(WARNING_PERCENT, budget.used())) return;
        int percent = budget.isSpent() ? 100 : WARNING_PERCENT;
        String limit = budget.allowance().budget();
        send(
                new Notice(budget.month(), budget.subject(), limit, percent),
                () -> "The monthly budget of the %s %s"
                        .formatted(
                                budget.whose().get(),
                                budget.isSpent() ? "is used up (100%)" : "has reached %d%%".formatted(percent)),
                "It is %s a month. %s Raise it under Settings, Allowances, or wait until %s (UTC)."
                        .formatted(
                                limit,
                                budget.isSpent()
                                        ? "Agents under it have stopped, and their chats can't answer."
                                        : "Once it is used up, agents under it stop.",
                                budget.month().plusMonths(1).atDay(1)),
                "settings?tab=allowances");
    }

    /** An agent's own budget is for one run, so only the first run of the month that it stops is reported. */
    public void reportAgent(UUID flow, String name, UUID run) {
        send(
                new Notice(Spending.thisMonth(), flow, "an agent's own", 100),
                () -> "An agent of the flow %s ran out of its own budget".formatted(name),
                "It stopped before it was done. Its editors can raise the tokens or the cost under its Safety limits. You are not told of further such runs this month.",
                "runs?run=" + run);
    }

    /** A failure is only logged, as it must not fail the run that noticed. The next look tries again. */
    private void send(Notice notice, Supplier<String> title, String text, String link) {
        if (sent.getIfPresent(notice) != null) return;
        PeriodicTasks.runLoggingFailure("tell the admins of a budget", () -> {
            String words = title.get();
            LocalDate month = notice.month().atDay(1);
            database.transaction(sql -> {
                var row = new BudgetNoticesRecord(month, notice.subject(), notice.budget(), notice.percent());
                if (sql.insertInto(BUDGET_NOTICES)
                                .set(row)
                                .onConflictDoNothing()
                                .execute()
                        == 0) return 0;
                notifications.add(sql, Users.admins(sql), words, text, link);
                return sql.deleteFrom(BUDGET_NOTICES)
                        .where(BUDGET_NOTICES.MONTH.lt(month.minusMonths(1)))
                        .execute();
            });
            sent.put(notice, true);
        });
    }
}
