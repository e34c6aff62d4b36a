package dev.sluice.value.memory;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Lets only as many requests, runs and tasks become large at a time as are likely to fit. Each would otherwise get part of what it needs and wait for the
 * others, until most of them had to be refused.
 */
final class LargeWork {
    /** Work that has just become large seldom ends at more than this many times its size. */
    private static final int GROWTH = 4;

    private static final long MIDDLING = 512 << 10;

    /** One that has not grown for this long, and waits for no memory, is taken to be as large as it will get. */
    private static final Duration SETTLED = Duration.ofSeconds(5);

    private final MemoryBudget budget;

    /** With the size that each is expected to reach. */
    private final Map<MemoryAccount, Long> expected = new HashMap<>();

    private volatile long lastEnded = System.nanoTime();

    LargeWork(MemoryBudget budget) {
        this.budget = budget;
    }

    /** While memory is short, many of middling size would take what the first of them needs in order to end. */
    boolean isLarge(long size) {
        return size > budget.capacity() / 64 || (size > MIDDLING && budget.free() < budget.capacity() / 3);
    }

    /** Whether the account may grow to that size, as far as the others' growth goes. One that is large already always may. */
    synchronized boolean admits(MemoryAccount account, long size) {
        if (expected.containsKey(account)) return true;
        List<MemoryAccount> growing = expected.keySet().stream()
                .filter(other -> other.hasGrownWithin(SETTLED) || budget.isWaiting(other))
                .toList();
        long toCome = growing.stream()
                .mapToLong(other -> Math.max(0, expected.getOrDefault(other, 0L) - other.used()))
                .sum();
        return growing.isEmpty() || toCome + size - account.used() <= budget.free();
    }

    synchronized void add(MemoryAccount account, long size) {
        expected.putIfAbsent(account, size);
    }

    /** Of a run or a task that has just become large. */
    long expectedOf(long size) {
        return Math.max(GROWTH * size, budget.capacity() / 3);
    }

    synchronized void remove(MemoryAccount account) {
        if (expected.remove(account) != null) lastEnded = System.nanoTime();
    }

    /** In {@link System#nanoTime}. */
    long lastEnded() {
        return lastEnded;
    }
}
