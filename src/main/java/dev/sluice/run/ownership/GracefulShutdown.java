package dev.sluice.run.ownership;

import dev.sluice.value.Timeouts;
import java.time.Duration;
import org.springframework.context.SmartLifecycle;
import org.springframework.stereotype.Component;

/** Starts the queue once the server is ready, and hands its runs over to other servers before it stops. */
@Component
final class GracefulShutdown implements SmartLifecycle {
    /** Most runs end within this, and their callers then get their answers as usual. */
    private static final Duration TIME_TO_END = Duration.ofSeconds(3);

    /** With the time above and the web server's, it fits the 30 s that Kubernetes gives. */
    private static final Duration TIME_FOR_CALLS = Duration.ofSeconds(15);

    private final Runner runner;
    private final RunQueue queue;
    private volatile boolean running;

    GracefulShutdown(Runner runner, RunQueue queue) {
        this.runner = runner;
        this.queue = queue;
    }

    @Override
    public void start() {
        running = true;
        queue.start();
    }

    @Override
    public void stop() {
        running = false;
        runner.takeNoMore();
        queue.pause();
        awaitNone(TIME_TO_END);
        runner.active().forEach(run -> Thread.startVirtualThread(run.lease()::drain));
        awaitNone(TIME_FOR_CALLS);
        runner.active().forEach(run -> run.lease().abandon());
    }

    private void awaitNone(Duration timeout) {
        Timeouts.await(timeout, () -> runner.active().isEmpty());
    }

    @Override
    public boolean isRunning() {
        return running;
    }
}
