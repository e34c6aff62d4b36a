package dev.sluice.catalog.publish;

import static dev.sluice.server.jooq.Tables.FLOWS;

import dev.sluice.access.UsableResources;
import dev.sluice.access.User;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.FlowRows;
import dev.sluice.catalog.McpToolLists;
import dev.sluice.catalog.Sharing;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.catalog.tests.KeptTests;
import dev.sluice.catalog.tests.TestRunner;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.KeepAlive;
import dev.sluice.server.LongWork;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Names;
import dev.sluice.value.Problem;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.exception.DataAccessException;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Changes what is published: one change at a time across all servers, and each all or nothing. */
@Service
public class Publisher {

    /** What a change may delete. */
    public enum Drop {
        /** Those that its classes have no place for. */
        VALUES,
        /** Those that a flow's list lacks. */
        TESTS;

        public static Set<Drop> allIf(boolean allowed) {
            return allowed ? Set.of(values()) : Set.of();
        }
    }

    /**
     * @param publish false saves the flows as drafts
     * @param force publishes versions that fail their tests
     * @param keepLive for drafts: changes to live models and classes are left out rather than refused
     * @param createAccounts makes the service accounts that its triggers run as, if they are missing
     * @param dryRun checks it all and keeps nothing. It only reads the classes' tables
     */
    public record Options(
            boolean publish, Set<Drop> drop, boolean force, boolean keepLive, boolean createAccounts, boolean dryRun) {
        public static final Options PUBLISH = publishing(false, false);

        public static Options publishing(boolean drop, boolean force) {
            return new Options(true, Drop.allIf(drop), force, false, false, false);
        }
    }

    private static final int MAX_TEST_ROUNDS = 5;

    private static final int LARGE_BUNDLE = 256 << 10;

    private final Database database;
    private final Catalog catalog;
    private final Cluster cluster;

    private final List<PublishListener> listeners;

    private final TestRunner testRunner;
    private final McpToolLists toolLists;

    Publisher(
            Database database,
            Catalog catalog,
            Cluster cluster,
            List<PublishListener> listeners,
            TestRunner testRunner,
            McpToolLists toolLists) {
        this.database = database;
        this.toolLists = toolLists;
        this.testRunner = testRunner;
        this.listeners = listeners;
        this.catalog = catalog;
        this.cluster = cluster;
    }

    public ApplyResult apply(User author, JsonNode bundle, Options options) {
        return apply(author, bundle, options, _ -> true);
    }

    /** @param isAsRead whether what the author has read is still what is published. Nothing else is published meanwhile */
    public ApplyResult apply(User author, JsonNode bundle, Options options, Predicate<CatalogSnapshot> isAsRead) {
        if (options.publish() && options.keepLive())
            throw Failure.validation("keepLive is for drafts, so it goes with publish=false.");
        long size = Sizes.of(bundle);
        if (size > LARGE_BUNDLE) requireRoom(bundle);
        // It is copied, read into records and checked.
        Memory.take(2 * size);
        KeptTests.Split split = KeptTests.split(bundle, testRunner);
        return change(author, options, (plan, sql) -> {
            if (!isAsRead.test(plan.before)) throw Failure.stale();
            plan.tests.putAll(split.byPlace());
            new BundlePlanner(plan).add(split.bundle());
            if (options.createAccounts()) MissingAccounts.create(sql, plan);
        });
    }

    /** What is stored decides in the end. This refuses before the work, and before the wait for other publishers. */
    private void requireRoom(JsonNode bundle) {
        List<JsonNode> flows =
                bundle.path("flows").valueStream().filter(JsonNode::isObject).toList();
        FlowRows.requireRoom(
                database.sql(),
                flows.stream()
                        .flatMap(flow -> Stream.of(flow.path("name"), flow.path("renamedFrom")))
                        .map(Json::spliced)
                        .filter(Names::isName)
                        .toList(),
                flows.stream()
                        .mapToLong(flow -> Json.length(Json.copy(flow).without("tests")))
                        .sum());
    }

    public ApplyResult addAgent(User author, NewAgent agent) {
        return change(author, Options.PUBLISH, plan -> {
            FlowRows.requireFree(agent.name(), plan.storedFlows.stream().map(StoredFlow::name));
            new BundlePlanner(plan).add(Bundle.of("flows", agent.flow(author)));
        });
    }

    /** Publishes the draft, if it is still the one that the author was looking at. */
    public ApplyResult publishDraft(User author, StoredFlow flow, boolean force) {
        return change(author, Options.publishing(false, force), plan -> {
            plan.requireRevision(flow);
            new BundlePlanner(plan).add(Bundle.of("flows", flow.draft()));
        });
    }

    /** The live version and the draft both get the name, and each stays what it is otherwise. */
    public void renameFlow(User author, StoredFlow flow, String name) {
        change(author, Options.PUBLISH, plan -> plan.renameFlow(flow, name));
    }

