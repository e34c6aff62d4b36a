package dev.sluice.run.ownership;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.flow.Stop;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.waiting.KeyLocks;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/** Finds the runs that should be running and are not: their server is gone, has had to let go of them, or they have stalled. */
@Component
public class RunRecovery {
    private final Set<UUID> resuming = ConcurrentHashMap.newKeySet();
    private final Database database;
    private final Cluster cluster;
    private final Runner runner;
    private final RunTakeover takeover;

    RunRecovery(
            Database database,
            Cluster cluster,
            Runner runner,
            RunTakeover takeover,
            KeyLocks locks,
            PeriodicTasks periodicTasks) {
        this.database = database;
        this.cluster = cluster;
        this.runner = runner;
        this.takeover = takeover;
        periodicTasks.every(Duration.ofSeconds(2), "look for runs to resume", this::sweep);
        periodicTasks.every(
                Duration.ofSeconds(2),
                "free the keys that no run will give back",
                () -> locks.sweep(run -> runner.here(run).isPresent()));
        periodicTasks.every(
                Duration.ofSeconds(15),
                "look for stalled runs",
                () -> failStalled(Instant.now().minus(Stop.STALL_TIME)));
    }

    public void failStalled(Instant idleSince) {
        runner.active().forEach(run -> run.failIfIdleSince(idleSince));
    }

    public void sweep() {
        if (runner.isStopping()) return;
        DSLContext sql = database.sql();
        Condition ours = RUNS.OWNER.eq(cluster.serverId());
        // This only shares the runs out among the servers. What makes one ours is the claim in its journal.
        sql.update(RUNS)
                .set(RUNS.OWNER, cluster.serverId())
                .where(RUNS.ID.in(DSL.select(RUNS.ID)
                        .from(RUNS)
                        .where(
                                RunRows.UNDER_WAY,
                                RUNS.OWNER.isNotNull(),
                                RUNS.OWNER.ne(cluster.serverId()),
                                cluster.isSettled() ? Cluster.isGone(RUNS.OWNER) : RUNS.OWNER.eq(Cluster.NOBODY))
                        .limit(runner.room())
                        .forUpdate()
                        .skipLocked()))
                .execute();
        for (UUID id :
                sql.select(RUNS.ID).from(RUNS).where(RunRows.UNDER_WAY, ours).fetch(RUNS.ID)) {
            // Each on its own thread, as a claim waits for as long as a frozen server is in the middle of a commit.
            if (runner.here(id).isEmpty() && resuming.add(id)) Thread.startVirtualThread(() -> resume(id, ours));
        }
    }

    private void resume(UUID id, Condition ours) {
        try {
            PeriodicTasks.runLoggingFailure("resume the run " + id, () -> takeover.take(id, ours));
        } finally {
            resuming.remove(id);
        }
    }
}
