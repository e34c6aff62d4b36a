package dev.sluice.run.waiting;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;

/** Wakes the branches that wait for an answer or a key, so that they look again. */
public final class WakeUpSignal {
    private final AtomicReference<CountDownLatch> next = new AtomicReference<>(new CountDownLatch(1));

    public void fire() {
        next.getAndSet(new CountDownLatch(1)).countDown();
    }

    /** It opens at the next {@link #fire}. */
    public CountDownLatch next() {
        return requireNonNull(next.get());
    }
}
