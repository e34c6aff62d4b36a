package dev.sluice.run;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.catalog.StoredDefinition;
import dev.sluice.data.DataGate;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Action;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.approval.ApprovalRange;
import dev.sluice.flow.variable.ArgumentReader;
import dev.sluice.policy.Allowances;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.Unreadable;
import org.springframework.stereotype.Service;

/** What a caller may run, and with which params. */
@Service
public class RunnableActions {
    private final Catalog catalog;
    private final Drafts drafts;
    private final FlowVersions versions;
    private final DataGate data;

    private final Allowances allowances;
    private final Database database;

    RunnableActions(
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
    public FlowContext published(User caller, String flow, String action) {
        CatalogSnapshot snapshot = catalog.snapshot();
        CatalogSnapshot.FlowVersion version = snapshot.flows().get(flow);
        if (version == null)
            throw new Failure(
                    Failure.NOT_FOUND,
                    "The flow %s has not been published."
                            .formatted(drafts.get(caller, flow).name()));
        Unreadable unreadable = version.unreadable();
        // The name of the missing type is part of the flow, so it is only for those who may open that.
        if (unreadable != null
                && unreadable.needsPlugin()
                && drafts.flowsWhere(heading -> heading.isOpenTo(caller)).contains(version.flowId()))
            throw StoredDefinition.refusal(unreadable);
        FlowContext context = callable(snapshot, version, action);
        context.action().requireMayBeCalledBy(caller);
        return context;
    }

    public FlowContext draft(User caller, String flow, String action) {
        return callable(catalog.snapshot(), versions.toRun(caller, flow), action);
    }

    /** An editor, who could rehearse the same as a draft, needs no role of its runBy. */
    public FlowContext toRehearse(User caller, String flow, String action, boolean isDraft) {
        CatalogSnapshot snapshot = catalog.snapshot();
        CatalogSnapshot.FlowVersion live = snapshot.flows().get(flow);
        if (isDraft) return draft(caller, flow, action);
        if (live == null
                || !drafts.flowsWhere(heading -> heading.isEditedBy(caller)).contains(live.flowId())) {
            published(caller, flow, action);
            throw Failure.permission("Only an editor of the flow %s may rehearse it.".formatted(flow));
        }
        FlowContext context = callable(snapshot, live, action);
        return context.action().mayBeCalledBy(caller)
                ? context
                : callable(snapshot, versions.toRun(caller, flow, live.number()), action);
    }

    public static FlowContext callable(CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version, String name) {
        snapshot.outage(version).ifPresent(why -> {
            throw Failure.conflict(why);
        });
        Action action = Named.find(version.flow().actions(), name).orElseThrow(() -> Failure.notFound("action", name));
        action.requireNotPrivate();
        return FlowContext.of(snapshot, version, action);
    }

    /** The origin of a run whose caller raises or lowers its approvals, if they may. */
    public RunOrigin withApprovals(RunOrigin origin, ApprovalRange approvals, User caller, FlowContext context) {
        allowances.require(caller, approvals);
        if (approvals.lowers())
            Audit.add(
                    database.sql(),
                    caller.name(),
                    Audit.Action.APPROVALS_LOWERED,
                    context.flow().name(),
                    "%s, to at most %s".formatted(context.action().name(), approvals.atMost()));
        return origin.under(origin.policy().with(approvals));
    }

    /** Reads what the caller gives to that action. */
    public ArgumentReader arguments(User caller, FlowContext context) {
        Schema schema = context.catalog().schema();
        return ArgumentReader.fromOutside(context.action(), schema, caller, data.insideFlow(caller, schema));
    }
}
