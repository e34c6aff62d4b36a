package dev.sluice.run.engine;

import dev.sluice.flow.Chatting;
import dev.sluice.flow.Context;
import dev.sluice.flow.Event;
import dev.sluice.flow.guard.Decision;
import dev.sluice.flow.guard.Question;
import dev.sluice.policy.Desk;
import dev.sluice.run.journal.Entry;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** A branch's wait for a person. */
record Asking(Execution run, Place place) {
    /** Why the run's caller can't be asked, if they can't. */
    static Optional<String> whyNotTheCaller(Start start) {
        Chatting chat = start.origin().chat();
        boolean isThere = start.origin().guest() == null
                ? !start.account().service()
                : chat != null && chat.conversation() != null;
        return Optional.of("It needs approval, and this run has nobody to ask.").filter(_ -> !isThere);
    }

    Decision ask(String name, Question question, Duration patience) {
        var frame = new RunFrame(run, place);
        Optional<String> nobody = run.start().origin().isIncognito()
                ? Optional.of("It needs approval, and an incognito chat can't wait for that.")
                : whyNotTheCaller(run.start()).filter(_ -> question.approvers().isEmpty());
        if (nobody.isPresent())
            return frame.step(
                            name,
                            Event.ApprovalAnswered.class,
                            _ -> new Event.ApprovalAnswered(null, Decision.unanswered(nobody.get()), 0))
                    .decision();
        var asked = frame.write(
                name + ".asked",
                Event.ApprovalRequested.class,
                (scope, _) -> file((StepScope) scope, question, patience));
        var answered = frame.once(name, Entry.Verb.AWAIT, Event.ApprovalAnswered.class, () -> {
            var event = new Event.ApprovalAnswered(
                    asked.id(), await(asked), run.activeTime().toMillis());
            frame.record(Recorder.Done.giving(name, Entry.Verb.AWAIT, event));
            return event;
        });
        Optional.ofNullable(place.limit())
                .ifPresent(limit ->
                        limit.excuse(Duration.ofMillis(asked.activeMs()), Duration.ofMillis(answered.activeMs())));
        return answered.decision();
    }

    private Event.ApprovalRequested file(StepScope scope, Question question, Duration patience) {
        var asked = new Event.ApprovalRequested(
                scope.newId(),
                question,
                scope.now().plus(patience),
                scope.activeTime().toMillis());
        Context context = place.context();
        run.policy()
                .desk()
                .file(
                        scope.transaction(),
                        asked.id(),
                        run.id(),
                        scope.caller(),
                        run.start().origin().conversation(),
                        new Desk.Filed(
                                context.flow().name(),
                                context.action().name(),
                                scope.caller().name(),
                                scope.now(),
                                question),
                        asked.until());
        return asked;
    }

    /** No time limit ends this wait. The answer is looked for after the bell is taken, so that no ring is missed. */
    private Decision await(Event.ApprovalRequested asked) {
        Place unlimited = place.with((Limit) null);
        while (true) {
            CountDownLatch bell = run.bell();
            run.checkpoint(unlimited);
            Optional<Decision> decision = Desk.take(run.gates().database().sql(), asked.id());
            if (decision.isPresent()) return decision.get();
            run.branches()
                    .waiting(
                            asked.until(),
                            () -> new Reach(run, unlimited)
                                    .interruptibly(_ -> bell.await(
                                            Duration.between(Instant.now(), asked.until())
                                                            .toMillis()
                                                    + 1,
                                            TimeUnit.MILLISECONDS)));
        }
    }
}
