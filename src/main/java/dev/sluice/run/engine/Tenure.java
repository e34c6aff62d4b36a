package dev.sluice.run.engine;

import static dev.sluice.store.jooq.Tables.RUNS;

import dev.sluice.flow.Event;
import dev.sluice.flow.Stop;
import dev.sluice.policy.Desk;
import dev.sluice.run.journal.Run;
import dev.sluice.store.Cluster;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;

/** This server's hold on a run, and the ways in which it lets go before the run has ended. */
public final class Tenure {
    private final UUID id;
    private final Place root;
    private final Recorder recorder;

    private volatile @Nullable Run rested;
    private int calls;
    private boolean handingOver;

    Tenure(UUID id, Place root, Recorder recorder, Interrupts interrupts) {
        this.id = id;
        this.root = root;
        this.recorder = recorder;
        // However it is lost, no branch may stay behind in a call or a wait.
        var _ = recorder.lost().thenRun(() -> interrupts.stopAll(Stop.CANCELLED));
    }

    /** Stops as a crash would: the run stays as it was at its last commit. */
    public void abandon() {
        recorder.lose();
    }

    /** Leaves the run to another server as soon as no call is in flight, so that none is repeated or left in doubt. An incognito run stays. */
    public void handOver() {
        if (recorder.journal().isInMemory()) return;
        try {
            recorder.locked(() -> {
                handingOver = true;
                if (calls == 0) release();
                return true;
            });
        } catch (Lost _) {
            // it is already for another server to resume
        }
    }

    <T> T calling(Supplier<T> call) {
        if (!recorder.locked(() -> !handingOver && ++calls > 0)) {
            recorder.lost().join();
            throw new Lost();
        }
        try {
            return call.get();
        } finally {
            if (recorder.locked(() -> --calls == 0 && handingOver)) handOver();
        }
    }

    private void release() {

        if (recorder.journal().summary().status().hasEnded()) return;
        recorder.note(root, new Event.RunReleased());
        recorder.commitWith(
                _ -> {},
                sql -> sql.update(RUNS)
                        .set(RUNS.OWNER, Cluster.NOBODY)
                        .where(RUNS.ID.eq(id))
                        .execute());
        abandon();
    }

    /** Leaves the run to the queue, after a last look for answers and keys, as none that came till now has added a task. The caller holds the lock. */
    void restUntil(Instant due, Tasks.Lane lane, Predicate<DSLContext> hasBeenGrantedAKey) {
        recorder.note(root, new Event.RunWaiting(due));
        var granted = new AtomicBoolean();
        recorder.commitWith(
                sql -> granted.set(hasBeenGrantedAKey.test(sql)),
                sql -> Tasks.add(
                        sql, RUNS.ID.eq(id), granted.get() || Desk.hasNewsFor(sql, id) ? Instant.now() : due, lane));
        rested = recorder.journal().summary();
        abandon();
    }

    /** The run, if it has been left waiting. */
    Optional<Run> rested() {
        return Optional.ofNullable(rested);
    }
}
