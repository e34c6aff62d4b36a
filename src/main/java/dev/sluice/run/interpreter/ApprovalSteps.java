package dev.sluice.run.interpreter;

import dev.sluice.flow.ChatContext;
import dev.sluice.flow.Event;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.guard.ApprovalDecision;
import dev.sluice.flow.guard.ApprovalQuestion;
import dev.sluice.policy.ApprovalStore;
import dev.sluice.run.live.LiveEffectContext;
import dev.sluice.run.live.LiveRun;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A branch's wait for a person. */
record ApprovalSteps(RunFrame frame) {
    /** Why the run's caller can't be asked, if they can't. */
    static Optional<String> whyNotTheCaller(RunInput start) {
        if (start.origin().work() != null) return Optional.of("It needs approval, and a worker asks nobody.");
        ChatContext chat = start.origin().chat();
        boolean isThere = start.origin().guest() == null
                ? !start.account().service()
                : chat != null && chat.conversation() != null;
        return Optional.of("It needs approval, and this run has nobody to ask.").filter(_ -> !isThere);
    }

    ApprovalDecision ask(String name, ApprovalQuestion question, Duration patience) {
        RunInput start = frame.run().start();
        Optional<String> nobody = start.origin().isIncognito()
                ? Optional.of("It needs approval, and an incognito chat can't wait for that.")
                : whyNotTheCaller(start)
                        .filter(_ ->
                                question.approvers().isEmpty() || start.origin().work() != null);
        if (nobody.isPresent())
            return frame.step(name, Event.ApprovalAnswered.class, _ -> unanswered(nobody.get()))
                    .decision();
        var asked = frame.write(
                name + ".asked",
                Event.ApprovalRequested.class,
                (scope, _) -> request((StepScope) scope, question, patience));
        var answered = frame.await(
                name,
                Event.ApprovalAnswered.class,
                unanswered("Nobody was asked."),
                reach -> new Event.ApprovalAnswered(
                        asked.id(),
                        await(reach, asked),
                        reach.run().activeTime().toMillis()));
        Optional.ofNullable(frame.position().limit())
                .ifPresent(limit ->
                        limit.excuse(Duration.ofMillis(asked.activeMs()), Duration.ofMillis(answered.activeMs())));
        return answered.decision();
    }

    private static Event.ApprovalAnswered unanswered(String why) {
        return new Event.ApprovalAnswered(null, ApprovalDecision.unanswered(why), 0);
    }

    private Event.ApprovalRequested request(StepScope scope, ApprovalQuestion question, Duration patience) {
        Instant now = scope.now();
        var asked = new Event.ApprovalRequested(
                scope.newId(frame.run().id()),
                question,
                now.plus(patience),
                scope.activeTime().toMillis());
        scope.executor().ifLive(reach -> {
            LiveRun run = reach.run();
            Rehearsal rehearsal = run.start().origin().rehearsal();
            run.policy()
                    .approvals()
                    .file(
                            reach.transaction(),
                            asked.id(),
                            run.id(),
                            rehearsal == null
                                    ? scope.caller()
                                    : run.policy().users().get(rehearsal.by()),
                            rehearsal == null ? run.start().origin().conversation() : null,
                            new ApprovalStore.Filed(
                                    frame.context().flow().name(),
                                    frame.context().action().name(),
                                    scope.caller().name(),
                                    now,
                                    question,
                                    rehearsal != null),
                            asked.until());
        });
        return asked;
    }

    /** No time limit ends this wait. The answer is looked for after the bell is taken, so that no ring is missed. */
    private static ApprovalDecision await(LiveEffectContext reach, Event.ApprovalRequested asked) {
        LiveRun run = reach.run();
        FramePosition unlimited = reach.position().with((FrameLimit) null);
        while (true) {
            CountDownLatch bell = run.approvalSignal().next();
            run.checkpoint(unlimited);
            if (ApprovalStore.hasAnswerTo(run.gates().database().sql(), asked.id()))
                return run.writer().fenced(sql -> ApprovalStore.take(sql, asked.id()));
            run.branches()
                    .waiting(
                            asked.until(),
                            () -> new LiveEffectContext(run, unlimited)
                                    .interruptibly(() -> bell.await(
                                            Duration.between(Instant.now(), asked.until())
                                                            .toMillis()
                                                    + 1,
                                            TimeUnit.MILLISECONDS)));
        }
    }
}
