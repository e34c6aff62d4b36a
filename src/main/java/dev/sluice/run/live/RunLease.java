package dev.sluice.run.live;

import static dev.sluice.store.jooq.Tables.RUNS;

import dev.sluice.flow.Event;
import dev.sluice.flow.Stop;
import dev.sluice.policy.ApprovalStore;
import dev.sluice.run.interpreter.FramePosition;
import dev.sluice.run.interpreter.JournalWriter;
import dev.sluice.run.interpreter.RunLostException;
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
public final class RunLease {
    private final UUID id;
    private final FramePosition root;
    private final JournalWriter writer;

    private volatile @Nullable Run rested;
    private int calls;
    private boolean handingOver;

    RunLease(UUID id, FramePosition root, JournalWriter writer, Interrupts interrupts) {
        this.id = id;
        this.root = root;
        this.writer = writer;
        // However it is lost, no branch may stay behind in a call or a wait.
        var _ = writer.lost().thenRun(() -> interrupts.stopAll(Stop.CANCELLED));
    }

    /** Stops as a crash would: the run stays as it was at its last commit. */
    public void abandon() {
        writer.lose();
    }

    /** Leaves the run to another server as soon as no call is in flight, so that none is repeated or left in doubt. An incognito run stays. */
    public void handOver() {
        if (writer.journal().isInMemory()) return;
        try {
            writer.locked(() -> {
                handingOver = true;
                if (calls == 0) release();
                return true;
            });
        } catch (RunLostException _) {
            // it is already for another server to resume
        }
    }

    <T> T calling(Supplier<T> call) {
        if (!writer.locked(() -> !handingOver && ++calls > 0)) {
            writer.lost().join();
            throw new RunLostException();
        }
        try {
            return call.get();
        } finally {
            if (writer.locked(() -> --calls == 0 && handingOver)) handOver();
        }
    }

    private void release() {

        if (writer.journal().summary().status().hasEnded()) return;
        writer.note(root, new Event.RunReleased());
        writer.commitWith(
                _ -> {},
                sql -> sql.update(RUNS)
                        .set(RUNS.OWNER, Cluster.NOBODY)
                        .where(RUNS.ID.eq(id))
                        .execute());
        abandon();
    }

    /** Leaves the run to the queue, after a last look for answers and keys, as none that came till now has added a task. The caller holds the lock. */
    void restUntil(Instant due, RunTasks.Lane lane, Predicate<DSLContext> hasBeenGrantedAKey) {
        writer.note(root, new Event.RunWaiting(due));
        var granted = new AtomicBoolean();
        writer.commitWith(
                sql -> granted.set(hasBeenGrantedAKey.test(sql)),
                sql -> RunTasks.add(
                        sql,
                        RUNS.ID.eq(id),
                        granted.get() || ApprovalStore.hasNewsFor(sql, id) ? Instant.now() : due,
                        lane));
        rested = writer.journal().summary();
        abandon();
    }

    /** The run, if it has been left waiting. */
    Optional<Run> rested() {
        return Optional.ofNullable(rested);
    }
}
