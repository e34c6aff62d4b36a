package dev.sluice.script;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Timeouts;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.CountedBuffer;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/**
 * The processes that run JavaScript. None starts until one is needed. One handles thousands of bindings a second, so another starts only when
 * slow jobs hold up the queue, and each ends after a few idle minutes.
 */
final class ScriptProcessPool implements AutoCloseable {
    private static final int MAX_PROCESSES = 8;
    private static final Duration WAIT_FOR_IDLE = Duration.ofMillis(200);
    private static final Duration WATCH = Duration.ofMillis(200);
    private static final Duration BUSY = WATCH.dividedBy(5);
    private static final int JOBS_IF_FAST = 20;
    private static final Duration MAX_IDLE = Duration.ofMinutes(5);

    private final BlockingDeque<ScriptProcess> idle = new LinkedBlockingDeque<>();
    private final Set<ScriptProcess> all = ConcurrentHashMap.newKeySet();
    private final AtomicBoolean starting = new AtomicBoolean();
    private final AtomicLong jobsDone = new AtomicLong();
    private volatile @Nullable Instant lastFailedStart;

    /** Code may run for minutes, so it never gets every process. The rest stay free for bindings, whose limit is seconds. */
    private final Semaphore forCode = new Semaphore(MAX_PROCESSES - 2, true);

    JsonNode run(ScriptJob job, Duration limit) {
        // Both may wait for memory, which they must not do with a process.
        String arguments = job.arguments();
        if (arguments.length() > CountedBuffer.FREE) Memory.take(Sizes.characters(arguments));
        Bytes result = run(job, arguments, limit);
        try {
            return Json.parse(result);
        } catch (Failure tooMuch) {
            throw Failure.limit("Its result is too large to keep. " + tooMuch.getMessage());
        }
    }

    private Bytes run(ScriptJob job, String arguments, Duration limit) {
        if (!job.ownBuiltIns()) return runOnAProcess(job, arguments, limit);
        try {
            forCode.acquire();
        } catch (InterruptedException _) {
            throw stopped();
        }
        try {
            return runOnAProcess(job, arguments, limit);
        } finally {
            forCode.release();
        }
    }

    void warmUp() {
        if (all.isEmpty()) considerAnother();
    }

    private static Failure stopped() {
        Thread.currentThread().interrupt();
        return Failure.limit("It was stopped before it started.");
    }

    private Bytes runOnAProcess(ScriptJob job, String arguments, Duration limit) {
        ScriptProcess process = take();
        try {
            return process.run(job, arguments, limit);
        } finally {
            jobsDone.incrementAndGet();
            if (process.isUsable()) idle.addFirst(process);
            else retire(process);
        }
    }

    private ScriptProcess take() {
        Instant asked = Instant.now();
        try {
            for (boolean heldUp = all.isEmpty(); ; heldUp = true) {
                if (heldUp) considerAnother();
                ScriptProcess process = idle.pollFirst(WAIT_FOR_IDLE.toMillis(), TimeUnit.MILLISECONDS);
                if (process != null && process.isUsable()) return process;
                if (process != null) retire(process);
                Instant failed = lastFailedStart;
                if (all.isEmpty() && failed != null && failed.isAfter(asked)) {
                    throw new Failure(
                            Failure.INTERNAL, "The JavaScript engine did not start. The server's log says why.");
                }
            }
        } catch (InterruptedException _) {
            throw stopped();
        }
    }

    private void considerAnother() {
        if (all.size() < MAX_PROCESSES && starting.compareAndSet(false, true))
            Thread.startVirtualThread(this::addIfItHelps);
    }

    /** Checks CPU time too: few jobs also get done when the server itself is overloaded, and another process would make that worse. */
    private boolean areBusyWithSlowJobs() {
        long jobs = jobsDone.get();
        Optional<Duration> before = processorTime();
        LockSupport.parkNanos(WATCH.toNanos());
        // Without a free core, another process helps only if a job blocks the queue completely.
        boolean hasCore = all.size() < Runtime.getRuntime().availableProcessors() / 2;
        return idle.isEmpty()
                && jobsDone.get() - jobs < (hasCore ? JOBS_IF_FAST : 1)
                && before.flatMap(then ->
                                processorTime().map(now -> now.minus(then).compareTo(BUSY) >= 0))
                        .orElse(true);
    }

    /** Empty if the operating system doesn't report it. */
    private Optional<Duration> processorTime() {
        return all.stream().flatMap(process -> process.processorTime().stream()).reduce(Duration::plus);
    }

    private void addIfItHelps() {
        try {
            if (!all.isEmpty() && !areBusyWithSlowJobs()) return;
            ScriptProcess process = ScriptProcess.start();
            all.add(process);
            idle.addFirst(process);
            retireWhenIdle(process);
        } catch (IOException e) {
            LoggerFactory.getLogger(ScriptProcessPool.class).error("A JavaScript worker did not start", e);
            lastFailedStart = Instant.now();
        } finally {
            starting.set(false);
        }
    }

    private void retireWhenIdle(ScriptProcess process) {
        var _ = Timeouts.after(MAX_IDLE, () -> {
            if (process.isIdleFor(MAX_IDLE) && idle.remove(process)) retire(process);
            else if (all.contains(process)) retireWhenIdle(process);
        });
    }

    private void retire(ScriptProcess process) {
        all.remove(process);
        process.kill();
    }

    @Override
    public void close() {
        all.forEach(this::retire);
    }
}
