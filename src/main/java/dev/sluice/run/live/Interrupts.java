package dev.sluice.run.live;

import dev.sluice.flow.Stop;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Stops a run's calls and waits. Nothing else is ever interrupted, as that would close a database connection, maybe in
 * the middle of a commit.
 */
final class Interrupts {
    @FunctionalInterface
    interface Blocking<T> {
        T get(Section section) throws InterruptedException;
    }

    /** One call or wait, during which its thread may be interrupted. */
    static final class Section {
        private final Thread thread = Thread.currentThread();
        private boolean isInterruptible = true;
        private @Nullable String stoppedBy;

        synchronized void stop(String by) {
            if (stoppedBy != null) return;
            stoppedBy = by;
            if (isInterruptible) thread.interrupt();
        }

        /** A stop that comes meanwhile is thrown when the work is done. */
        void uninterrupted(Runnable work) {
            setInterruptible(false);
            try {
                throwIfStopped();
                work.run();
            } finally {
                setInterruptible(true);
            }
            throwIfStopped();
        }

        private synchronized void setInterruptible(boolean now) {
            isInterruptible = now;
            if (!now) Thread.interrupted();
        }

        private synchronized void throwIfStopped() {
            if (stoppedBy != null) throw new Stop(stoppedBy);
        }
    }

    private final Set<Section> open = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable String> allStoppedBy = new AtomicReference<>();

    <T> T run(Blocking<T> work) {
        var section = new Section();
        open.add(section);
        try {
            throwIfStopped();
            return work.get(section);
        } catch (InterruptedException _) {
            section.throwIfStopped();
            throw new Stop(Stop.CANCELLED);
        } catch (RuntimeException e) {
            // An interrupt reaches most calls as a closed socket.
            section.throwIfStopped();
            throw e;
        } finally {
            section.setInterruptible(false);
            open.remove(section);
        }
    }

    /** Those that are open, and all later ones. The first reason stands. */
    void stopAll(String by) {
        if (allStoppedBy.compareAndSet(null, by)) open.forEach(section -> section.stop(by));
    }

    void throwIfStopped() {
        String by = allStoppedBy.get();
        if (by != null) throw new Stop(by);
    }
}
