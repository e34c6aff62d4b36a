package dev.sluice.server;

import static java.util.Objects.requireNonNull;

import dev.sluice.value.Failure;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.TryAgain;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Lets two of this server's transactions at a time at an object's lock in the database: one that has it, and the next. The others wait here,
 * without a connection, so that one object which many want can't take the pool.
 */
public final class ObjectLocks implements AutoCloseable {
    private static final int AT_A_TIME = 2;
    private static final ThreadLocal<@Nullable ObjectLocks> CURRENT = new ThreadLocal<>();
    private static final Map<String, Waiters> QUEUES = new ConcurrentHashMap<>();

    /** @param users those who have a place or wait for one. The last removes it */
    private record Waiters(Semaphore places, int users) {}

    private final Set<String> held = new HashSet<>();
    private final Runnable check;
    private final boolean isCurrent;

    private ObjectLocks(Runnable check, boolean isCurrent) {
        this.check = check;
        this.isCurrent = isCurrent;
    }

    /**
     * For this thread's transactions, whose beginner must catch {@link TryAgain}.
     *
     * @param check is called now and then during a wait, and throws to end it
     */
    public static ObjectLocks begin(Runnable check) {
        var locks = new ObjectLocks(check, true);
        CURRENT.set(locks);
        return locks;
    }

    /** For transactions that can't be made again, which wait in the database. */
    public static ObjectLocks none() {
        return new ObjectLocks(() -> {}, false);
    }

    /** Makes a transaction as often as it takes. */
    public static <T> T inTurn(Supplier<T> transaction) {
        try (var locks = begin(() -> {})) {
            while (true) {
                try (var _ = Memory.scope()) {
                    return transaction.get();
                } catch (TryAgain again) {
                    locks.release();
                    again.await();
                }
            }
        }
    }

    /** Before a transaction locks these in the database. Throws {@link TryAgain} if it is not its turn. */
    public static void enter(Collection<String> objects) {
        ObjectLocks locks = CURRENT.get();
        if (locks == null) return;
        if (objects.stream().allMatch(object -> locks.held.contains(object) || locks.tryEnter(object))) return;
        // All of them, or it could lose one while it waits for another, again and again. In order, so that no two wait
        // for each other.
        List<String> wanted = Stream.concat(locks.held.stream(), objects.stream())
                .distinct()
                .sorted()
                .toList();
        throw new TryAgain(() -> wanted.forEach(locks::await));
    }

    private boolean tryEnter(String object) {
        Semaphore places = join(object);
        if (!places.hasQueuedThreads() && places.tryAcquire()) return held.add(object);
        leave(object);
        return false;
    }

    private void await(String object) {
        Semaphore places = join(object);
        try {
            while (!places.tryAcquire(1, TimeUnit.SECONDS)) check.run();
            held.add(object);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw new Failure(Failure.UNAVAILABLE, "This server is stopping.");
        } finally {
            if (!held.contains(object)) leave(object);
        }
    }

    private static Semaphore join(String object) {
        return QUEUES.compute(
                        object,
                        (_, known) -> known == null
                                ? new Waiters(new Semaphore(AT_A_TIME, true), 1)
                                : new Waiters(known.places(), known.users() + 1))
                .places();
    }

    private static void leave(String object) {
        QUEUES.computeIfPresent(
                object, (_, known) -> known.users() == 1 ? null : new Waiters(known.places(), known.users() - 1));
    }

    /** Once the transaction has ended. */
    public void release() {
        for (String object : held) {
            requireNonNull(QUEUES.get(object)).places().release();
            leave(object);
        }
        held.clear();
    }

    @Override
    public void close() {
        release();
        if (isCurrent) CURRENT.remove();
    }
}
