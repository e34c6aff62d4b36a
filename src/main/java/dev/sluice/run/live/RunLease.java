package dev.sluice.run.live;

import static dev.sluice.server.jooq.Tables.RUNS;

import dev.sluice.flow.Event;
import dev.sluice.flow.Stop;
import dev.sluice.policy.ApprovalStore;
import dev.sluice.run.interpreter.RunLock;
import dev.sluice.run.journal.Run;
import dev.sluice.run.waiting.CallbackStore;
import dev.sluice.run.waiting.RunTasks;
import dev.sluice.server.Cluster;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;

/** This server's ownership of a run, and the ways in which it gives that up before the run has ended. */
public final class RunLease {
    private final AtomicReference<LeaseState> state = new AtomicReference<>(new LeaseState.Running(0));
    private final LiveRun run;

    RunLease(LiveRun run, Interrupts interrupts) {
        this.run = run;
        run.lock().onClose(() -> {
            state.updateAndGet(LeaseState::fence);
            // No branch may stay behind in a call or a wait.
            interrupts.stopAll(Stop.CANCELLED);
        });
    }

    /** Stops as a crash would. */
    public void abandon() {
        var _ = run.lock().close();
    }

    /** Leaves the run to another server as soon as no call is in flight. An ephemeral run stays, as no other has it. */
    public void drain() {
        if (run.mode().isStored() && state.updateAndGet(LeaseState::drain).isDrained()) release();
    }

    <T> T duringCall(Supplier<T> call) {
        if (!(state.updateAndGet(LeaseState::beginCall) instanceof LeaseState.Running))
            throw run.lock().awaitClose();
        try {
            return call.get();
        } finally {
            if (state.updateAndGet(LeaseState::endCall).isDrained()) release();
        }
    }

    /** At once, and in a way that doesn't count as a crash. */
    void release() {
        try {
            run.lock().run(() -> {
                if (run.writer().journal().summary().status().hasEnded()) return;
                run.writer().note(run.root(), new Event.RunReleased());
                run.committer()
                        .commitWith(
                                _ -> {},
                                sql -> sql.update(RUNS)
                                        .set(RUNS.OWNER, Cluster.NOBODY)
                                        .where(RUNS.ID.eq(run.id()))
                                        .execute());
                end(new LeaseState.Released());
            });
        } catch (RunLock.Closed _) {
            // it is already for another server to resume
        }
    }

    /** Leaves the run to the queue. An answer, a callback or a key that came while it had an owner added no task, so it looks for those last. */
    void suspend(Instant due) {
        run.writer().note(run.root(), new Event.RunWaiting(due));
        var hasKey = new AtomicBoolean();
        run.committer()
                .commitWith(
                        sql -> hasKey.set(run.keys().isAnyGranted(sql)),
                        sql -> RunTasks.add(
                                sql,
                                RUNS.ID.eq(run.id()),
                                hasKey.get()
                                                || ApprovalStore.hasUnreadAnswerFor(sql, run.id())
                                                || new CallbackStore(sql).hasUnreadFor(run.id())
                                        ? Instant.now()
                                        : due,
                                RunTasks.Lane.of(run.origin())));
        end(new LeaseState.Suspended(run.writer().journal().summary()));
    }

    private void end(LeaseState last) {
        state.set(last);
        abandon();
    }

    /** The run, if it has been left waiting. */
    Optional<Run> suspended() {
        return state.get() instanceof LeaseState.Suspended(Run summary) ? Optional.of(summary) : Optional.empty();
    }
}
