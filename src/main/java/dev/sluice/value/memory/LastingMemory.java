package dev.sluice.value.memory;

import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/** Memory that outlasts requests and runs. It is counted and never refused, so its owner needs a limit of its own. */
public final class LastingMemory implements AutoCloseable {
    private final AtomicLong size = new AtomicLong();
    private final LongConsumer onChange;

    LastingMemory(LongConsumer onChange) {
        this.onChange = onChange;
    }

    public void resize(long bytes) {
        onChange.accept(bytes - size.getAndSet(bytes));
    }

    @Override
    public void close() {
        resize(0);
    }
}
