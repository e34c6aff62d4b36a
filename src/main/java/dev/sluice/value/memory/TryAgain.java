package dev.sluice.value.memory;

/** Ends a transaction that would have to wait inside this server. Whoever began it waits without a connection, and begins it again. */
public final class TryAgain extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Runnable wait;

    public TryAgain(Runnable wait) {
        super(null, null, false, false);
        this.wait = wait;
    }

    public void await() {
        wait.run();
    }
}
