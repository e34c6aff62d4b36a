package dev.sluice.run.engine;

import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;

/** Lets a replay's branches go one at a time: once all of them stand here, the one that went first in the recording. */
final class Turnstile {
    private record Waiter(int position, String key, CompletableFuture<Boolean> passed) {}

    private final PriorityQueue<Waiter> waiting =
            new PriorityQueue<>(Comparator.comparingInt(Waiter::position).thenComparing(Waiter::key));
    private int moving = 1;
    private boolean isShut;

    /** @param key settles a tie, as between verbs that the recording doesn't have */
    void pass(int position, String key) {
        var waiter = new Waiter(position, key, new CompletableFuture<>());
        synchronized (this) {
            if (isShut) throw new Lost();
            waiting.add(waiter);
            count(-1);
        }
        if (!waiter.passed().join()) throw new Lost();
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
