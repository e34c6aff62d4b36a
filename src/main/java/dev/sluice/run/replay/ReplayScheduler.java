package dev.sluice.run.replay;

import dev.sluice.run.interpreter.RunLock;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;

/** Lets a replay's branches go one at a time: when all of them are waiting, the one that went first in the recording goes on. */
final class ReplayScheduler {
    private record Waiter(int position, String key, CompletableFuture<Boolean> passed) {}

    private final PriorityQueue<Waiter> waiting =
            new PriorityQueue<>(Comparator.comparingInt(Waiter::position).thenComparing(Waiter::key));
    private int moving = 1;
    private boolean isShut;

    /** @param key settles a tie, as between verbs that the recording doesn't have */
    void pass(int position, String key) {
        var waiter = new Waiter(position, key, new CompletableFuture<>());
        synchronized (this) {
            if (isShut) throw new RunLock.Closed();
            waiting.add(waiter);
            count(-1);
        }
        if (!waiter.passed().join()) throw new RunLock.Closed();
    }

    /** Branches have begun, or ended. */
    synchronized void count(int change) {
        moving += change;
        if (moving > 0 || waiting.isEmpty()) return;
        moving++;
        waiting.remove().passed().complete(true);
    }

    synchronized void shut() {
        isShut = true;
        waiting.forEach(waiter -> waiter.passed().complete(false));
        waiting.clear();
    }
}
