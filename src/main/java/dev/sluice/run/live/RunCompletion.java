package dev.sluice.run.live;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.Event;
import dev.sluice.flow.RunMode;
import dev.sluice.flow.Stop;
import dev.sluice.flow.team.Assignment;
import dev.sluice.flow.trigger.FormTrigger;
import dev.sluice.run.interpreter.RunErrors;
import dev.sluice.run.interpreter.RunLock;
import dev.sluice.run.journal.Journal;
import dev.sluice.run.journal.Run;
import dev.sluice.server.FileRows;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.MemoryAccount;
import dev.sluice.value.memory.MemoryRefusal;
import java.util.Optional;
import java.util.function.Supplier;
import org.jooq.DSLContext;

/** Stores how a run has ended, and tells its automation or its parent in the same transaction. */
public record RunCompletion(LiveRun run) {
    private static final Event.RunFinished SKIPPED = new Event.RunFinished(Run.Status.SKIPPED.toString(), null, null);

    /** Ends it without running it. */
    public Optional<Run> fail(Failure failure) {
        return releasingKeys(store(() -> RunErrors.failed(failure)));
    }

    public Optional<Run> skip(String why) {
        return releasingKeys(store(() -> {
            run.note(new Event.Warning(why));
            return SKIPPED;
        }));
    }

    /** Stores a run that has just been begun as one that never ran. */
    public void skip(DSLContext transaction, String why) {
        run.committer().commitIn(transaction, new Event.Warning(why), SKIPPED);
    }

    Optional<Run> finish(Supplier<Event.RunFinished> work) {
        Optional<Run> left = store(work);
        // It may have failed before it came to the place that was reserved for it.
        return run.input().context().action().oneAtATime() == null ? left : releasingKeys(left);
    }

    /** Gives the run if it is stored as ended or as waiting. */
    private Optional<Run> store(Supplier<Event.RunFinished> work) {
        try (var _ = run.memory().enter().checkingWhileItWaits(() -> run.checkpoint(run.root()))) {
            Event.RunFinished outcome = work.get();
            return Optional.of(run.lock().call(() -> end(outcome)));
        } catch (RunLock.Closed _) {
            if (run.mode().isStored()) return run.lease().suspended();
            // Nobody can resume it, and its conversation must be able to go on.
            var failure = new Failure(
                    Failure.UNAVAILABLE, "The server could not go on, and an incognito run can't be resumed.");
            return Optional.of(run.committer().commitEnding(RunErrors.failed(failure)));
        }
    }

    private Run end(Event.RunFinished outcome) {
        try {
            run.note(outcome);
            run.memory().hold(outcome.result());
        } catch (Failure | MemoryRefusal | Stop refused) {
            try (var _ = MemoryAccount.NONE.enter()) {
                run.note(run.errors().ending(refused));
            }
        }
        Journal journal = run.writer().journal();
        Run ended = journal.summary();
        Assignment.Work work = run.origin().work();
        // A worker's failure is its parent's to deal with.
        boolean isSupervised = (run.origin().hasNoCaller() && run.origin().automation() != null)
                || (ended.status() == Run.Status.FAILED
                        && ended.version() != null
                        && run.mode() instanceof RunMode.Durable
                        && work == null);
        boolean isLateForm = run.isResumed()
                && run.mode() instanceof RunMode.Durable
                && run.origin().names().containsKey(FormTrigger.MARK)
                && work == null;
        // Someone may go on from one of its steps. What a flow has refused as a bad request needs no mending, and
        // anyone may have sent it.
        boolean needsMending =
                ended.error() != null && requireNonNullElse(ended.error().status(), 500) >= 500;
        boolean keepsFiles = run.keepsLog() && run.mode().isStored() && (needsMending || ended.version() == null);
        if (run.keepsLog() && !keepsFiles && !isSupervised && !isLateForm && work == null) run.commit();
        else
            run.committer().commitWith(_ -> {}, sql -> {
                if (!run.keepsLog()) journal.erase(sql);
                if (keepsFiles) FileRows.keepUnsaved(sql, run.id(), run.id());
                if (isSupervised)
                    LiveRuns.queue(
                            sql,
                            run.services().supervisor().ended(sql, run.input(), ended, outcome.error()).stream()
                                    .map(next -> LiveRuns.begin(next, run.services()))
                                    .toList());
                if (isLateForm) run.services().supervisor().formEnded(sql, run.input(), ended);
                if (work != null) reportToParent(sql, work, ended);
            });
        return ended;
    }

    private void reportToParent(DSLContext transaction, Assignment.Work work, Run ended) {
        var workers = new WorkerStore(transaction);
        workers.end(ended, run.writer().journal().lastAgent());
        if (work.reportsThere() && !ended.rehearsal())
            run.services()
                    .conversations()
                    .report(
                            transaction,
                            requireNonNull(work.conversation()),
                            run.origin().depth(),
                            () -> workers.findingsAround(run.id()));
    }

    private Optional<Run> releasingKeys(Optional<Run> left) {
        if (left.filter(ended -> ended.status().hasEnded() && ended.status() != Run.Status.SUCCEEDED)
                .isPresent())
            PeriodicTasks.runLoggingFailure(
                    "give back the keys of the run " + run.id(),
                    () -> run.services().keyLocks().releaseAllOf(run.id()));
        return left;
    }
}