    public void shareFlow(User author, String flow, Sharing sharing) {
        sharing.checkRoles();
        change(author, Options.PUBLISH, (plan, sql) -> plan.shareFlow(sql, flow, sharing));
    }

    public void shareClass(User author, String name, Sharing sharing) {
        sharing.checkRoles();
        change(author, Options.PUBLISH, (plan, sql) -> plan.shareClass(sql, name, sharing));
    }

    public void deleteFlow(User author, StoredFlow flow) {
        change(author, Options.PUBLISH, plan -> plan.deleteFlow(flow));
    }

    public void deleteClass(User author, String name, boolean drop) {
        change(author, Options.publishing(drop, false), plan -> plan.deleteClass(name));
    }

    public void deleteModel(User author, String name) {
        change(author, Options.PUBLISH, plan -> plan.deleteModel(name));
    }

    private ApplyResult change(User author, Options options, Consumer<ChangePlan> planner) {
        return change(author, options, (plan, _) -> planner.accept(plan));
    }

    private ApplyResult change(User author, Options options, BiConsumer<ChangePlan, DSLContext> planner) {
        var tests = new TestGate(testRunner);
        for (int round = 0; ; round++) {
            try (var _ = Memory.scope()) {
                Attempt done = attempt(author, options, planner, tests);
                if (!options.dryRun()) done.written().forEach(flow -> toolLists.recordFirstLists(author, flow));
                // The differences take long to find, so no lock is held by now.
                return ApplyResult.of(done.plan(), done.warnings());
            } catch (TestGate.TestsPending _) {
                if (round == MAX_TEST_ROUNDS)
                    throw Failure.conflict(
                            "What the flows use kept changing while their tests ran. Nothing was changed; try again.");
                tests.runDue();
            }
        }
    }

    /** @param written the flows that the author has published, and not those that only follow */
    private record Attempt(ChangePlan plan, List<Problem> warnings, List<String> written) {}

    private Attempt attempt(User author, Options options, BiConsumer<ChangePlan, DSLContext> planner, TestGate tests) {
        try (var _ = LongWork.PUBLISHING.awaitTurn()) {
            Function<DSLContext, Attempt> work = sql -> {
                Database.lockCatalog(sql);
                // Altering a table makes its readers queue behind us, so we don't wait long for it.
                sql.execute("set local lock_timeout = '10s'");
                try (var _ = new KeepAlive(sql)) {
                    // A dry run keeps nothing, so drafts may be saved and runs may start meanwhile.
                    var flows = options.dryRun()
                            ? sql.selectFrom(FLOWS)
                            : sql.selectFrom(FLOWS).forUpdate();
                    var plan =
                            new ChangePlan(author, options, catalog.load(sql), flows.fetch(catalog::withCachedDraft));
                    planner.accept(plan, sql);
                    return carryOut(plan, tests, sql);
                }
            };
            return options.dryRun()
                    ? Database.rolledBack(database.sql(), work)
                    : cluster.change(Cluster.Topic.CATALOG, work);
        } catch (DataAccessException e) {
            if (!Set.of("55P03", "40P01").contains(e.sqlState())) throw e;
            throw Failure.conflict("A class is too busy to be changed right now. Nothing was changed; try again.");
        }
    }

    private Attempt carryOut(ChangePlan plan, TestGate tests, DSLContext sql) {
        List<Problem> warnings = new ArrayList<>(new PlanValidator(plan, UsableResources.in(sql)).run());
        warnings.addAll(objections(plan, sql));
        warnings.addAll(tests.check(plan, sql));
        warnings.addAll(new PlanWriter(sql, plan, listeners).run());
        List<String> written = plan.toPublish.stream()
                .filter(flow -> flow.place() != null)
                .map(ChangePlan.FlowChange::name)
                .toList();
        // Deleting is always possible, as that is how to make room.
        if (!plan.places.isEmpty() || !written.isEmpty() || !plan.options.publish()) FlowRows.requireRoom(sql);
        if (!plan.options.dryRun()) catalog.keepRevision(sql);
        return new Attempt(plan, warnings, written);
    }

    /** Gives them as warnings if the change is forced, and otherwise refuses it. */
    private List<Problem> objections(ChangePlan plan, DSLContext sql) {
        if (plan.toPublish.isEmpty()) return List.of();
        List<Problem> objections = listeners.stream()
                .flatMap(listener -> listener.objections(sql, plan.before, plan.after()).stream())
                .map(objection -> new Problem("", objection))
                .toList();
        if (objections.isEmpty() || plan.options.force()) return objections;
        var advice = new Problem("", "If that is intended, you can publish all the same.", Problem.Code.NEEDS_FORCE);
        throw new Failure(
                Failure.CONFLICT,
                Stream.concat(objections.stream(), Stream.of(advice)).toList());
    }
}
