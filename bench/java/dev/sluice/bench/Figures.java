package dev.sluice.bench;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** Timing, and printing a figure as a row of docs/performance.md. */
public final class Figures {
    private Figures() {}

    static double millis(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }

    /** After as many rounds of warm-up. */
    public static double median(int times, IntConsumer work) {
        IntStream.range(0, times).forEach(work);
        return IntStream.range(times, 2 * times)
                .mapToDouble(i -> millis(() -> work.accept(i)))
                .sorted()
                .toArray()[times / 2];
    }

    public static void report(String what, double figure, String unit) {
        System.out.printf(Locale.ROOT, "| %s | %,.2f %s |%n", what, figure, unit);
    }

    /** The most live heap, in MB, sampled after full collections. */
    static double heapAdded(Duration every, Runnable work) {
        LongSupplier live = () -> {
            System.gc();
            return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        };
        long before = live.getAsLong();
        long most = before;
        for (CompletableFuture<Void> running = CompletableFuture.runAsync(work);
                running.copy()
                        .thenApply(_ -> false)
                        .completeOnTimeout(true, every.toMillis(), TimeUnit.MILLISECONDS)
                        .join(); ) {
            most = Math.max(most, live.getAsLong());
        }
        return (most - before) / 1e6;
    }
}
