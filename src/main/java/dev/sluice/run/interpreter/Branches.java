package dev.sluice.run.interpreter;

import dev.sluice.flow.Jump;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.MemoryBudget;
import dev.sluice.value.memory.MemoryRefusal;
import dev.sluice.value.memory.MemoryScope;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A run's threads. It knows how many are at work, and so when the run as a whole is waiting. */
public final class Branches {
    /** Forks inside forks multiply. Past this many threads, the branches of a further one take turns. */
    private static final int MAX_THREADS = 2_000;

    /** What a branch's stack takes, with the connection of a call. */
    private static final int THREAD_BYTES = 64 << 10;

    /** A run gets these however short memory is, so that a branch which waits for a person keeps no other from starting. */
    private static final int ALWAYS_GIVEN = 16;

    private final RunContext run;
    private final Semaphore threads = new Semaphore(MAX_THREADS);

    /** When each branch that is in a long wait has to go on. */
    private final PriorityQueue<Instant> due = new PriorityQueue<>();

    private int working = 1;

    Branches(RunContext run) {
        this.run = run;
    }

    void fork(int atOnce, List<Runnable> branches) {
        var next = new AtomicInteger();
        var thrown = new AtomicReferenceArray<@Nullable RuntimeException>(branches.size());

        var unfinished = new AtomicInteger(1);
        Runnable share = () -> {
            for (int i; (i = next.getAndIncrement()) < branches.size(); ) {
                try {
                    branches.get(i).run();
                } catch (RuntimeException e) {
                    thrown.set(i, e instanceof MemoryRefusal refusal ? refusal.failure() : e);
                } catch (Throwable e) {
                    thrown.set(i, run.errors().bug(e));
                }
            }
            // The last to finish hands its place to the branch that goes on after the fork.
            if (unfinished.decrementAndGet() > 0) leave();
        };
        List<CompletableFuture<Void>> helpers = new ArrayList<>();
        MemoryScope node = Memory.current();
        int wanted = Math.min(atOnce, branches.size()) - 1;
        if (run.needsAllThreads())
            Memory.await((long) THREAD_BYTES * Math.clamp(wanted, 0, threads.availablePermits()));
        while (helpers.size() < wanted && takeThread()) {
            unfinished.incrementAndGet();
            count(1);
            helpers.add(CompletableFuture.runAsync(() -> node.runInside(share), Thread::startVirtualThread)
                    .whenComplete((_, _) -> giveThread()));
        }
        share.run();
        helpers.forEach(CompletableFuture::join);
        // By position rather than by time, so that a resumed run throws the same one.
        IntStream.range(0, branches.size())
                .mapToObj(thrown::get)
                .filter(Objects::nonNull)
                .min(Comparator.comparingInt(Branches::rank))
                .ifPresent(first -> {
                    throw first;
                });
    }

    /** A run's threads leave three times their memory free, as their work needs memory too. Past that, branches take turns. */
    private boolean takeThread() {
        long taken = MAX_THREADS - threads.availablePermits() + 1L;
        boolean hasRoom = taken <= ALWAYS_GIVEN || taken * THREAD_BYTES <= MemoryBudget.HEAP.free() / 3;
        if (!(hasRoom || run.needsAllThreads()) || !threads.tryAcquire()) return false;
        run.memory().add(THREAD_BYTES);
        return true;
    }

    private void giveThread() {
        run.memory().add(-THREAD_BYTES);
        threads.release();
    }

    /** A stop must not be hidden behind a failure that a flow could catch, nor a failure behind a jump. */
    private static int rank(RuntimeException thrown) {
        return thrown instanceof Jump ? 2 : thrown instanceof Failure ? 1 : 0;
    }

    private void leave() {
        try {
            // The others may wait for long, and what this one did should show meanwhile.
            run.commit();
            count(-1);
        } catch (RunLock.Closed _) {
            // the branch that goes on after the fork learns of it from its next verb
        }
    }

    public <T> T waiting(Instant until, Supplier<T> wait) {
        run.lock().run(() -> due.add(until));
        count(-1);
        try {
            return wait.get();
        } finally {
            run.lock().run(() -> {
                due.remove(until);
                count(1);
            });
        }
    }

    /** Those at work and those in a long wait. */
    public int count() {
        return run.lock().call(() -> working + due.size());
    }

    private void count(int change) {
        run.lock().run(() -> {
            working += change;
            run.onBranchCount(change);
            if (working == 0) run.onAllWaiting(due.element());
        });
    }
}
