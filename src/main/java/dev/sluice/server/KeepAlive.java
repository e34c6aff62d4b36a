package dev.sluice.server;

import java.time.Duration;
import org.jooq.DSLContext;

/** For long work in a transaction. PostgreSQL ends one that is silent for 30 s, as its server may have frozen. */
public final class KeepAlive implements Runnable {
    private static final Duration EVERY = Duration.ofSeconds(1);

    private final DSLContext transaction;
    private long last = System.nanoTime();

    public KeepAlive(DSLContext transaction) {
        this.transaction = transaction;
    }

    /** To be called as the work goes on. */
    @Override
    public void run() {
        if (System.nanoTime() - last < EVERY.toNanos()) return;
        transaction.execute("select");
        last = System.nanoTime();
    }
}
