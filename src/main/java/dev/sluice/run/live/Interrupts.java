package dev.sluice.run.live;

import dev.sluice.flow.Stop;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Stops a run's calls and waits. Nothing else is ever interrupted, as that would close a database connection, maybe in
 * the middle of a commit.
 */
final class Interrupts {
    /** One call or wait, on the thread that opened it. */
    final class Window implements AutoCloseable {
        private final Thread thread = Thread.currentThread();
        private boolean closed;
        private @Nullable String stoppedBy;

        synchronized void stop(String by) {
            if (closed || stoppedBy != null) return;
            stoppedBy = by;
            thread.interrupt();
        }

        synchronized Optional<Stop> stopped() {
            return Optional.ofNullable(stoppedBy).map(Stop::new);
        }

        @Override
        public synchronized void close() {
            closed = true;
            open.remove(this);
            Thread.interrupted();
        }
    }

    private final Set<Window> open = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable String> allStoppedBy = new AtomicReference<>();

    Window open() {
        var window = new Window();
        open.add(window);
        stopped().ifPresent(stop -> window.stop(stop.by()));
        return window;
    }

    /** Those that are open, and all later ones. The first reason stands. */
    void stopAll(String by) {
        if (allStoppedBy.compareAndSet(null, by)) open.forEach(window -> window.stop(by));
    }

    Optional<Stop> stopped() {
        return Optional.ofNullable(allStoppedBy.get()).map(Stop::new);
    }
}
