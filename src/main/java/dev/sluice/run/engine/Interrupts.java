package dev.sluice.run.engine;

import dev.sluice.flow.Stop;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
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
    private volatile boolean cancelled;

    Window open() {
        var window = new Window();
        open.add(window);
        if (cancelled) window.stop(Stop.CANCELLED);
        return window;
    }

    void cancel() {
        cancelled = true;
        open.forEach(window -> window.stop(Stop.CANCELLED));
    }

    boolean isCancelled() {
        return cancelled;
    }
}
