package dev.sluice.run.engine;

import dev.sluice.flow.Chatting;
import dev.sluice.flow.Event;
import dev.sluice.flow.Rehearsal;
import dev.sluice.flow.guard.Decision;
import dev.sluice.flow.guard.Question;
import dev.sluice.policy.Desk;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A branch's wait for a person. */
record Asking(RunFrame frame) {
    /** Why the run's caller can't be asked, if they can't. */
    static Optional<String> whyNotTheCaller(Start start) {
        if (start.origin().work() != null) return Optional.of("It needs approval, and a worker asks nobody.");
        Chatting chat = start.origin().chat();
        boolean isThere = start.origin().guest() == null
                ? !start.account().service()
                : chat != null && chat.conversation() != null;
        return Optional.of("It needs approval, and this run has nobody to ask.").filter(_ -> !isThere);
    }

    Decision ask(String name, Question question, Duration patience) {
        Start start = frame.run().start();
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
        Optional.ofNullable(frame.place().limit())
                .ifPresent(limit ->
                        limit.excuse(Duration.ofMillis(asked.activeMs()), Duration.ofMillis(answered.activeMs())));
        return answered.decision();
    }

    private static Event.ApprovalAnswered unanswered(String why) {
        return new Event.ApprovalAnswered(null, Decision.unanswered(why), 0);
    }

    private Event.ApprovalRequested request(StepScope scope, Question question, Duration patience) {
        Instant now = scope.now();
        var asked = new Event.ApprovalRequested(
                scope.newId(frame.run().id()),
                question,
                now.plus(patience),
                scope.activeTime().toMillis());
        scope.errand().ifLive(reach -> {
            Execution run = reach.run();
            Rehearsal rehearsal = run.start().origin().rehearsal();
            run.policy()
                    .desk()
                    .file(
                            reach.transaction(),
                            asked.id(),
                            run.id(),
                            rehearsal == null
                                    ? scope.caller()
                                    : run.policy().users().get(rehearsal.by()),
                            rehearsal == null ? run.start().origin().conversation() : null,
                            new Desk.Filed(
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
    private static Decision await(Reach reach, Event.ApprovalRequested asked) {
        Execution run = reach.run();
        Place unlimited = reach.place().with((Limit) null);
        while (true) {
            CountDownLatch bell = run.bell().next();
            run.checkpoint(unlimited);
            if (Desk.hasAnswerTo(run.gates().database().sql(), asked.id()))
                return run.recorder().fenced(sql -> Desk.take(sql, asked.id()));
            run.branches()
                    .waiting(
                            asked.until(),
                            () -> new Reach(run, unlimited)
                                    .interruptibly(() -> bell.await(
                                            Duration.between(Instant.now(), asked.until())
                                                            .toMillis()
                                                    + 1,
                                            TimeUnit.MILLISECONDS)));
        }
    }
}
