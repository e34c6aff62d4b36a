package dev.sluice.run.ownership;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.flow.Stop;
import dev.sluice.run.journal.RunRows;
import dev.sluice.run.waiting.KeyLocks;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.value.Timeouts;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.springframework.stereotype.Component;

/** Finds the runs that should be running and are not: their server is gone, has had to let go of them, or they have stalled. */
@Component
public class RunRecovery {
    private static final int AT_A_TIME = 8;
    private static final Duration PATIENCE = Duration.ofMillis(250);

    private final AtomicBoolean isTryingSuspects = new AtomicBoolean();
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
        // On a full disk they would get no further, and that would count against them.
        if (runner.isStopping() || database.disk().isFull()) return;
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
        Map<UUID, Integer> suspects = new HashMap<>();
        for (UUID id : sql.select(RUNS.ID)
                .from(RUNS)
                .where(RunRows.UNDER_WAY, ours)
                .orderBy(RUNS.ID)
                .fetch(RUNS.ID)) {
            if (runner.here(id).isPresent() || resuming.contains(id) || runner.isStopping()) continue;
            int fruitless = FruitlessResumes.of(sql, id);
            // One that is to fail, or has been cancelled, does no more harm.
            if (fruitless >= FruitlessResumes.SUSPECT
                    && fruitless < FruitlessResumes.MOST
                    && !sql.fetchExists(RUNS, RUNS.ID.eq(id), RUNS.CANCEL_REQUESTED.isTrue()))
                suspects.put(id, fruitless);
            else resumeInTurn(id, ours);
        }
        // The likeliest first, so that few others are interrupted by its last crashes.
        if (!suspects.isEmpty() && isTryingSuspects.compareAndSet(false, true))
            Thread.startVirtualThread(() -> tryOneAtATime(
                    suspects.keySet().stream()
                            .sorted(Comparator.comparing(suspects::get).reversed())
                            .toList(),
                    ours));
    }

    /** A few at a time. One that takes long holds up no others, as a claim waits for as long as a frozen server is in the middle of a commit. */
    private void resumeInTurn(UUID id, Condition ours) {
        Timeouts.await(PATIENCE, () -> resuming.size() < AT_A_TIME);
        if (resuming.add(id)) Thread.startVirtualThread(() -> resume(id, ours));
    }

    /** Each has the server to itself among them until it has got further. So a crash counts only against the one that was being tried. */
    private void tryOneAtATime(List<UUID> suspects, Condition ours) {
        try {
            for (UUID id : suspects)
                if (!runner.isStopping() && runner.here(id).isEmpty() && resuming.add(id))
                    resume(id, ours)
                            .ifPresent(here -> CompletableFuture.anyOf(
                                            here.run().progress().shown(), here.left())
                                    .join());
        } finally {
            isTryingSuspects.set(false);
        }
    }

    private Optional<RunHandle.Here> resume(UUID id, Condition ours) {
        List<RunHandle.Here> taken = new ArrayList<>(1);
        try {
            PeriodicTasks.runLoggingFailure(
                    "resume the run " + id, () -> takeover.take(id, ours).ifPresent(taken::add));
        } finally {
            resuming.remove(id);
        }
        return taken.stream().findFirst();
    }
}
