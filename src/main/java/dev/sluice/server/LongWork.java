package dev.sluice.server;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Work that keeps a database connection for long. Only a few of each kind go on at a time, so that the pool always has some left for the rest. */
public enum LongWork {
    IMPORT(2),
    EXPORT(3),
    UPLOAD(2),
    SEARCH(2),
    QUESTION(3),
    SQL_QUERY(4),
    QUEUED_MESSAGE(2),
    PUBLISHING(2);

    private static final Semaphore OF_ANY_KIND = new Semaphore(ConnectionPool.SIZE * 3 / 4, true);

    private static final Map<List<Object>, Semaphore> IN_OTHER_DATABASES = new ConcurrentHashMap<>();

    @SuppressWarnings("ImmutableEnumChecker") // there is one pool, so there is one count
    private final Semaphore places;

    private final int atATime;

    LongWork(int atATime) {
        this.atATime = atATime;
        places = new Semaphore(atATime, true);
    }

    public interface Turn extends AutoCloseable {
        @Override
        void close();
    }

    /** Before the connection is taken. */
    public Turn awaitTurn() {
        places.acquireUninterruptibly();
        OF_ANY_KIND.acquireUninterruptibly();
        return () -> {
            OF_ANY_KIND.release();
            places.release();
        };
    }

    /** @param database a connected one has places of its own, so that it holds up no other when it is slow */
    public Turn awaitTurnIn(Optional<String> database) {
        if (database.isEmpty()) return awaitTurn();
        Semaphore own =
                IN_OTHER_DATABASES.computeIfAbsent(List.of(this, database.get()), _ -> new Semaphore(atATime, true));
        own.acquireUninterruptibly();
        return own::release;
    }

    /** For work that has its connection already, and so must not wait for long. */
    public Optional<Turn> awaitTurn(Duration atMost) {
        try {
            if (places.tryAcquire(atMost.toMillis(), TimeUnit.MILLISECONDS)) return Optional.of(places::release);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        return Optional.empty();
    }

    public Turn awaitTurnIf(boolean isLong) {
        return isLong ? awaitTurn() : () -> {};
    }

    /** A small file is stored as quickly as anything else. */
    public static Turn awaitTurnToStore(long bytes) {
        return UPLOAD.awaitTurnIf(bytes > 1 << 20);
    }
}
