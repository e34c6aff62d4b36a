package dev.sluice.run.journal;

import com.zaxxer.hikari.HikariDataSource;
import dev.sluice.server.Database;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.jooq.DSLContext;
import org.springframework.stereotype.Component;

/**
 * Stores the commits that runs make at about the same time in one statement, which waits for the disk once. None waits for
 * company: a group is whatever has come while the one before it was being stored.
 */
@Component
public final class GroupCommit implements AutoCloseable {
    private static final int MAX_GROUP = 256;

    private record Waiting(JournalCommit commit, CompletableFuture<Boolean> stored) {}

    private final BlockingQueue<Waiting> waiting = new LinkedBlockingQueue<>();
    private final DSLContext alone;
    private final HikariDataSource connections;
    private final Thread writer;

    GroupCommit(Database database) {
        alone = database.sql();
        connections = database.pool().forGroups();
        writer = Thread.ofVirtual().name("journal").start(this::keepStoring);
    }

    /** It is on the disk when this returns. Throws as a statement of its own would. */
    void store(JournalCommit commit) {
        var mine = new Waiting(commit, new CompletableFuture<>());
        boolean isGrouped = !commit.isLarge() && waiting.add(mine);
        if (isGrouped && !writer.isAlive()) release();
        // Whatever has kept a group from being stored, such as a run that another server has claimed, then meets only
        // its own run.
        if (!isGrouped || !mine.stored().join()) commit.store(alone);
    }

    private void keepStoring() {
        try {
            while (true) {
                List<Waiting> group = new ArrayList<>(List.of(waiting.take()));
                waiting.drainTo(group, MAX_GROUP - 1);
                boolean stored = stored(group.stream().map(Waiting::commit).toList());
                group.forEach(one -> one.stored().complete(stored));
            }
        } catch (InterruptedException _) {
            release();
        }
    }

    private boolean stored(List<JournalCommit> commits) {
        try (Connection connection = connections.getConnection()) {
            JournalCommit.store(commits, connection);
            return true;
        } catch (SQLException | RuntimeException _) {
            return false;
        }
    }

    private void release() {
        for (Waiting one; (one = waiting.poll()) != null; ) one.stored().complete(false);
    }

    @Override
    public void close() throws InterruptedException {
        try (connections) {
            writer.interrupt();
            writer.join();
            release();
        }
    }
}
