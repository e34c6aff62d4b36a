package dev.sluice.run.live;

import dev.sluice.run.journal.EntryBatch;
import dev.sluice.run.journal.Run;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Whether a run has shown on this server that it is not what crashed the last: by storing a step, or by doing nothing but wait. */
public final class RunProgress {
    private final CompletableFuture<Boolean> shown = new CompletableFuture<>();
    private final AtomicInteger waiting = new AtomicInteger();
    private final LiveRun run;

    RunProgress(LiveRun run) {
        this.run = run;
    }

    public CompletableFuture<Boolean> shown() {
        return shown;
    }

    void committed(EntryBatch batch) {
        if (batch.hasSteps()) shown.complete(true);
    }

    /** For a branch that sleeps, or waits for a person, a key or its workers. */
    <T> T whileWaiting(Supplier<T> wait) {
        try {
            waiting.incrementAndGet();
            checkIfAllWait();
            return wait.get();
        } finally {
            waiting.decrementAndGet();
        }
    }

    /** When a branch has begun to wait, or has ended. */
    void checkIfAllWait() {
        boolean isAfterCrash = run.isResumed() && run.head().status() == Run.Status.RUNNING;
        if (!isAfterCrash
                || shown.isDone()
                || waiting.get() < Math.max(1, run.branches().count())) return;
        // The blank note that this stores tells the next server that the resumes so far don't count.
        run.committer().fenced(_ -> true);
        shown.complete(true);
    }
}
