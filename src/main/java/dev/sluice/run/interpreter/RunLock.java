package dev.sluice.run.interpreter;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Lets one branch of a run at a time use its variables and its journal. Once it is closed, no branch gets it again. */
public final class RunLock {
    /**
     * Unwinds a branch whose run goes no further on this server. No node catches it and nothing more is journaled, so
     * whoever resumes the run finds it as it was at its last commit.
     */
    public static final class Closed extends RuntimeException {
        private static final long serialVersionUID = 1L;

        public Closed() {
            super(null, null, false, false);
        }
    }

    private final ReentrantLock lock = new ReentrantLock();
    private final CompletableFuture<Boolean> closed = new CompletableFuture<>();

    public <T> T call(Supplier<T> work) {
        return callEvenIfClosed(() -> {
            if (closed.isDone()) throw new Closed();
            return work.get();
        });
    }

    public void run(Runnable work) {
        var _ = call(() -> {
            work.run();
            return true;
        });
    }

    /** Only for ending a run that nobody could resume. */
    public <T> T callEvenIfClosed(Supplier<T> work) {
        lock.lock();
        try {
            return work.get();
        } finally {
            lock.unlock();
        }
    }

    /** Lets other branches go on during that work. */
    public <T> T callReleased(Supplier<T> work) {
        requireHeld();
        lock.unlock();
        try {
            return work.get();
        } finally {
            lock.lock();
        }
    }

    public void requireHeld() {
        if (!lock.isHeldByCurrentThread()) throw new IllegalStateException("This thread doesn't hold the run's lock");
    }

    public Closed close() {
        closed.complete(true);
        return new Closed();
    }

    public void onClose(Runnable work) {
        var _ = closed.thenRun(work);
    }

    public Closed awaitClose() {
        closed.join();
        return new Closed();
    }
}
