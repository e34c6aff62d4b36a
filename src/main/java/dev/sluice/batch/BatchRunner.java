package dev.sluice.batch;

import static dev.sluice.server.jooq.Tables.BATCHES;

import dev.sluice.run.ownership.Runner;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.server.jooq.tables.records.BatchesRecord;
import dev.sluice.value.memory.Memory;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/**
 * Keeps batches going, each on one server and a thread of its own. All that a batch has yet to do is in its rows, so when its server is lost,
 * another goes on from there.
 */
@Component
class BatchRunner {
    private static final long SHORTEST_PAUSE_MS = 10;
    private static final long LONGEST_PAUSE_MS = 640;

    /** By the id of each batch that has a thread here, what ends that thread's pause. */
    private final Map<UUID, Semaphore> working = new ConcurrentHashMap<>();

    private final Database database;
    private final Cluster cluster;
    private final Runner runner;
    private final RowRehearsals rehearsals;
    private final RowCommits commits;

    BatchRunner(
            Database database,
            Cluster cluster,
            Runner runner,
            RowRehearsals rehearsals,
            RowCommits commits,
            PeriodicTasks periodicTasks) {
        this.database = database;
        this.cluster = cluster;
        this.runner = runner;
        this.rehearsals = rehearsals;
        this.commits = commits;
        periodicTasks.every(Duration.ofSeconds(1), "look for batches", () -> takeUp(DSL.noCondition()));
    }

    /** Spares a batch that has new work the wait for the next look. */
    void wake(UUID id) {
        Optional.ofNullable(working.get(id)).ifPresent(Semaphore::release);
        takeUp(BATCHES.ID.eq(id));
    }

    private void takeUp(Condition which) {
        if (runner.isStopping()) return;
        DSLContext sql = database.sql();
        Condition isLost = BATCHES.OWNER
                .ne(cluster.serverId())
                .and(cluster.isSettled() ? Cluster.isGone(BATCHES.OWNER) : DSL.falseCondition());
        sql.update(BATCHES)
                .set(BATCHES.OWNER, cluster.serverId())
                .where(BATCHES.ID.in(DSL.select(BATCHES.ID)
                        .from(BATCHES)
                        .where(
                                BatchTables.UNDER_WAY,
                                which,
                                BATCHES.OWNER.isNull().or(isLost))
                        .forNoKeyUpdate()
                        .skipLocked()))
                .execute();
        for (UUID id :
                sql.select(BATCHES.ID).from(BATCHES).where(isOurs(), which).fetch(BATCHES.ID)) {
            var signal = new Semaphore(0);
            if (working.putIfAbsent(id, signal) == null) Thread.startVirtualThread(() -> work(id, signal));
        }
    }

    private Condition isOurs() {
        return BatchTables.UNDER_WAY.and(BATCHES.OWNER.eq(cluster.serverId()));
    }

    /** After a fault, the next look for batches starts it again. */
    private void work(UUID id, Semaphore signal) {
        try {
            PeriodicTasks.runLoggingFailure("go on with the batch " + id, () -> advanceUntilDone(id, signal));
        } finally {
            working.remove(id);
        }
    }

    private void advanceUntilDone(UUID id, Semaphore signal) {
        var rehearsalTries = new RowTries();
        var commitTries = new RowTries();
        for (long pause = SHORTEST_PAUSE_MS; !runner.isStopping() && cluster.isJoined(); ) {
            try (var _ = Memory.scope()) {
                BatchesRecord batch = database.sql().fetchOne(BATCHES, BATCHES.ID.eq(id), isOurs());
                if (batch == null) return;
                boolean hasMoved = batch.getRehearsing() && rehearsals.advance(batch, rehearsalTries);
                if (batch.getApplying() == null) commitTries = new RowTries();
                else if (commitTries.isDue()) {
                    commits.advance(batch, commitTries);
                    continue;
                }
                pause = hasMoved ? SHORTEST_PAUSE_MS : Math.min(2 * pause, LONGEST_PAUSE_MS);
            }
            try {
                if (signal.tryAcquire(pause, TimeUnit.MILLISECONDS)) signal.drainPermits();
            } catch (InterruptedException _) {
                return; // the server is stopping
            }
        }
    }
}
