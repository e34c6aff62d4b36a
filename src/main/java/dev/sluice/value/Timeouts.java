package dev.sluice.value;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** One timer for every time-out. An action must be quick, as the next one waits for it. */
@PluginApi(partly = true)
public final class Timeouts {
    private static final ScheduledThreadPoolExecutor TIMER = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().daemon().name("alarms").factory());

    static {
        // Nearly every time-out is cancelled, and would otherwise keep its run in memory until it was due.
        TIMER.setRemoveOnCancelPolicy(true);
    }

    private Timeouts() {}

    /** A setting in seconds as a duration. */
    @PluginApi
    public static Duration seconds(BigDecimal seconds) {
        return Duration.ofNanos(seconds.movePointRight(9).longValue());
    }

    public static Future<?> after(Duration time, Runnable action) {
        return TIMER.schedule(action, time.toNanos(), TimeUnit.NANOSECONDS);
    }

    /** Polls until the condition holds or the limit has passed. */
    public static void await(Duration limit, BooleanSupplier condition) {
        Instant end = Instant.now().plus(limit);
        while (!condition.getAsBoolean() && Instant.now().isBefore(end))
            LockSupport.parkNanos(Duration.ofMillis(25).toNanos());
    }
}
