package dev.sluice.rehearsal;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.FlowVersions;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.ModelOverride;
import dev.sluice.flow.Rehearsal;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.Entry;
import dev.sluice.run.ownership.RunHandle;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Database;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;

/**
 * Starts rehearsals from past runs. Each acts as that run's caller and sees the data as if that run had been undone, since it would otherwise
 * find its work already done.
 */
@Service
public class Rehearsals {
    private final Database database;
    private final PastRuns pastRuns;
    private final RunChanges changes;
    private final Catalog catalog;
    private final Drafts drafts;
    private final FlowVersions versions;
    private final Users users;
    private final Runner runner;

    Rehearsals(
            Database database,
            PastRuns pastRuns,
            RunChanges changes,
            Catalog catalog,
            Drafts drafts,
            FlowVersions versions,
            Users users,
            Runner runner) {
        this.database = database;
        this.pastRuns = pastRuns;
        this.changes = changes;
        this.catalog = catalog;
        this.drafts = drafts;
        this.versions = versions;
        this.users = users;
        this.runner = runner;
    }

    public RunHandle fork(User caller, UUID id, Fork fork) {
        PastRun past = pastRuns.open(caller, id, "fork a run");
        List<Entry> entries = past.whole();
        Event.RunStarted started = past.started();
        int point = fork.pointIn(entries).seq();
        past.requireEditorOf(Stream.of(entries.get(point - 1)), "fork at that one's agent");
        ModelOverride override = fork.override(entries.subList(0, point), catalog.snapshot());
        List<Entry> before = entries.subList(0, point - 1);
        FlowContext then = pastRuns.contextOf(past);
        Rehearsal earlier = requireNonNullElse(started.origin().rehearsal(), Rehearsal.by(caller));
        var rehearsal = new Rehearsal(
                caller.id(),
                past.seed(),
                changes.baseline(caller, past, then.catalog().schema()),
                Stream.concat(earlier.overrides().stream(), Stream.of(override)).toList(),
                null,
                earlier.hasPins());
        drafts.requireAllowed(caller, then.flow());
        var start = new RunInput(
                users.get(past.account()),
                then,
                started.params(),
                started.origin()
                        .again("a fork by " + caller.name(), id, rehearsal)
                        .in(started.origin().format())
                        .from(started.origin().restart()));
        return database.transaction(sql -> {
            past.audit(sql, caller, Audit.Action.RUN_FORKED);
            return runner.fork(sql, start, before, past.forkAfter(before, fork.iteration()));
        });
    }

    /** Rehearses the same call from its start, on the draft. */
    public RunHandle again(User caller, UUID id) {
        PastRun past = pastRuns.open(caller, id, "rehearse a run again");
        Event.RunStarted started = past.started();
        CatalogSnapshot snapshot = catalog.snapshot();
        FlowContext draft = past.on(snapshot, versions.toRun(caller, past.run().flow()));
        Rehearsal rehearsal = Rehearsal.by(caller).against(changes.baseline(caller, past, snapshot.schema()));
        if (!past.account().equals(caller.id())) past.audit(database.sql(), caller, Audit.Action.RUN_FORKED);
        return runner.startStored(
                new RunInput(
                        users.get(past.account()),
                        draft,
                        started.params().fittedTo(draft.action()),
                        started.origin().again("a rehearsal by " + caller.name(), id, rehearsal)),
                null,
                _ -> {});
    }
}
