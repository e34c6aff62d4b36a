package dev.sluice.value.memory;

import dev.sluice.value.Failure;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * The part of the heap that requests and runs share. Each must leave free four times what it has, up to 15% of the whole, so that large work
 * never keeps small work out.
 */
public final class MemoryBudget {
    /** What a server holds when it does nothing. */
    private static final long IDLE = 100L << 20;

    /** From this size on, a reference takes twice the bytes that {@link Sizes} counts. */
    private static final long WIDE_REFERENCES = 31L << 30;

    /** The rest is for the garbage collector, and for copies that last only a moment. */
    public static final MemoryBudget HEAP =
            new MemoryBudget(ofHeap(Runtime.getRuntime().maxMemory()));

    /** What a connection's buffers and a thread's stack take. */
    private static final long REQUEST = 48 << 10;

    /** What an agent holds while it waits for its model, besides its values. */
    private static final long RUN = 112 << 10;

    private static final Duration DEADLOCK_CHECK = Duration.ofMillis(200);

    final LargeWork large = new LargeWork(this);

    private final long capacity;
    private final AtomicLong used = new AtomicLong();
    private final AtomicLong lasting = new AtomicLong();

    /** With what each of their threads waits for. */
    private final Map<MemoryAccount, List<Long>> waiting = new HashMap<>();

    private long lookedForDeadlock = System.nanoTime();

    public MemoryBudget(long capacity) {
        this.capacity = capacity;
    }

    private static long ofHeap(long heap) {
        return Math.max(heap - IDLE, heap / 4) * (heap < WIDE_REFERENCES ? 65 : 45) / 100;
    }

    /** What it can't have at once, it is refused. */
    public MemoryAccount forRequest() {
        return admitted(new MemoryAccount(this, "request", false), REQUEST, 0);
    }

    /** For a request that is always let in, such as a screen's. */
    public MemoryAccount forScreen() {
        return new MemoryAccount(this, "request", false);
    }

    /** It waits for what it needs. Throws {@code busy} unless enough stays free for the runs that have begun. */
    public MemoryAccount forRun() {
        return admitted(new MemoryAccount(this, "run", true), RUN, Math.min(capacity / 20, 32 << 20));
    }

    /** For what the server does by itself. It waits for what it needs. */
    public MemoryAccount forTask() {
        return new MemoryAccount(this, "task", true);
    }

    private MemoryAccount admitted(MemoryAccount account, long bytes, long leaving) {
        if (!tryTake(bytes, leaving)) throw taken();
        account.note(bytes);
        return account;
    }

    /** For memory that no request or run will give back, such as that of the published flows. */
    public LastingMemory lasting() {
        return new LastingMemory(change -> {
            lasting.addAndGet(change);
            used.addAndGet(change);
        });
    }

    public long capacity() {
        return capacity;
    }

    public long used() {
        return used.get();
    }

    /** What large work could take now. */
    public long free() {
        return capacity - used.get() - headroom(capacity);
    }

    public synchronized int waiting() {
        return waiting.size();
    }

    synchronized boolean isWaiting(MemoryAccount account) {
        return waiting.containsKey(account);
    }

    /** The most that one account can ever have. */
    public long mostForOne() {
        return capacity * 4 / 5 - lasting.get();
    }

    /** What an account of that size must leave free. */
    long headroom(long size) {
        return Math.min(capacity * 15 / 100, 4 * size);
    }

    boolean hasFree(long bytes) {
        return used.get() + bytes <= capacity;
    }

    boolean tryTake(long bytes, long leaving) {
        for (long now; (now = used.get()) + bytes + leaving <= capacity; )
            if (used.compareAndSet(now, now + bytes)) return true;
        return false;
    }

    void add(long bytes) {
        used.addAndGet(bytes);
    }

    /**
     * False if it would wait for memory that only others who wait could give back. So whoever began to wait last can always go on in the end,
     * and then the one before.
     */
    synchronized boolean beginWait(MemoryAccount account, long bytes) {
        if (!couldHave(account, bytes, stuck(Stream.concat(waiting.keySet().stream(), Stream.of(account)))))
            return false;
        waiting.computeIfAbsent(account, _ -> new ArrayList<>()).add(bytes);
        return true;
    }

    /**
     * Whether none of those who wait can go on, as when lasting memory has grown since they began. Only one who asks is told so, as the others
     * can have what that one gives back.
     */
    synchronized boolean findsDeadlock() {
        if (System.nanoTime() - lookedForDeadlock < DEADLOCK_CHECK.toNanos()) return false;
        lookedForDeadlock = System.nanoTime();
        long stuck = stuck(waiting.keySet().stream());
        return waiting.entrySet().stream()
                .noneMatch(one -> couldHave(one.getKey(), Collections.min(one.getValue()), stuck));
    }

    /** What is not given back while these wait. */
    private long stuck(Stream<MemoryAccount> accounts) {
        return lasting.get()
                + accounts.flatMap(MemoryAccount::andHeldUp)
                        .distinct()
                        .mapToLong(MemoryAccount::used)
                        .sum();
    }

    private boolean couldHave(MemoryAccount account, long bytes, long stuck) {
        return stuck + bytes + headroom(account.used() + bytes) <= capacity;
    }

    synchronized void endWait(MemoryAccount account, long bytes) {
        waiting.computeIfPresent(
                account, (_, wanted) -> wanted.remove(Long.valueOf(bytes)) && wanted.isEmpty() ? null : wanted);
    }

    Failure taken() {
        return Failure.busy(
                "Other work has taken this server's memory budget of %,d MB. Try again shortly."
                        .formatted(capacity >> 20),
                Duration.ofSeconds(5));
    }
}
