package dev.sluice.server;

import dev.sluice.value.memory.Memory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** Runs tasks at fixed intervals on every server, from when it is ready until it begins to stop. */
@Component
public final class PeriodicTasks implements SmartLifecycle {
    private static final Logger LOG = LoggerFactory.getLogger(PeriodicTasks.class);

    private record Task(Duration interval, String what, Runnable work) {}

    private final List<Task> tasks = new CopyOnWriteArrayList<>();
    private final CountDownLatch stopped = new CountDownLatch(1);
    private final Cluster cluster;
    private volatile boolean running;

    PeriodicTasks(Cluster cluster) {
        this.cluster = cluster;
    }

    /** @param what the task, for the log message "Could not …" */
    public void every(Duration interval, String what, Runnable work) {
        tasks.add(new Task(interval, what, work));
    }

    public static void runLoggingFailure(String what, Runnable work) {
        try {
            Memory.asTask(work);
        } catch (RuntimeException e) {
            LOG.warn("Could not {}: {}", what, Database.describe(e));
        }
    }

    @Override
    public void start() {
        running = true;
        tasks.forEach(task -> Thread.startVirtualThread(() -> repeat(task)));
    }

    /** Aligned with the clock, so that a task that runs every second runs just after each second begins. */
    private void repeat(Task task) {
        long interval = task.interval().toMillis();
        try {
            do {
                if (cluster.isJoined()) runLoggingFailure(task.what(), task.work());
            } while (!stopped.await(interval - System.currentTimeMillis() % interval + 1, TimeUnit.MILLISECONDS));
        } catch (InterruptedException _) {
            // the server is stopping
        }
    }

    @Override
    public void stop() {
        running = false;
        stopped.countDown();
    }

    @Override
    public boolean isRunning() {
        return running;
    }
}
