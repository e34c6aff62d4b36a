package dev.sluice.catalog;

import static dev.sluice.store.jooq.Tables.FLOWS;

import dev.sluice.access.Usable;
import dev.sluice.access.User;
import dev.sluice.store.Cluster;
import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jooq.DSLContext;
import org.jooq.exception.DataAccessException;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Changes what is published: one change at a time across all servers, and each all or nothing. */
@Service
public class Publisher {

    /**
     * @param publish false saves the flows as drafts
     * @param drop allows stored values to be lost
     */
    public record Options(boolean publish, boolean drop) {
        public static final Options PUBLISH = new Options(true, false);
    }

    public record Applied(List<Problem> warnings) {}

    private final Catalog catalog;
    private final Cluster cluster;

    private final List<PublishListener> listeners;

    Publisher(Catalog catalog, Cluster cluster, List<PublishListener> listeners) {
        this.listeners = listeners;
        this.catalog = catalog;
        this.cluster = cluster;
    }

    public Applied apply(User author, JsonNode bundle, Options options) {
        return change(author, options, change -> change.take(bundle));
    }

    public Applied addAgent(User author, NewAgent agent) {
        return change(author, Options.PUBLISH, change -> change.addFlow(agent.flow(author)));
    }

    /** Publishes the draft, if it is still the one that the author was looking at. */
    public Applied publishDraft(User author, StoredFlow flow) {
        return change(author, Options.PUBLISH, change -> {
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

    public void deleteFlow(User author, StoredFlow flow) {
        change(author, Options.PUBLISH, change -> change.deleteFlow(flow));
    }

    public void deleteClass(User author, String name, boolean drop) {
        change(author, new Options(true, drop), change -> change.deleteClass(name));
    }

    public void deleteModel(User author, String name) {
        change(author, Options.PUBLISH, change -> change.deleteModel(name));
    }

    private Applied change(User author, Options options, Consumer<Plan> what) {
        return change(author, options, (plan, _) -> what.accept(plan));
    }

    private Applied change(User author, Options options, BiConsumer<Plan, DSLContext> what) {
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
                List<Problem> warnings = new Review(plan, Usable.in(sql)).run();
                new Commit(sql, plan, listeners).run();
                catalog.keepRevision(sql);

                return new Applied(warnings);
            });
        } catch (DataAccessException e) {
            if (!Set.of("55P03", "40P01").contains(e.sqlState())) throw e;
            throw Failure.conflict("A class is too busy to be changed right now. Nothing was changed; try again.");
        }
    }
}
