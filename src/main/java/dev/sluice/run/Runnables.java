package dev.sluice.run;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Action;
import dev.sluice.flow.Context;
import dev.sluice.flow.Library;
import dev.sluice.flow.Origin;
import dev.sluice.flow.guard.ApprovalRange;
import dev.sluice.flow.local.Arguments;
import dev.sluice.policy.Allowances;
import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import org.springframework.stereotype.Service;

/** What a caller may run, and with which params. */
@Service
public class Runnables {
    private final Catalog catalog;
    private final Drafts drafts;
    private final FlowVersions versions;
    private final DataGate data;

    private final Allowances allowances;
    private final Database database;

    Runnables(
            Catalog catalog,
            Drafts drafts,
            FlowVersions versions,
            DataGate data,
            Allowances allowances,
            Database database) {
        this.allowances = allowances;
        this.database = database;
        this.catalog = catalog;
        this.drafts = drafts;
        this.versions = versions;
        this.data = data;
    }

    /** The published action, if this caller may run it. */
    public Context published(User caller, String flow, String action) {
        Library library = catalog.library();
        Library.Version version = library.flows().get(flow);
        if (version == null)
            throw new Failure(
                    Failure.NOT_FOUND,
                    "The flow %s has not been published."
                            .formatted(drafts.get(caller, flow).name()));
        Context context = callable(library, version, action);
        context.action().requireMayBeCalledBy(caller);
        return context;
    }

    public Context draft(User caller, String flow, String action) {
        return callable(catalog.library(), versions.toRun(caller, flow), action);
    }

    /** An editor, who could rehearse the same as a draft, needs no role of its runBy. */
    public Context toRehearse(User caller, String flow, String action, boolean isDraft) {
        Library library = catalog.library();
        Library.Version live = library.flows().get(flow);
        if (isDraft) return draft(caller, flow, action);
        if (live == null
                || !drafts.flowsWhere(heading -> heading.isEditedBy(caller)).contains(live.flowId())) {
            published(caller, flow, action);
            throw Failure.permission("Only an editor of the flow %s may rehearse it.".formatted(flow));
        }
        Context context = callable(library, live, action);
        return context.action().mayBeCalledBy(caller)
                ? context
                : callable(library, versions.toRun(caller, flow, live.number()), action);
    }

    public static Context callable(Library library, Library.Version version, String name) {
        library.outage(version).ifPresent(why -> {
            throw Failure.conflict(why);
        });
        Action action = Named.find(version.flow().actions(), name).orElseThrow(() -> Failure.notFound("action", name));
        action.requireNotPrivate();
        return Context.of(library, version, action);
    }

    /** The origin of a run whose caller raises or lowers its approvals, if they may. */
    public Origin withApprovals(Origin origin, ApprovalRange approvals, User caller, Context context) {
        allowances.require(caller, approvals);
        if (approvals.lowers())
            Audit.add(
                    database.sql(),
                    caller.name(),
                    Audit.Action.APPROVALS_LOWERED,
                    context.flow().name(),
                    "%s, to at most %s".formatted(context.action().name(), approvals.atMost()));
        return origin.under(origin.terms().with(approvals));
    }

    /** Reads what the caller gives to that action. */
    public Arguments arguments(User caller, Context context) {
        Schema schema = context.library().schema();
        return Arguments.fromOutside(context.action(), schema, caller, data.insideFlow(caller, schema));
    }
}
