package dev.sluice.nodes.logic;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Users;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Scope;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.flow.approval.ApprovalNotice;
import dev.sluice.flow.approval.ApprovalQuestion;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.Scalars;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.script.Expression;
import dev.sluice.script.Template;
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
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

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

    /** @param shown the values of the message's bindings. Null in a run of 0.1.0 */
    private record Resolved(
            String message, BigDecimal seconds, @Nullable List<String> shown) {}

    @Override
    public String run(Frame frame) {
        Resolved resolved = frame.step(
                "settings",
                Resolved.class,
                scope -> new Resolved(scope.resolve(message.text()), scope.resolve(timeoutSeconds), shown(scope)));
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
                false,
                List.of());
        ApprovalDecision decision = frame.ask("approval", question, Timeouts.seconds(resolved.seconds()));
        decision.require("");
        frame.noteApproved("approved", requireNonNullElse(resolved.shown(), List.of()));
        // The person in a chat is not shown what others are asked.
        ApprovalNotice.defer(frame, approvers.isEmpty() ? "“%s”".formatted(resolved.message()) : "A request");
        return "approved by " + decision.by();
    }

    /** Each counts only as a whole, as a yes to a mail's text is no yes to the addresses in it. */
    private List<String> shown(Scope scope) {
        return Template.expressionsIn(message.text().template())
                .flatMap(expression -> expression instanceof Expression.Path path
                        ? Json.items(path.in(scope)).stream()
                        : Stream.empty())
                .filter(JsonNode::isValueNode)
                .flatMap(Scalars::in)
                .toList();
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
