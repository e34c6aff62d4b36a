package dev.sluice.server;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jooq.DSLContext;

/**
 * Keeps a transaction open while its thread computes. PostgreSQL ends one that is silent for 30 s, so that a frozen server holds no lock, and a
 * frozen server stops this too.
 */
public final class KeepAlive implements AutoCloseable {
    private static final Duration EVERY = Duration.ofSeconds(2);

    private final CompletableFuture<Boolean> isClosed = new CompletableFuture<>();
    private final CompletableFuture<Void> signs;

    public KeepAlive(DSLContext transaction) {
        signs = CompletableFuture.runAsync(
                () -> {
                    // The driver lets one thread at a time use a connection. This check works even after a failed
                    // statement.
                    while (!isClosed.copy()
                            .completeOnTimeout(false, EVERY.toMillis(), TimeUnit.MILLISECONDS)
                            .join()) transaction.connection(connection -> connection.isValid(0));
                },
                Thread::startVirtualThread);
    }

    /** Before the transaction ends, as its connection then goes to someone else. */
    @Override
    public void close() {
        isClosed.complete(true);
        signs.join();
    }
}
