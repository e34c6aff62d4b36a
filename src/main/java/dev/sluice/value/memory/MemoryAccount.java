package dev.sluice.value.memory;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What one request, run or task has of the budget. Its threads take and give through {@link MemoryScope}s. */
public final class MemoryAccount implements AutoCloseable {
    private static final Duration MAX_WAIT = Duration.ofMinutes(5);
    private static final Duration POLL = Duration.ofMillis(20);

    /** Every refusal to a run has these words, and keeps them however it is reworded on its way out. */
    public static final String IN_REFUSALS = "MB of memory that this server";

    // A failure's details say which of the two it is.
    private static final JsonNode TOO_LARGE = Json.object().put("memory", "tooLarge");
    private static final JsonNode TAKEN = Json.object().put("memory", "taken");

    /** For a thread that works for no account. */
    public static final MemoryAccount NONE = new MemoryAccount(null, "", false);

    private final @Nullable MemoryBudget budget;
    private final String owner;
    private final HeldValues values = new HeldValues();
    private volatile long used;
    private volatile boolean waits;
    private volatile boolean mayUseDisk = true;
    private int users = 1;

    /** @param owner what messages call it */
    MemoryAccount(@Nullable MemoryBudget budget, String owner, boolean waits) {
        this.budget = budget;
        this.owner = owner;
        this.waits = waits;
    }

    /** Whether it is a refusal of memory, which says nothing of the input and must not be taken for a fault in it. */
    public static boolean isRefusal(Failure failure) {
        return failure.code().equals(Failure.BUSY)
                || isTooLarge(failure)
                || TAKEN.equals(failure.info().details());
    }

    /** Whether it says that the work would not fit even by itself. */
    public static boolean isTooLarge(Failure failure) {
        return TOO_LARGE.equals(failure.info().details());
    }

    /** What this thread takes counts here until the scope is closed. */
    public MemoryScope enter() {
        return MemoryScope.open(this);
    }

    /** For a request that has had an effect, as 429 would tell its caller that it had none. */
    public void waitFromNowOn() {
        waits = true;
    }

    /** What would be put into a temporary file stays in memory. */
    public void keepOffDisk() {
        mayUseDisk = false;
    }

    boolean mayUseDisk() {
        return mayUseDisk;
    }

    public long used() {
        return used;
    }

    /** The most that it could still get, if nothing else were at work. */
    public long possible() {
        return budget == null ? Long.MAX_VALUE : budget.mostForOne() - used;
    }

    /** Counts a value, without the parts that it has already. It is never refused, so the step that made the value must have kept it. */
    public void hold(@Nullable Object value) {
        add(count(value));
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
        if (bytes > possible())
            throw refusal(
                    TOO_LARGE,
                    "This %s needs more than the %,d MB of memory that this server can give to one. Work on less at a time, or give the server more heap."
                            .formatted(owner, budget.mostForOne() >> 20));
        if (!waits && !budget.hasFree(bytes + budget.headroom(used + bytes))) throw budget.taken();
    }

    /** @param check is called now and then during a wait, and throws to end it. Null refuses rather than wait */
    void take(long bytes, @Nullable Runnable check) {
        if (budget == null || tryTake(bytes)) return;
        require(bytes);
        if (!waits) throw budget.taken();
        if (check == null || !budget.beginWait(this, bytes)) throw taken(budget);
        try {
            for (Instant end = Instant.now().plus(MAX_WAIT); !tryTake(bytes); LockSupport.parkNanos(POLL.toNanos())) {
                check.run();
                require(bytes);
                if (Thread.currentThread().isInterrupted() || Instant.now().isAfter(end)) throw taken(budget);
            }
        } finally {
            budget.endWait(this);
        }
    }

    private Failure taken(MemoryBudget all) {
        return refusal(
                TAKEN,
                "This %s could not go on, as other work has taken the %,d MB of memory that this server shares out."
                        .formatted(owner, all.capacity() >> 20));
    }

    private static Failure refusal(JsonNode kind, String message) {
        return new Failure(new Failure.Info(Failure.LIMIT, message, null, kind, null));
    }

    /** It stays open until it has been closed once more. */
    public synchronized MemoryAccount shared() {
        if (users > 0) users++;
        return this;
    }

    @Override
    public synchronized void close() {
        if (users == 1) add(-used);
        if (users > 0) users--;
    }
}
