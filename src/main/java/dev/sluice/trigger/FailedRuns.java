package dev.sluice.trigger;

import static dev.sluice.server.jooq.Tables.RUNS;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.catalog.Drafts;
import dev.sluice.flow.Event;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.interpreter.RunInput;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.Run;
import dev.sluice.run.log.Runs;
import dev.sluice.run.ownership.IdempotencyKey;
import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import java.util.UUID;
import org.springframework.stereotype.Service;

/** Gives the event of an automation's failed run another run. Nothing else would, as nobody sends such an event again. */
@Service
public class FailedRuns {
    private final Database database;
    private final Runs runs;
    private final Drafts drafts;
    private final TriggerRegistry registry;
    private final ItemPolls items;
    private final Runner runner;

    FailedRuns(Database database, Runs runs, Drafts drafts, TriggerRegistry registry, ItemPolls items, Runner runner) {
        this.database = database;
        this.runs = runs;
        this.drafts = drafts;
        this.registry = registry;
        this.items = items;
        this.runner = runner;
    }

    public boolean mayRunAgain(User caller, UUID id) {
        return Failure.attempt(() -> started(caller, id)).isPresent();
    }

    private Event.RunStarted started(User caller, UUID id) {
        Run run = runs.get(caller, id);
        drafts.editable(caller, run.flow());
        if (run.changes() == Run.Fate.CONTINUED)
            throw Failure.conflict("This run has been continued, so its work would be done twice.");
        return JournalReader.of(database.sql(), id)
                .first()
                .map(entry -> entry.outcome(Event.RunStarted.class))
                .filter(started -> run.status() == Run.Status.FAILED
                        && started.origin().hasNoCaller()
                        && started.origin().automation() != null)
                .orElseThrow(() -> Failure.conflict(
                        "Only a failed run that a trigger started by itself, and that has its log, can be run again."));
    }

    /** On the published version. Asking again gives the same run. */
    public Run runAgain(User caller, UUID id) {
        Event.RunStarted started = started(caller, id);
        RunOrigin first = started.origin();
        ActiveTrigger active = registry.find(requireNonNull(first.automation()))
                .orElseThrow(() -> Failure.conflict("Its trigger has been deleted."));
        if (!active.state().isOn())
            throw Failure.conflict("Its automation is %s. Turn that on first.".formatted(active.state()));
        // Its params may have what only that account could read.
        if (!database.sql()
                .fetchExists(
                        RUNS,
                        RUNS.ID.eq(id),
                        RUNS.USER_ID.eq(active.requireAccount().id())))
            throw Failure.conflict("Its trigger now runs as another account.");
        RunOrigin origin = active.origin("%s, again by %s".formatted(active.title(), caller.name()), first.names())
                .unattended(requireNonNull(first.retries()))
                .in(first.zone())
                .byHand()
                // As its child, so that it is erased with it.
                .startedBy(id, first.depth() - 1);
        RunInput input = active.unattended(origin, () -> arguments(active, started));
        if (input.origin().refusal() != null) throw new Failure(input.origin().refusal());
        return runner.startStored(
                        input,
                        IdempotencyKey.toRunAgain(id),
                        _ -> Audit.add(
                                database.sql(),
                                caller.name(),
                                Audit.Action.RUN_REPEATED,
                                id,
                                active.context().flow().name()))
                .run();
    }

    private Arguments arguments(ActiveTrigger active, Event.RunStarted started) {
        if (started.origin().refusal() == null)
            return started.params().fittedTo(active.context().action());
        return items.argumentsOfRefused(active, started.origin())
                .orElseThrow(() ->
                        Failure.conflict("It failed before it had its params, so there is nothing to run it with."));
    }
}
