package dev.sluice.run.engine;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicReference;

/** Has the branches of a run that wait for a person look for their answers. */
public final class Bell {
    private final AtomicReference<CountDownLatch> next = new AtomicReference<>(new CountDownLatch(1));

    public void ring() {
        next.getAndSet(new CountDownLatch(1)).countDown();
    }

    /** It opens at the next ring. */
    CountDownLatch next() {
        return requireNonNull(next.get());
    }
}
