package dev.sluice.run.live;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;

/** Has the branches of a run that wait for a person look for their answers. */
public final class WakeUpSignal {
    private final AtomicReference<CountDownLatch> next = new AtomicReference<>(new CountDownLatch(1));

    public void fire() {
        next.getAndSet(new CountDownLatch(1)).countDown();
    }

    /** It opens at the next ring. */
    public CountDownLatch next() {
        return requireNonNull(next.get());
    }
}
