package dev.sluice.catalog.publish;

import dev.sluice.access.User;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.FlowRows;
import dev.sluice.catalog.Sharing;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.catalog.tests.KeptTests;
import dev.sluice.catalog.tests.TestRunner;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.model.Model;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Names;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import dev.sluice.value.shape.ShapeWriter;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** The changes that can be made to what is published. */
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
     * @param planId from an earlier answer. The bundle is then refused unless its plan is still that one
     */
    public record Options(
            boolean publish,
            Set<Drop> drop,
            boolean force,
            boolean keepLive,
            boolean createAccounts,
            boolean dryRun,
            @Nullable String planId) {
        public static final Options PUBLISH = publishing(false, false);

        public static Options publishing(boolean drop, boolean force) {
            return new Options(true, Drop.allIf(drop), force, false, false, false, null);
        }
    }

    private static final int LARGE_BUNDLE = 256 << 10;

    private final Database database;
    private final TestRunner testRunner;
    private final ChangeRunner runner;

    Publisher(Database database, TestRunner testRunner, ChangeRunner runner) {
        this.database = database;
        this.testRunner = testRunner;
        this.runner = runner;
    }

    public ApplyResult apply(User author, JsonNode bundle, Options options) {
        return tryToApply(author, bundle, options).orThrow();
    }

    /** @param isAsRead whether what the author has read is still what is published. Nothing else is published meanwhile */
    public ApplyResult apply(User author, JsonNode bundle, Options options, Predicate<CatalogSnapshot> isAsRead) {
        return tryToApply(author, bundle, options, plan -> plan.requireAsRead(isAsRead))
                .orThrow();
    }

    /** Gives the plan also if the apply is refused, with the reasons. */
    public ApplyResult tryToApply(User author, JsonNode bundle, Options options) {
        return tryToApply(author, bundle, options, _ -> {});
    }

    /** As that, but no model that is there is replaced, except by the project that brought it. */
    public ApplyResult tryToApplyKeepingModels(User author, JsonNode bundle, Options options) {
        return tryToApply(author, bundle, options, plan -> plan.keepsModels = true);
    }

    /** Unlike a bundle, this also replaces a model that belongs to the installation. */
    public ApplyResult saveModel(User author, Model model, boolean force, Predicate<CatalogSnapshot> isAsRead) {
        author.requireAdmin("change models");
        return tryToApply(
                        author,
                        Bundle.of("models", ShapeWriter.write(model)),
                        Options.publishing(false, force),
                        plan -> {
                            plan.requireAsRead(isAsRead);
                            plan.editsModels = true;
                        })
                .orThrow();
    }

    private ApplyResult tryToApply(User author, JsonNode bundle, Options options, Consumer<ChangePlan> prepare) {
        if (options.publish() && options.keepLive())
            throw Failure.validation("keepLive is for drafts, so it goes with publish=false.");
        long size = Sizes.of(bundle);
        if (size > LARGE_BUNDLE) requireRoom(bundle);
        // It is copied, read into records and checked.
        Memory.take(2 * size);
        KeptTests.Split split = KeptTests.split(bundle, testRunner);
        return runner.run(author, options, (plan, sql) -> {
            prepare.accept(plan);
            plan.tests.putAll(split.byPlace());
            new BundlePlanner(plan).addWhole(split.bundle(), null, sql);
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
        change(author, Options.PUBLISH, plan -> new SingleChanges(plan).renameFlow(flow, name));
    }

    public void shareFlow(User author, String flow, Sharing sharing) {
        sharing.checkRoles();
        change(author, Options.PUBLISH, (plan, sql) -> new SingleChanges(plan).shareFlow(sql, flow, sharing));
    }

    public void shareClass(User author, String name, Sharing sharing) {
        sharing.checkRoles();
        change(author, Options.PUBLISH, (plan, sql) -> new SingleChanges(plan).shareClass(sql, name, sharing));
    }

    public void deleteFlow(User author, StoredFlow flow) {
        change(author, Options.PUBLISH, plan -> new SingleChanges(plan).deleteFlow(flow));
    }

    public void deleteClass(User author, String name, boolean drop) {
        change(author, Options.publishing(drop, false), plan -> new SingleChanges(plan).deleteClass(name));
    }

    public void deleteModel(User author, String name) {
        change(author, Options.PUBLISH, plan -> new SingleChanges(plan).deleteModel(name));
    }

    private ApplyResult change(User author, Options options, Consumer<ChangePlan> planner) {
        return change(author, options, (plan, _) -> planner.accept(plan));
    }

    private ApplyResult change(User author, Options options, BiConsumer<ChangePlan, DSLContext> planner) {
        return runner.run(author, options, planner).orThrow();
    }
}
