package dev.sluice.run.live;

import dev.sluice.access.User;
import dev.sluice.flow.Event;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.policy.ApprovalStore;
import dev.sluice.run.interpreter.FramePosition;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jooq.DSLContext;

/** A step's waits for an answer or a time, during which its run may be put away. */
record StepWaits(LiveRun run, FramePosition position) {
    private static final Duration LONG_WAIT = Duration.ofMinutes(1);

    void requestApproval(Event.ApprovalRequested request, Instant now, DSLContext transaction) {
        // A rehearsal asks whoever started it, and leaves the real conversation alone.
        Rehearsal rehearsal = run.mode() instanceof Rehearsal given ? given : null;
        var filed = new ApprovalStore.StoredQuestion(
                position.context().flow().name(),
                position.context().action().name(),
                run.caller().name(),
                now,
                request.question(),
                rehearsal != null,
                run.origin().isPrivate());
        User asked = rehearsal == null ? run.caller() : run.services().users().get(rehearsal.by());
        run.services()
                .get(ApprovalStore.class)
                .add(
                        transaction,
                        request.id(),
                        run.id(),
                        asked,
                        run.origin().liveConversation(),
                        rehearsal == null ? null : rehearsal.batch(),
                        filed,
                        request.until());
    }

    Event.ApprovalAnswered awaitApproval(Event.ApprovalRequested request, DSLContext reader) {
        awaitAnswer(request.until(), () -> ApprovalStore.hasAnswerTo(reader, request.id()));
        ApprovalDecision decision = run.committer().fenced(sql -> ApprovalStore.take(sql, request.id()));
        return new Event.ApprovalAnswered(
                request.id(), decision, run.clock().activeTime().toMillis());
    }

    /** No time limit ends this wait. The signal is taken before the answer is looked for, so that none is missed. */
    void awaitAnswer(Instant until, BooleanSupplier isOver) {
        FramePosition unlimited = position.with(null);
        while (true) {
            CountDownLatch signal = run.answerSignal().next();
            run.checkpoint(unlimited);
            if (isOver.getAsBoolean()) return;
            long waitMs = Duration.between(Instant.now(), until).toMillis() + 1;
            run.branches()
                    .waiting(
                            until,
                            () -> run.clock()
                                    .interruptibly(unlimited, _ -> signal.await(waitMs, TimeUnit.MILLISECONDS)));
        }
    }

    void sleep(Duration time, Instant until) {
        run.checkpoint(position);
        Supplier<Boolean> sleep = () -> {
            run.commit();
            return run.clock().interruptibly(position, _ -> {
                Thread.sleep(Duration.between(Instant.now(), until));
                return true;
            });
        };
        // A time limit ends the wait too, so the run has to be woken for that.
        Instant due = run.clock()
                .timeLeft(position)
                .map(Instant.now()::plus)
                .filter(until::isAfter)
                .orElse(until);
        boolean isLong = run.mode().isStored()
                && time.compareTo(LONG_WAIT) > 0
                && due.isAfter(Instant.now().plusSeconds(1));
        var _ = isLong ? run.branches().waiting(due, sleep) : sleep.get();
    }
}
