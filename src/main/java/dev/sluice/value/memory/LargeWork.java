package dev.sluice.value.memory;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/**
 * Lets only as many runs and tasks become large at a time as are likely to fit. Each would otherwise get part of what it needs and wait for the
 * others, until most of them had to be refused.
 */
final class LargeWork {
    /** Work that has just become large seldom ends at more than this many times its size. */
    private static final int GROWTH = 4;

    /** One that has not grown for this long, as it sleeps or waits for a model, is taken to be as large as it will get. */
    private static final Duration SETTLED = Duration.ofSeconds(5);

    private final MemoryBudget budget;

    /** With the size that each is expected to reach. */
    private final Map<MemoryAccount, Long> expected = new HashMap<>();

    private volatile long lastEnded = System.nanoTime();

    LargeWork(MemoryBudget budget) {
        this.budget = budget;
    }

    boolean isLarge(long size) {
        return size > budget.capacity() / 64;
    }

    /** Whether the account may grow to that size, as far as the others' growth goes. One that is large already always may. */
    synchronized boolean admits(MemoryAccount account, long size) {
        if (expected.containsKey(account)) return true;
        long own = Math.max(GROWTH * size, budget.capacity() / 4);
        long growing = expected.entrySet().stream()
                .filter(other -> other.getKey().hasGrownWithin(SETTLED))
                .mapToLong(other -> Math.max(other.getValue(), other.getKey().used()))
                .sum();
        return growing == 0 || growing + own <= budget.mostForOne();
    }

    synchronized void add(MemoryAccount account, long size) {
        expected.putIfAbsent(account, Math.max(GROWTH * size, budget.capacity() / 4));
    }

    synchronized void remove(MemoryAccount account) {
        if (expected.remove(account) != null) lastEnded = System.nanoTime();
    }

    /** In {@link System#nanoTime}. */
    long lastEnded() {
        return lastEnded;
    }
}
