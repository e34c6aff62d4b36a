package dev.sluice.nodes.logic;

import dev.sluice.access.Users;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.flow.approval.ApprovalQuestion;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.Timeouts;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import java.math.BigDecimal;
import java.util.List;

@Kind(
        name = "approval",
        icon = "user-check",
        group = "Call and wait",
        order = 7,
        help = "Waits until a person says yes. A no, or no answer, throws denied.")
record Approve(
        @Help("What they are asked.") Prompt message,

        @Help("The roles that are asked, and then nobody approves their own run. With none, the caller decides.")
        List<String> approvers,

        @Help("How long they have. The default is 7 days.")
        @Range(aboveMin = true, max = 366 * 86_400)
        @Default("604800")
        Binding<BigDecimal> timeoutSeconds)
        implements NodeType, Checked {
    private static final int MAX_LENGTH = 20_000;

    private record Resolved(String message, BigDecimal seconds) {}

    @Override
    public String run(Frame frame) {
        Resolved resolved = frame.step(
                "settings",
                Resolved.class,
                scope -> new Resolved(scope.resolve(message.text()), scope.resolve(timeoutSeconds)));
        if (resolved.message().length() > MAX_LENGTH)
            throw Failure.limit(
                    "An approval's message can be at most %s.".formatted(Texts.count(MAX_LENGTH, "character")));
        var question = new ApprovalQuestion(
                frame.context().action().title(),
                resolved.message(),
                null,
                Json.NULL,
                Json.object(),
                List.of(),
                approvers,
                false);
        ApprovalDecision decision = frame.ask("approval", question, Timeouts.seconds(resolved.seconds()));
        decision.require("");
        return "approved by " + decision.by();
    }

    @Override
    public void check(Check check) {
        if (message.toString().isBlank()) check.problem(message, "message is required.");
        check.catching(this, "approvers", () -> Users.requireWords(approvers));
    }

    @Override
    public String summary() {
        return approvers.isEmpty() ? "by the caller" : "by " + String.join(" or ", approvers);
    }
}
