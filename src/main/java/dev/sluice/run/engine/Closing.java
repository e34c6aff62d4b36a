package dev.sluice.run.engine;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Event;
import dev.sluice.flow.team.Assignment;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jooq.DSLContext;

/** Stores how a run has ended, and tells those who must hear of it in the same transaction. */
record Closing(Execution run, Place root, Recorder recorder) {
    Event.RunFinished skipped(String why) {
        recorder.locked(() -> {
            recorder.note(root, new Event.Warning(why));
            return true;
        });
        return new Event.RunFinished(Run.Status.SKIPPED.toString(), null, null);
    }

    /** Gives the run if it is stored as ended or as waiting. */
    Optional<Run> finish(Supplier<Event.RunFinished> work) {
        try {
            Event.RunFinished outcome = work.get();
            return Optional.of(recorder.locked(() -> end(outcome)));
        } catch (Lost _) {
            if (!run.start().origin().isIncognito()) return run.tenure().rested();
            // Nobody can resume it, and its conversation must be able to go on.
            return Optional.of(recorder.lastWord(
                    root,
                    run.failed(new Failure(
                            Failure.UNAVAILABLE,
                            "The server could not go on, and an incognito run can't be resumed."))));
        }
    }

    private Run end(Event.RunFinished outcome) {
        try {
            recorder.note(root, outcome);
        } catch (Failure tooLarge) {
            recorder.note(root, run.failed(tooLarge));
        }
        Run ended = recorder.journal().summary();
        UUID supervised =
                run.start().origin().hasNoCaller() ? run.start().origin().automation() : null;
        Assignment.Work work = run.start().origin().work();
        if (run.keepsLog() && supervised == null && work == null) recorder.commit();
        else
            recorder.commitWith(_ -> {}, sql -> {
                if (!run.keepsLog()) recorder.journal().erase(sql);
                if (supervised != null) run.host().supervisor().ended(sql, supervised, ended);
                if (work != null) report(sql, work, ended);
            });
        return ended;
    }

    private void report(DSLContext transaction, Assignment.Work work, Run ended) {
        var workers = new Workers(transaction);
        workers.end(ended, recorder.journal().lastAgent());
        if (work.reportsThere() && !ended.rehearsal())
            run.host()
                    .secretary()
                    .report(
                            transaction,
                            requireNonNull(work.conversation()),
                            run.start().origin().depth(),
                            () -> workers.findingsAround(run.id()));
    }
}
