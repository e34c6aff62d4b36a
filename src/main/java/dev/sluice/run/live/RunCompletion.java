package dev.sluice.run.live;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Event;
import dev.sluice.flow.team.Assignment;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.JournalWriter;
import dev.sluice.run.interpreter.RunLostException;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Supplier;
import org.jooq.DSLContext;

/** Stores how a run has ended, and tells those who must hear of it in the same transaction. */
record RunCompletion(LiveRun run, FramePosition root, JournalWriter writer) {
    Event.RunFinished skipped(String why) {
        writer.locked(() -> {
            writer.note(root, new Event.Warning(why));
            return true;
        });
        return new Event.RunFinished(Run.Status.SKIPPED.toString(), null, null);
    }

    /** Gives the run if it is stored as ended or as waiting. */
    Optional<Run> finish(Supplier<Event.RunFinished> work) {
        try {
            Event.RunFinished outcome = work.get();
            return Optional.of(writer.locked(() -> end(outcome)));
        } catch (RunLostException _) {
            if (!run.start().origin().isIncognito()) return run.lease().rested();
            // Nobody can resume it, and its conversation must be able to go on.
            return Optional.of(writer.lastWord(
                    root,
                    run.failed(new Failure(
                            Failure.UNAVAILABLE,
                            "The server could not go on, and an incognito run can't be resumed."))));
        }
    }

    private Run end(Event.RunFinished outcome) {
        try {
            writer.note(root, outcome);
        } catch (Failure tooLarge) {
            writer.note(root, run.failed(tooLarge));
        }
        Run ended = writer.journal().summary();
        UUID supervised =
                run.start().origin().hasNoCaller() ? run.start().origin().automation() : null;
        Assignment.Work work = run.start().origin().work();
        if (run.keepsLog() && supervised == null && work == null) writer.commit();
        else
            writer.commitWith(_ -> {}, sql -> {
                if (!run.keepsLog()) writer.journal().erase(sql);
                if (supervised != null) run.host().supervisor().ended(sql, supervised, ended);
                if (work != null) report(sql, work, ended);
            });
        return ended;
    }

    private void report(DSLContext transaction, Assignment.Work work, Run ended) {
        var workers = new WorkerStore(transaction);
        workers.end(ended, writer.journal().lastAgent());
        if (work.reportsThere() && !ended.rehearsal())
            run.host()
                    .conversations()
                    .report(
                            transaction,
                            requireNonNull(work.conversation()),
                            run.start().origin().depth(),
                            () -> workers.findingsAround(run.id()));
    }
}
