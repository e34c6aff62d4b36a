package dev.sluice.value.memory;

import java.util.function.Supplier;

/**
 * Counts memory against the request, run or task that this thread works for. Whatever is about to allocate in proportion to its input takes
 * that much first. It is given back when the current {@link MemoryScope} closes.
 */
public final class Memory {
    private static final ThreadLocal<int[]> CONNECTIONS = ThreadLocal.withInitial(() -> new int[1]);

    private Memory() {}

    /** Waits, or throws a {@link MemoryRefusal}, if it is not free. */
    public static void take(long bytes) {
        MemoryScope.current().take(bytes);
    }

    public static boolean tryTake(long bytes) {
        return MemoryScope.current().tryTake(bytes);
    }

    /** Throws what {@link #take} would throw at once, so that hopeless work ends early. */
    public static void require(long bytes) {
        account().require(bytes);
    }

    /** Waits until that much is free, for work that takes it bit by bit and would otherwise wait half-way. */
    public static void await(long bytes) {
        take(bytes);
        give(bytes);
    }

    public static void give(long bytes) {
        MemoryScope.current().give(bytes);
    }

    /** Counts a value that has been made elsewhere, and that the current scope holds on to. */
    public static <T> T kept(T value) {
        take(Sizes.of(value));
        return value;
    }

    /** A scope inside the current one, such as for one round of a loop. */
    public static MemoryScope scope() {
        return account().enter();
    }

    public static <T> T scoped(Supplier<T> work) {
        try (var _ = scope()) {
            return work.get();
        }
    }

    /** For work that must not fail or wait, and whose memory has been taken before. */
    public static <T> T uncounted(Supplier<T> work) {
        try (var _ = MemoryAccount.NONE.enter()) {
            return work.get();
        }
    }

    /** Runs what the server does by itself on an account of its own. */
    public static void asTask(Runnable work) {
        try (MemoryAccount account = MemoryBudget.HEAP.forTask();
                var _ = account.enter()) {
            work.run();
        }
    }

    public static MemoryScope current() {
        return MemoryScope.current();
    }

    public static MemoryAccount account() {
        return MemoryScope.current().account();
    }

    /** This thread has got (1) or given back (-1) a database connection. */
    public static void noteConnection(int change) {
        CONNECTIONS.get()[0] += change;
    }

    static boolean holdsConnection() {
        return CONNECTIONS.get()[0] > 0;
    }
}
