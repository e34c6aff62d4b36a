package dev.sluice.value.memory;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What one request, run or task has of the budget. Its threads take and give through {@link MemoryScope}s. */
public final class MemoryAccount implements AutoCloseable {
    /** While no large work ends. */
    private static final Duration MAX_WAIT = Duration.ofMinutes(5);

    private static final int NOTICED_GROWTH = 256 << 10;
    private static final Duration POLL = Duration.ofMillis(20);

    /** For a thread that works for no account. */
    public static final MemoryAccount NONE = new MemoryAccount(null, "", false);

    private final @Nullable MemoryBudget budget;
    private final String owner;
    private final HeldValues values = new HeldValues();
    private final Set<MemoryAccount> keptOpen = ConcurrentHashMap.newKeySet(1);
    private volatile long used;
    private volatile boolean waits;
    private volatile boolean mayUseDisk = true;
    private volatile @Nullable MemoryAccount awaitedBy;
    private volatile int users = 1;
    private volatile long peak;
    private volatile long grewAt;
    private volatile boolean isGrowing;

    /** @param owner what messages call it */
    MemoryAccount(@Nullable MemoryBudget budget, String owner, boolean waits) {
        this.budget = budget;
        this.owner = owner;
        this.waits = waits;
    }

    /** What this thread takes counts here until the scope is closed. */
    public MemoryScope enter() {
        return MemoryScope.open(this);
    }

    /** For a request that has had an effect, as 429 would tell its caller that it had none. */
    public void waitFromNowOn() {
        waits = true;
    }

    boolean waits() {
        return waits;
    }

    /** What would be put into a temporary file stays in memory. */
    public void keepOffDisk() {
        mayUseDisk = false;
    }

    public boolean mayUseDisk() {
        return mayUseDisk;
    }

    public long used() {
        return used;
    }

    /** The most that it could still get, if nothing else were at work. */
    public long possible() {
        return budget == null ? Long.MAX_VALUE : budget.mostForOne() - used;
    }

    /** Counts a value, without the parts that it has already. It uses up what the current scope has taken, and is never refused. */
    public void hold(@Nullable Object value) {
        if (budget == null) return;
        long more = count(value);
        add(more - MemoryScope.current().handOverTo(this, more));
    }

    public void release(@Nullable Object value) {
        if (budget != null) add(-values.release(value));
    }

    /** Gives by how much the held values have grown, which the caller must then count. */
    long count(@Nullable Object value) {
        return budget == null ? 0 : values.hold(value);
    }

    void uncount(@Nullable Object value) {
        if (budget != null) values.release(value);
    }

    /** Takes or gives back without asking. */
    public synchronized void add(long bytes) {
        if (budget == null || users == 0) return;
        long change = Math.max(bytes, -used);
        budget.add(change);
        note(change);
    }

    synchronized void note(long bytes) {
        used += bytes;
        if (used >= peak + NOTICED_GROWTH) noteGrowth();
    }

    private synchronized void noteGrowth() {
        peak = Math.max(peak, used);
        grewAt = System.nanoTime();
        isGrowing = true;
    }

    /** It is about to wait for something outside, so others need not hold back for its growth. */
    public void settle() {
        isGrowing = false;
    }

    boolean hasGrownWithin(Duration time) {
        return isGrowing && System.nanoTime() - grewAt < time.toNanos();
    }

    /** Like {@link #tryTake}, for a thread that can wait if it is not yet this account's turn to become large. */
    boolean tryTakeInTurn(long bytes) {
        long size = used + bytes;
        if (budget == null || !waits || bytes <= 0 || !budget.large.isLarge(size)) return tryTake(bytes);
        long expected = budget.large.expectedOf(size);
        synchronized (budget.large) {
            if (!budget.large.admits(this, expected) || !tryTake(bytes)) return false;
            if (users > 0) budget.large.add(this, expected);
            return true;
        }
    }

    /** Refuses a request now if that much more is unlikely to be free. Of many at once, most would otherwise be refused half-way. */
    void expect(long bytes) {
        if (budget == null || waits || users == 0 || !budget.large.isLarge(bytes)) return;
        synchronized (budget.large) {
            if (!budget.large.admits(this, used + bytes)) throw MemoryRefusal.busy(budget);
            budget.large.add(this, used + bytes);
            noteGrowth();
        }
    }

    public synchronized boolean tryTake(long bytes) {
        if (budget == null || users == 0 || bytes <= 0) return true;
        if (bytes > possible() || !budget.tryTake(bytes, budget.headroom(used + bytes))) return false;
        note(bytes);
        return true;
    }

    /** Throws what {@link #take} would throw at once. */
    void require(long bytes) {
        if (budget == null) return;
        if (bytes > possible()) throw MemoryRefusal.tooLarge(owner, budget);
        if (!waits) requireFree(bytes);
    }

    /** Throws {@code busy} unless that much is free now, even if this account would wait for it. */
    public void requireFree(long bytes) {
        if (budget != null && !budget.hasFree(bytes + budget.headroom(used + bytes))) throw MemoryRefusal.busy(budget);
    }

    /** @param check is called now and then during a wait, and throws to end it. Null refuses rather than wait */
    void take(long bytes, @Nullable Runnable check) {
        if (budget == null || (check == null ? tryTake(bytes) : tryTakeInTurn(bytes))) return;
        require(bytes);
        if (!waits) throw MemoryRefusal.busy(budget);
        if (check == null || !budget.beginWait(this, bytes)) throw MemoryRefusal.taken(owner, budget);
        try {
            for (long since = System.nanoTime(); !tryTakeInTurn(bytes); LockSupport.parkNanos(POLL.toNanos())) {
                check.run();
                require(bytes);
                if (Thread.currentThread().isInterrupted()
                        || budget.findsDeadlock()
                        || System.nanoTime() - Math.max(since, budget.large.lastEnded()) > MAX_WAIT.toNanos())
                    throw MemoryRefusal.taken(owner, budget);
            }
        } finally {
            budget.endWait(this, bytes);
        }
    }

    /** That account gives nothing back until this one's work has ended, as with a caller or a worker's parent. */
    public void awaitedBy(MemoryAccount other) {
        if (!other.equals(this)) awaitedBy = other;
    }

    /** Keeps another open until what this gives is run. */
    Runnable keepOpen(MemoryAccount other) {
        keptOpen.add(other.shared());
        return () -> {
            keptOpen.remove(other);
            other.close();
        };
    }

    /** Those that give nothing back while this one waits: itself, those that wait for it, and those that only they still keep open. */
    Stream<MemoryAccount> andHeldUp() {
        MemoryAccount waiter = awaitedBy;
        return Stream.concat(
                Stream.concat(Stream.of(this), keptOpen.stream().filter(other -> other.users == 1)),
                waiter == null ? Stream.empty() : waiter.andHeldUp());
    }

    /** It stays open until it has been closed once more. */
    public synchronized MemoryAccount shared() {
        if (users > 0) users++;
        return this;
    }

    @Override
    public void close() {
        // One that is shared may stay open long after its work has ended.
        settle();
        synchronized (this) {
            if (users == 1) add(-used);
            if (users > 0) users--;
        }
        if (budget != null && grewAt != 0 && users == 0) budget.large.remove(this);
    }
}
