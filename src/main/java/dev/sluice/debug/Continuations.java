package dev.sluice.debug;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.trigger.ListsItems;
import dev.sluice.rehearsal.PastRun;
import dev.sluice.rehearsal.PastRuns;
import dev.sluice.rehearsal.RunChanges;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Run;
import dev.sluice.run.ownership.IdempotencyKey;
import dev.sluice.run.ownership.RunHandle;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Database;
import dev.sluice.server.FileRows;
import dev.sluice.value.Failure;
import java.util.Optional;
import java.util.UUID;
import org.springframework.stereotype.Service;

/** Continues a failed run from its failed step, as a new run that takes over what the failed one had finished. */
@Service
public class Continuations {
    private final Database database;
    private final PastRuns pastRuns;
    private final RunChanges changes;
    private final Catalog catalog;
    private final FlowVersions versions;
    private final Users users;
    private final Runner runner;

    Continuations(
            Database database,
            PastRuns pastRuns,
            RunChanges changes,
            Catalog catalog,
            FlowVersions versions,
            Users users,
            Runner runner) {
        this.database = database;
        this.pastRuns = pastRuns;
        this.changes = changes;
        this.catalog = catalog;
        this.versions = versions;
        this.users = users;
        this.runner = runner;
    }

    /** Whether to offer it. What has changed in the flow is looked at only by {@link #start}. */
    public boolean mayContinue(User caller, UUID id) {
        return Failure.attempt(() -> open(caller, id)).isPresent();
    }

    /** The run that has continued this one, or has run it again. */
    public Optional<UUID> next(UUID id) {
        return IdempotencyKey.toRunAgain(id).run(database.sql()).map(Run::id);
    }

    private PastRun open(User caller, UUID id) {
        PastRun past = pastRuns.openToDebug(caller, id, "continue a run");
        Run run = past.run();
        RunOrigin origin = past.started().origin();
        if (run.status() != Run.Status.FAILED) throw Failure.conflict("Only a run that has failed can be continued.");
        if (run.rehearsal()) throw Failure.conflict("This is a rehearsal. Run the draft from its failed step instead.");
        if (run.changes() != null) throw Failure.conflict("This run has been %s already.".formatted(run.changes()));
        if (origin.chat() != null) throw Failure.conflict("A turn of a chat goes on with the next message.");
        if (origin.assignment() != null || ListsItems.Request.in(origin).isPresent() || origin.refusal() != null)
            throw Failure.conflict(
                    "This run was part of an agent's or a trigger's own work, or never began, so there is nothing to continue.");
        if (next(id).isPresent())
            throw Failure.conflict("This run has been run again already, so its work would be done twice.");
        return past;
    }

    /**
     * On the version that is published now, or on the draft if it was a run of that.
     *
     * @param isForced goes on in spite of any {@link ContinuationRisks}
     */
    public RunHandle start(User caller, UUID id, boolean isForced) {
        PastRun past = open(caller, id);
        Event.RunStarted started = past.started();
        CatalogSnapshot snapshot = catalog.snapshot();
        User account = users.get(past.account());
        FlowContext now = past.on(
                snapshot,
                past.run().version() == null ? versions.toRun(caller, past.run().flow()) : published(snapshot, past));
        if (!now.version().isDraft()) now.action().requireMayBeCalledBy(account);
        JournalCopy.Start copy = new JournalCopy(past, pastRuns.contextOf(past), now).toContinue(isForced);
        RunOrigin origin = started.origin();
        String words =
                "%s, continued by %s".formatted(origin.trigger().replaceFirst(", continued by .*", ""), caller.name());
        var start = new RunInput(
                account,
                now,
                started.params().fittedTo(now.action()),
                origin.continued(words, id).from(copy.restart()));
        return database.transaction(sql -> {
            changes.markContinued(sql, past);
            past.audit(sql, caller, Audit.Action.RUN_CONTINUED);
            RunHandle next = runner.fork(sql, start, copy.entries(), copy.mark());
            IdempotencyKey.handOver(sql, id, next.id());
            FileRows.keepUnsaved(sql, id, next.id());
            return next;
        });
    }

    private static CatalogSnapshot.FlowVersion published(CatalogSnapshot snapshot, PastRun past) {
        return snapshot.flows().values().stream()
                .filter(version -> version.flowId().equals(past.flowId()))
                .findFirst()
                .orElseThrow(() -> Failure.conflict("Its flow is no longer published."));
    }
}
