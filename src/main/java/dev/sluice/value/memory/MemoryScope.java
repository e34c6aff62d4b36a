package dev.sluice.value.memory;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A stretch of an account's work, such as a node or a step. Closing it gives back all that was taken and kept in it. */
public final class MemoryScope implements AutoCloseable {
    private static final ThreadLocal<@Nullable MemoryScope> CURRENT = new ThreadLocal<>();

    /** For a thread that is in none. It counts nothing and keeps nothing. */
    private static final MemoryScope OUTSIDE = of(MemoryAccount.NONE);

    static {
        OUTSIDE.isClosed = true;
    }

    private final MemoryAccount account;
    private final @Nullable MemoryScope outer;
    private final List<Runnable> onClose = new ArrayList<>(0);
    private @Nullable Runnable check;
    private boolean isTriedAgain;
    private boolean isRegardless;
    private boolean isClosed;
    private long taken;

    private MemoryScope(MemoryAccount account, @Nullable MemoryScope outer) {
        this.account = account;
        this.outer = outer;
        boolean isInside = outer != null && outer.account.equals(account);
        check = isInside ? requireNonNull(outer).check : () -> {};
        isRegardless = isInside && requireNonNull(outer).isRegardless;
        isTriedAgain = isInside && requireNonNull(outer).isTriedAgain;
    }

    static MemoryScope open(MemoryAccount account) {
        var scope = new MemoryScope(account, CURRENT.get());
        CURRENT.set(scope);
        return scope;
    }

    static MemoryScope current() {
        MemoryScope scope = CURRENT.get();
        return scope != null ? scope : OUTSIDE;
    }

    /** One that lasts as long as the account. */
    public static MemoryScope of(MemoryAccount account) {
        return new MemoryScope(account, null);
    }

    /** For another thread of the same work. What it takes outside scopes of its own counts here. */
    public void runInside(Runnable work) {
        MemoryScope before = CURRENT.get();
        CURRENT.set(this);
        try {
            work.run();
        } finally {
            CURRENT.set(before);
        }
    }

    public MemoryAccount account() {
        return account;
    }

    /** @param stop throws if a wait for memory must end */
    public MemoryScope checkingWhileItWaits(Runnable stop) {
        check = stop;
        return this;
    }

    /** What is not free is refused at once. */
    public MemoryScope neverWaiting() {
        check = null;
        isTriedAgain = false;
        return this;
    }

    /** For a step that has taken something which no rollback puts back, and whose size has a small limit. */
    public void refuseNothing() {
        isRegardless = true;
    }

    /** Its opener catches {@link TryAgain}. */
    public MemoryScope triedAgain() {
        isTriedAgain = true;
        return this;
    }

    /** The scope that this one was opened in. */
    public MemoryScope outer() {
        return outer == null ? this : outer;
    }

    public void take(long bytes) {
        if (bytes == 0 || account.equals(MemoryAccount.NONE)) return;
        request(bytes);
        note(bytes);
    }

    /** No thread waits while it has a database connection, as a few of those would hold up everyone. */
    private void request(long bytes) {
        if (isRegardless) {
            account.add(bytes);
            return;
        }
        if (!Memory.holdsConnection() || !isTriedAgain) {
            account.take(bytes, Memory.holdsConnection() ? null : check);
            return;
        }
        if (account.tryTakeInTurn(bytes)) return;
        account.require(bytes);
        long size = account.used() + bytes;
        throw new TryAgain(() -> {
            long missing = Math.max(0, size - account.used());
            account.take(missing, check);
            account.add(-missing);
        });
    }

    boolean tryTake(long bytes) {
        if (!account.tryTake(bytes)) return false;
        note(bytes);
        return true;
    }

    private synchronized void note(long bytes) {
        if (isClosed) account.add(-bytes);
        else taken += bytes;
    }

    /** For what has been taken elsewhere for a moment and now stays, or no longer does. It is never refused. */
    public void adjust(long change) {
        if (change < 0) {
            give(-change);
            return;
        }
        account.add(change);
        note(change);
    }

    /** Gives back that much, or all that it has. */
    public void give(long bytes) {
        account.add(-handOver(bytes));
    }

    long handOverTo(MemoryAccount taker, long most) {
        return account.equals(taker) ? handOver(most) : 0;
    }

    private synchronized long handOver(long most) {
        long bytes = Math.min(most, taken);
        taken -= bytes;
        return bytes;
    }

    /** Counts a value until this scope is closed. What the current scope has taken, in order to make it, is used up first. */
    public void keep(@Nullable Object value) {
        keep(value, this::requestHere);
    }

    private void requestHere(long bytes) {
        current().request(bytes);
    }

    /** Another account goes on with a value that was made here, and stays open until this scope is closed. */
    public void handTo(MemoryAccount other, Object value) {
        long size = other.count(value);
        give(size);
        other.add(size);
        other.awaitedBy(account);
        account.settle();
        closeWith(account.keepOpen(other));
    }

    /** Like {@link #keep}, for a value that must not be refused. */
    public void keepRegardless(@Nullable Object value) {
        keep(value, account::add);
    }

    private void keep(@Nullable Object value, java.util.function.LongConsumer getting) {
        if (account.equals(MemoryAccount.NONE) || Sizes.isFree(value)) return;
        long more = account.count(value);
        MemoryScope maker = current();
        long handed = maker.handOverTo(account, more);
        try {
            getting.accept(more - handed);
        } catch (RuntimeException e) {
            account.uncount(value);
            maker.note(handed);
            throw e;
        }
        closeWith(() -> account.release(value));
    }

    public void closeWith(Runnable closing) {
        synchronized (this) {
            if (!isClosed) {
                onClose.add(closing);
                return;
            }
        }
        closing.run();
    }

    @Override
    public void close() {
        if (outer == null) CURRENT.remove();
        else CURRENT.set(outer);
        synchronized (this) {
            isClosed = true;
        }
        reset();
    }

    /** Gives back all that it has. */
    public void reset() {
        give(Long.MAX_VALUE);
        onClose.forEach(Runnable::run);
        onClose.clear();
    }
}
