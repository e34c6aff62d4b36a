package dev.sluice.catalog.publish;

import static dev.sluice.server.jooq.Tables.FLOWS;

import dev.sluice.access.UsableResources;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.FlowRows;
import dev.sluice.catalog.McpToolLists;
import dev.sluice.catalog.tests.TestRunner;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.KeepAlive;
import dev.sluice.server.LongWork;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import dev.sluice.value.memory.Memory;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jooq.DSLContext;
import org.jooq.exception.DataAccessException;
import org.springframework.stereotype.Component;

/** Takes a change through its checks and its tests, and writes it: one at a time across all servers, and each all or nothing. */
@Component
record ChangeRunner(
        Database database,
        Catalog catalog,
        Cluster cluster,
        List<PublishListener> listeners,
        TestRunner testRunner,
        McpToolLists toolLists) {
    private static final int MAX_TEST_ROUNDS = 5;
    private static final Set<String> REFUSALS = Set.of(Failure.VALIDATION, Failure.CONFLICT, Failure.PERMISSION);

    /** Rolls a refused change back. */
    private static final class Refused extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private final transient ChangePlan plan;

        Refused(ChangePlan plan) {
            super(null, null, false, false);
            this.plan = plan;
        }
    }

    /** Gives the plan also if the change is refused. */
    ApplyResult run(User author, Publisher.Options options, BiConsumer<ChangePlan, DSLContext> planner) {
        var tests = new TestGate(testRunner);
        for (int round = 0; ; round++) {
            try (var _ = Memory.scope()) {
                ChangePlan plan = attempt(author, options, planner, tests);
                if (!options.dryRun() && plan.report.refusals.isEmpty())
                    written(plan).forEach(flow -> toolLists.recordFirstLists(author, flow));
                return plan.report.result(plan);
            } catch (TestGate.TestsPending _) {
                if (round == MAX_TEST_ROUNDS)
                    throw Failure.conflict(
                            "What the flows use kept changing while their tests ran. Nothing was changed; try again.");
                tests.runDue();
            }
        }
    }

    /** The flows that the author publishes, and not those that only follow. */
    private static List<String> written(ChangePlan plan) {
        return plan.toPublish.stream()
                .filter(flow -> flow.place() != null)
                .map(ChangePlan.FlowChange::name)
                .toList();
    }

    private ChangePlan attempt(
            User author, Publisher.Options options, BiConsumer<ChangePlan, DSLContext> planner, TestGate tests) {
        try (var _ = LongWork.PUBLISHING.awaitTurn()) {
            Function<DSLContext, ChangePlan> work = sql -> {
                Database.lockCatalog(sql);
                // Altering a table makes its readers queue behind us, so we don't wait long for it.
                sql.execute("set local lock_timeout = '10s'");
                try (var _ = new KeepAlive(sql)) {
                    ChangePlan plan = load(author, options, sql);
                    try {
                        planner.accept(plan, sql);
                        carryOut(plan, tests, sql);
                    } catch (Failure refused) {
                        if (!REFUSALS.contains(refused.code())) throw refused;
                        plan.report.refusals.add(refused);
                    }
                    if (!plan.report.refusals.isEmpty()) throw new Refused(plan);
                    return plan;
                }
            };
            return options.dryRun()
                    ? Database.rolledBack(database.sql(), work)
                    : cluster.change(Cluster.Topic.CATALOG, work);
        } catch (Refused refused) {
            return refused.plan;
        } catch (DataAccessException e) {
            if (!Set.of("55P03", "40P01").contains(e.sqlState())) throw e;
            throw Failure.conflict("A class is too busy to be changed right now. Nothing was changed; try again.");
        }
    }

    private ChangePlan load(User author, Publisher.Options options, DSLContext sql) {
        // A dry run keeps nothing, so drafts may be saved and runs may start meanwhile.
        var flows =
                options.dryRun() ? sql.selectFrom(FLOWS) : sql.selectFrom(FLOWS).forUpdate();
        return new ChangePlan(
                author,
                options,
                catalog.load(sql),
                flows.fetch(catalog::withCachedDraft),
                flow -> catalog.version(sql, flow.id(), flow.lastVersion()));
    }

    private void carryOut(ChangePlan plan, TestGate tests, DSLContext sql) {
        if (!new PlanValidator(plan, UsableResources.in(sql)).run()) return;
        MissingNeeds.requireForProject(plan);
        askListeners(plan, sql);
        tests.check(plan, sql);
        new PlanWriter(sql, plan, listeners).run();
        if (plan.isBundle) identify(plan);
        if (!plan.report.refusals.isEmpty()) return;

        // Deleting is always possible, as that is how to make room.
        if (!plan.places.isEmpty() || !written(plan).isEmpty() || !plan.options.publish()) FlowRows.requireRoom(sql);
        if (!plan.options.dryRun()) catalog.keepRevision(sql);
    }

    private static void identify(ChangePlan plan) {
        plan.report.id = PlanId.of(plan);
        String expected = plan.options.planId();
        if (expected == null || expected.equals(plan.report.id)) return;
        var changed = new Problem(
                "",
                "Nothing was applied, as the plan is no longer the one that was shown. Look over the new one.",
                Problem.Code.STALE);
        plan.report.refusals.addFirst(new Failure(Failure.CONFLICT, List.of(changed)));
    }

    /** Their objections are only warnings if the change is forced. */
    private void askListeners(ChangePlan plan, DSLContext sql) {
        if (plan.toPublish.isEmpty()) return;
        List<Problem> objections = listeners.stream()
                .flatMap(listener -> listener.objections(sql, plan.before, plan.after()).stream())
                .map(objection -> new Problem("", objection))
                .toList();
        if (objections.isEmpty() || plan.options.force()) plan.report.warnings.addAll(objections);
        else plan.report.refuseUnlessForced(objections, "If that is intended, you can publish all the same.");
    }
}
