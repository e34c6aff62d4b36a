package dev.sluice.policy;

import static dev.sluice.server.jooq.Tables.SPENDING;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Drafts;
import dev.sluice.model.Model;
import dev.sluice.model.Usage;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.jooq.tables.records.SpendingRecord;
import dev.sluice.value.Failure;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/**
 * What models have used in each month. It is added up in memory and stored once a second, so that runs don't queue for
 * one row.
 */
@Service
public class Spending implements AutoCloseable {
    /** @param budget in words, if there is one */
    public record Line(
            String name,
            long inputTokens,
            long outputTokens,
            BigDecimal cost,
            @Nullable String budget,
            boolean spent) {}

    /** A flow's line has what the flows that it called have used, so those lines can add up to more than the total. */
    public record Report(String month, Usage total, List<Line> users, List<Line> flows, List<Line> models) {}

    private record UsageKey(LocalDate month, UUID user, List<UUID> flows, String model) {}

    private record Spender(User account, List<UUID> flows) {}

    /** Those who have used something since their budgets were last looked at. */
    private final Set<Spender> unchecked = ConcurrentHashMap.newKeySet();

    private final Map<UsageKey, Usage> unstored = new ConcurrentHashMap<>();
    private final ReentrantLock storing = new ReentrantLock();
    private final Database database;
    private final Allowances allowances;
    private final Users users;
    private final Drafts drafts;
    private final BudgetNotices notices;

    Spending(
            Database database,
            Allowances allowances,
            Users users,
            Drafts drafts,
            BudgetNotices notices,
            PeriodicTasks periodicTasks) {
        this.notices = notices;
        this.database = database;
        this.allowances = allowances;
        this.users = users;
        this.drafts = drafts;
        periodicTasks.every(Duration.ofSeconds(1), "store what models have used", this::store);
        periodicTasks.every(Duration.ofSeconds(1), "look for budgets that are running out", this::checkBudgets);
    }

    public static YearMonth thisMonth() {
        return YearMonth.now(ZoneOffset.UTC);
    }

    public static YearMonth month(String text) {
        if (!text.matches("|[2-9]\\d{3}-(0[1-9]|1[0-2])"))
            throw Failure.validation("month must be one such as 2027-03.");
        return text.isEmpty() ? thisMonth() : YearMonth.parse(text);
    }

    /** @param flows the flow that used the model, and all flows that called it */
    public void add(User account, List<UUID> flows, Model model, Usage usage) {
        if (usage.equals(Usage.NONE)) return;
        unstored.merge(new UsageKey(thisMonth().atDay(1), account.id(), flows, model.name()), usage, Usage::plus);
        if (allowances.hasBudget(account, flows)) unchecked.add(new Spender(account, flows));
    }

    /** The call that passes a threshold may be the last for a long time, so this doesn't wait for the next. */
    private void checkBudgets() {
        for (Spender spender : List.copyOf(unchecked)) {
            unchecked.remove(spender);
            budgets(spender.account(), spender.flows()).forEach(notices::report);
        }
    }

    private void store() {
        storing.lock();
        try {
            for (UsageKey account : List.copyOf(unstored.keySet()))
                store(account, requireNonNull(unstored.remove(account)));
        } finally {
            storing.unlock();
        }
    }

    private void store(UsageKey account, Usage usage) {
        try {
            database.sql()
                    .insertInto(SPENDING)
                    .set(new SpendingRecord(
                            account.month(),
                            account.user(),
                            account.flows().toArray(UUID[]::new),
                            account.model(),
                            usage.inputTokens(),
                            usage.outputTokens(),
                            usage.cost()))
                    .onDuplicateKeyUpdate()
                    .set(SPENDING.INPUT_TOKENS, SPENDING.INPUT_TOKENS.plus(usage.inputTokens()))
                    .set(SPENDING.OUTPUT_TOKENS, SPENDING.OUTPUT_TOKENS.plus(usage.outputTokens()))
                    .set(SPENDING.COST, SPENDING.COST.plus(usage.cost()))
                    .execute();
        } catch (RuntimeException e) {
            unstored.merge(account, usage, Usage::plus);
            throw e;
        }
    }

    /** Describes the monthly budget of the account or of these flows that is used up, if any. It queries only for budgets that exist. */
    public Optional<String> spent(User account, List<UUID> flows) {
        if (allowances.isEmpty()) return Optional.empty();
        List<MonthlyBudget> budgets = budgets(account, flows);
        budgets.forEach(notices::report);
        return budgets.stream()
                .filter(MonthlyBudget::isSpent)
                .findFirst()
                .map(budget -> "the monthly budget of the " + budget.whose().get());
    }

