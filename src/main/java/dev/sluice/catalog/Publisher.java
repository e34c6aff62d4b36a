package dev.sluice.catalog;

import static dev.sluice.store.jooq.Tables.FLOWS;
import static java.util.stream.Collectors.joining;

import dev.sluice.access.Audit;
import dev.sluice.access.Usable;
import dev.sluice.access.User;
import dev.sluice.store.Cluster;
import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.exception.DataAccessException;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Changes what is published: one change at a time across all servers, and each all or nothing. */
@Service
public class Publisher {

    /**
     * @param publish false saves the flows as drafts
     * @param drop allows stored values to be lost
     * @param force publishes versions that fail their tests
     */
    public record Options(boolean publish, boolean drop, boolean force) {
        public static final Options PUBLISH = new Options(true, false, false);
    }

    public record Applied(List<Problem> warnings) {}

    private final Catalog catalog;
    private final Cluster cluster;

    private final List<PublishListener> listeners;

    private final Examiner examiner;

    Publisher(Catalog catalog, Cluster cluster, List<PublishListener> listeners, Examiner examiner) {
        this.examiner = examiner;
        this.listeners = listeners;
        this.catalog = catalog;
        this.cluster = cluster;
    }

    public Applied apply(User author, JsonNode bundle, Options options) {
        KeptTests.Split split = KeptTests.split(bundle, examiner);
        return change(author, options, change -> {
            change.tests.putAll(split.byPlace());
            change.take(split.bundle());
        });
    }

    public Applied addAgent(User author, NewAgent agent) {
        return change(author, Options.PUBLISH, change -> change.addFlow(agent.flow(author)));
    }

    /** Publishes the draft, if it is still the one that the author was looking at. */
    public Applied publishDraft(User author, StoredFlow flow, boolean force) {
        return change(author, new Options(true, false, force), change -> {
            change.requireRevision(flow);
            change.take(Bundle.of("flows", flow.draft()));
        });
    }

    /** The live version and the draft both get the name, and each stays what it is otherwise. */
    public void renameFlow(User author, StoredFlow flow, String name) {
        change(author, Options.PUBLISH, change -> change.renameFlow(flow, name));
    }

    public void shareFlow(User author, String flow, Sharing sharing) {
        sharing.checkRoles();
        change(author, Options.PUBLISH, (change, sql) -> change.shareFlow(sql, flow, sharing));
    }

    public void shareClass(User author, String name, Sharing sharing) {
        sharing.checkRoles();
        change(author, Options.PUBLISH, (change, sql) -> change.shareClass(sql, name, sharing));
    }

    /** Whether it was refused only for lack of a yes to losing stored values. */
    public static boolean needsDrop(Failure refused) {
        return refused.problems().stream().anyMatch(problem -> problem.message().contains("drop=true"));
    }

    /** Whether it was refused only because tests fail. */
    public static boolean needsForce(Failure refused) {
        return refused.problems().stream().anyMatch(problem -> problem.message().contains("force=true"));
    }

    public void deleteFlow(User author, StoredFlow flow) {
        change(author, Options.PUBLISH, change -> change.deleteFlow(flow));
    }

    public void deleteClass(User author, String name, boolean drop) {
        change(author, new Options(true, drop, false), change -> change.deleteClass(name));
    }

    public void deleteModel(User author, String name) {
        change(author, Options.PUBLISH, change -> change.deleteModel(name));
    }

    private Applied change(User author, Options options, Consumer<Plan> what) {
        return change(author, options, (plan, _) -> what.accept(plan));
    }

    private Applied change(User author, Options options, BiConsumer<Plan, DSLContext> what) {
        try {
            return attempt(author, options, what, null);
        } catch (Untested untested) {
            List<Problem> failures = untested.failures(examiner);
            if (failures.isEmpty() || options.force()) return attempt(author, options, what, failures);
            throw new Failure(
                    Failure.CONFLICT,
                    Stream.concat(
                                    failures.stream(),
                                    Stream.of(
                                            new Problem(
                                                    "",
                                                    "If that is intended, record each test again, or publish anyway (force=true).")))
                            .toList());
        }
    }

    /** @param failures those of its tests, once they have run */
    private Applied attempt(
            User author, Options options, BiConsumer<Plan, DSLContext> what, @Nullable List<Problem> failures) {
        try {
            return cluster.change(Cluster.Topic.CATALOG, sql -> {
                Database.lockCatalog(sql);
                // Altering a table makes its readers queue behind us, so we don't wait long for it.
                sql.execute("set local lock_timeout = '10s'");
                var plan = new Plan(
                        author,
                        options,
                        catalog.load(sql),
                        sql.selectFrom(FLOWS).forUpdate().fetch(StoredFlow::of));
                what.accept(plan, sql);
                List<Problem> warnings = new ArrayList<>(new Review(plan, Usable.in(sql)).run());
                if (failures == null) {
                    Untested.in(plan, sql).ifPresent(untested -> {
                        throw untested;
                    });
                } else if (!failures.isEmpty()) {
                    warnings.addAll(failures);
                    Audit.add(
                            sql,
                            author.name(),
                            Audit.Action.TESTS_OVERRIDDEN,
                            Texts.count(failures.size(), "test"),
                            failures.stream().map(Problem::message).collect(joining(" ")));
                }
                warnings.addAll(new Commit(sql, plan, listeners).run());
                catalog.keepRevision(sql);

                return new Applied(warnings);
            });
        } catch (DataAccessException e) {
            if (!Set.of("55P03", "40P01").contains(e.sqlState())) throw e;
            throw Failure.conflict("A class is too busy to be changed right now. Nothing was changed; try again.");
        }
    }
}
