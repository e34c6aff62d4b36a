package dev.sluice.run.interpreter;

import dev.sluice.flow.Event;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.flow.approval.ApprovalQuestion;
import dev.sluice.policy.ApprovalStore;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/** The steps with which a branch asks a person and waits for the answer. */
record ApprovalSteps(RunFrame frame) {
    ApprovalDecision ask(String name, ApprovalQuestion question, Duration timeout) {
        Optional<String> nobody = whyNobodyCanAnswer(question);
        if (nobody.isPresent())
            return frame.step(name, Event.ApprovalAnswered.class, _ -> unanswered(nobody.get()))
                    .decision();
        var asked = frame.steps()
                .write(
                        name + ".asked",
                        Optional.empty(),
                        Event.ApprovalRequested.class,
                        (scope, _) -> request(scope, question, timeout));
        var answered = frame.steps()
                .await(
                        name,
                        Event.ApprovalAnswered.class,
                        unanswered("Nobody was asked."),
                        live -> live.awaitApproval(asked));
        FrameLimit limit = frame.position().limit();
        if (limit != null) limit.exclude(Duration.ofMillis(asked.activeMs()), Duration.ofMillis(answered.activeMs()));
        return answered.decision();
    }

    void tellOfRefusedEdit(String name, String approver, String label, String why) {
        frame.steps()
                .cleanUp(
                        name,
                        live -> live.service(ApprovalStore.class)
                                .tellOfRefusedEdit(live.sql(), live.runId(), approver, label, why));
    }

    private Optional<String> whyNobodyCanAnswer(ApprovalQuestion question) {
        if (!frame.origin().mode().isStored())
            return Optional.of("It needs approval, and an incognito chat can't wait for that.");
        return frame.run()
                .input()
                .whyCallerCannotBeAsked()
                .filter(_ -> question.approvers().isEmpty() || frame.origin().work() != null);
    }

    private static Event.ApprovalAnswered unanswered(String why) {
        return new Event.ApprovalAnswered(null, ApprovalDecision.unanswered(why), 0);
    }

    private Event.ApprovalRequested request(StepScope scope, ApprovalQuestion question, Duration timeout) {
        Instant now = scope.now();
        var asked = new Event.ApprovalRequested(
                scope.newId(frame.run().id()),
                question,
                now.plus(timeout),
                scope.activeTime().toMillis());
        scope.executor().ifLive(live -> live.requestApproval(asked, now));
        return asked;
    }
}