    private List<MonthlyBudget> budgets(User account, List<UUID> flows) {
        YearMonth month = thisMonth();
        List<MonthlyBudget> budgets = new ArrayList<>();
        allowances
                .budgetOf(account)
                .ifPresent(own -> budgets.add(new MonthlyBudget(
                        month,
                        account.id(),
                        () -> "user " + account.name(),
                        own,
                        used(month, SPENDING.USER_ID.eq(account.id())))));
        for (UUID flow : flows)
            allowances
                    .ofFlow(flow)
                    .filter(Allowance::hasBudget)
                    .ifPresent(its -> budgets.add(new MonthlyBudget(
                            month,
                            flow,
                            () -> "flow " + allowances.nameOfFlow(flow),
                            its,
                            used(month, through(flow)))));
        return budgets;
    }

    private static Condition through(UUID flow) {
        return DSL.val(flow).eq(DSL.any(SPENDING.FLOWS));
    }

    private Usage used(YearMonth month, Condition by) {
        store();
        return database.sql()
                .select(DSL.sum(SPENDING.INPUT_TOKENS), DSL.sum(SPENDING.OUTPUT_TOKENS), DSL.sum(SPENDING.COST))
                .from(SPENDING)
                .where(SPENDING.MONTH.eq(month.atDay(1)), by)
                .fetchSingle(sums -> sums.value3() == null
                        ? Usage.NONE
                        : new Usage(sums.value1().longValue(), sums.value2().longValue(), sums.value3()));
    }

    /** The usage of the caller's own runs and of the flows that they edit. An admin sees everything. */
    public Report report(User caller, YearMonth month) {
        store();
        Map<UUID, Drafts.FlowSummary> flows = drafts.summaries();
        Predicate<UUID> edits = flow -> caller.isAdmin()
                || Optional.ofNullable(flows.get(flow))
                        .filter(found -> found.isEditedBy(caller))
                        .isPresent();
        Map<UUID, Usage> byUser = new HashMap<>();
        Map<UUID, Usage> byFlow = new HashMap<>();
        Map<String, Usage> byModel = new HashMap<>();
        if (allowances.budgetOf(caller).isPresent()) byUser.put(caller.id(), Usage.NONE);
        for (SpendingRecord row : database.sql().fetch(SPENDING, SPENDING.MONTH.eq(month.atDay(1)))) {
            List<UUID> edited = Stream.of(row.getFlows()).filter(edits).toList();
            if (edited.isEmpty() && !row.getUserId().equals(caller.id())) continue;
            var usage = new Usage(row.getInputTokens(), row.getOutputTokens(), row.getCost());
            byUser.merge(row.getUserId(), usage, Usage::plus);
            byModel.merge(row.getModel(), usage, Usage::plus);
            edited.forEach(flow -> byFlow.merge(flow, usage, Usage::plus));
        }
        return new Report(
                month.toString(),
                byModel.values().stream().reduce(Usage.NONE, Usage::plus),
                // An editor sees only a part of what someone else has used, which says nothing of their budget.
                lines(
                        byUser,
                        id -> users.get(id).name(),
                        id -> caller.isAdmin() || id.equals(caller.id())
                                ? allowances.budgetOf(users.get(id))
                                : Optional.empty()),
                lines(
                        byFlow,
                        id -> Optional.ofNullable(flows.get(id))
                                .map(Drafts.FlowSummary::name)
                                .orElse("(deleted)"),
                        id -> allowances.ofFlow(id).filter(Allowance::hasBudget)),
                lines(byModel, name -> name, _ -> Optional.empty()));
    }

    /** The most expensive first. */
    private static <K> List<Line> lines(
            Map<K, Usage> used, Function<K, String> name, Function<K, Optional<Allowance>> budgets) {
        return used.entrySet().stream()
                .map(one -> {
                    Usage usage = one.getValue();
                    Optional<Allowance> budget = budgets.apply(one.getKey());
                    return new Line(
                            name.apply(one.getKey()),
                            usage.inputTokens(),
                            usage.outputTokens(),
                            usage.cost(),
                            budget.map(Allowance::budget).orElse(null),
                            budget.filter(limit -> limit.isSpentBy(usage)).isPresent());
                })
                .sorted(Comparator.comparing(Line::cost)
                        .thenComparingLong(Line::inputTokens)
                        .reversed()
                        .thenComparing(Line::name))
                .toList();
    }

    @Override
    public void close() {
        PeriodicTasks.runLoggingFailure("store what models have used", this::store);
    }
}
