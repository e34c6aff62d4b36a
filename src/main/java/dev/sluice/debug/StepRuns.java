package dev.sluice.debug;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.Restart;
import dev.sluice.rehearsal.PastRun;
import dev.sluice.rehearsal.PastRuns;
import dev.sluice.rehearsal.RunChanges;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.ownership.RunHandle;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Database;
import dev.sluice.value.shape.Help;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Rehearses a draft from one of its steps, with all earlier steps taken from a past run. */
@Service
public class StepRuns {
    /** The step, and how far the rehearsal goes. */
    public record Wanted(
            @Help("The id of a node in the draft.") String node,

            @Help("The action that has it, if that is not the run's own.") @Nullable
            String action,

            @Help(
                    "In a loop, the path of any step in the wanted round. Left out, it is the round in which the run broke off, or else the first.")
            @Nullable
            String path,

            @Help("Ends the rehearsal after that node.") boolean only) {}

    private final Database database;
    private final PastRuns pastRuns;
    private final RunChanges changes;
    private final Catalog catalog;
    private final FlowVersions versions;
    private final StepPins pins;
    private final Users users;
    private final Runner runner;

    StepRuns(
            Database database,
            PastRuns pastRuns,
            RunChanges changes,
            Catalog catalog,
            FlowVersions versions,
            StepPins pins,
            Users users,
            Runner runner) {
        this.database = database;
        this.pastRuns = pastRuns;
        this.changes = changes;
        this.catalog = catalog;
        this.versions = versions;
        this.pins = pins;
        this.users = users;
        this.runner = runner;
    }

    public RunHandle start(User caller, UUID id, Wanted wanted) {
        PastRun past = pastRuns.openToDebug(caller, id, "run from one of a run's steps");
        Event.RunStarted started = past.started();
        CatalogSnapshot snapshot = catalog.snapshot();
        CatalogSnapshot.FlowVersion draft = versions.toRun(caller, past.run().flow());
        FlowContext now = past.on(snapshot, draft);
        String action = requireNonNullElse(wanted.action(), now.action().name());
        StepPins.contextOf(snapshot, draft, action, wanted.node());
        JournalCopy.Start copy = new JournalCopy(past, pastRuns.contextOf(past), now)
                .toRunFrom(
                        Restart.key(draft.flowId(), action, wanted.node()),
                        wanted.path(),
                        wanted.only(),
                        pins.byKey(caller, draft));
        Rehearsal rehearsal = Rehearsal.by(caller)
                .against(changes.baseline(caller, past, snapshot.schema()))
                .withPins(past.hasPins()
                        || !requireNonNull(copy.restart().debugging()).pins().isEmpty());
        String words =
                "a rehearsal by %s %s %s".formatted(caller.name(), wanted.only() ? "of" : "starting at", wanted.node());
        var start = new RunInput(
                users.get(past.account()),
                now,
                started.params().fittedTo(now.action()),
                started.origin()
                        .again(words, id, rehearsal)
                        .in(started.origin().format())
                        .from(copy.restart()));
        return database.transaction(sql -> {
            if (!past.account().equals(caller.id())) past.audit(sql, caller, Audit.Action.RUN_FORKED);
            return runner.fork(sql, start, copy.entries(), copy.mark());
        });
    }
}
