package dev.sluice.testing;

import dev.sluice.value.memory.LastingMemory;
import dev.sluice.value.memory.MemoryAccount;
import dev.sluice.value.memory.MemoryBudget;
import org.awaitility.Awaitility;

/** Leaves the application only some of its memory budget, until it is closed. */
public record LittleMemory(Runnable giveBack) implements AutoCloseable {
    /** As on a server whose heap allows one request or run that much. */
    public static LittleMemory atMost(int mb) {
        LastingMemory rest = MemoryBudget.HEAP.lasting();
        rest.resize(MemoryBudget.HEAP.mostForOne() - ((long) mb << 20));
        return new LittleMemory(rest::close);
    }

    /** As if other work had all that large work can get. Small work still fits. */
    public static LittleMemory taken() {
        MemoryAccount other = MemoryBudget.HEAP.forTask();
        other.add(MemoryBudget.HEAP.capacity() - MemoryBudget.HEAP.used() - (40 << 20));
        return new LittleMemory(other::close);
    }

    public static void untilOneWaits() {
        Awaitility.await().until(() -> MemoryBudget.HEAP.waiting() == 1);
    }

    @Override
    public void close() {
        giveBack.run();
    }
}
