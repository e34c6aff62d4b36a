package dev.sluice.nodes.logic;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.access.Users;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Scope;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.flow.approval.ApprovalNotice;
import dev.sluice.flow.approval.ApprovalQuestion;
import dev.sluice.flow.approval.EditableValue;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.Scalars;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.script.Expression;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.Timeouts;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

@Kind(
        name = "approval",
        icon = "user-check",
        group = "Call and wait",
        order = 7,
        help =
                "Waits until a person says yes, who can also correct or fill in variables. A no, or no answer, throws denied.")
record Approve(
        @Help("What they are asked.") Prompt message,

        @Help("The roles that are asked, and then nobody approves their own run. With none, the caller decides.")
        List<String> approvers,

        @Help("How long they have. The default is 7 days.")
        @Range(aboveMin = true, max = 366 * 86_400)
        @Default("604800")
        Binding<BigDecimal> timeoutSeconds,

        @Help(
                "Variables that the approver sees and may change. One that is empty must be filled in, so this also asks for input.")
        List<VariableRef> edit)
        implements NodeType, Checked {
    private static final int MAX_LENGTH = 20_000;
    private static final int MAX_EDITED = 1_000_000;

    /**
     * @param shown the values of the message's bindings. Null in a run of 0.1.0
     * @param values those of the variables to edit, if there are any
     */
    private record Resolved(
            String message,
            BigDecimal seconds,
            @Nullable List<String> shown,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            JsonNode values) {}

    @Override
    public String run(Frame frame) {
        Resolved resolved = frame.step(
                "settings",
                Resolved.class,
                scope -> new Resolved(
                        scope.resolve(message.text()),
                        scope.resolve(timeoutSeconds),
                        shown(scope),
                        edit.isEmpty() ? null : values(scope)));
        if (resolved.message().length() > MAX_LENGTH)
            throw Failure.limit(
                    "An approval's message can be at most %s.".formatted(Texts.count(MAX_LENGTH, "character")));
        JsonNode asked = Json.of(resolved.values());
        var question = new ApprovalQuestion(
                frame.context().action().title(),
                resolved.message(),
                null,
                asked,
                Json.object(),
                List.of(),
                approvers,
                false,
                List.of(),
                edit.stream()
                        .flatMap(named -> named.in(frame.context()).stream())
                        .map(variable -> EditableValue.of(
                                variable,
                                variable.label(),
                                asked.path(variable.name()).isNull()))
                        .toList(),
                String.join("…", Template.of(message.toString()).texts()));
        ApprovalDecision decision = frame.ask("approval", question, Timeouts.seconds(resolved.seconds()));
        decision.require("");
        List<String> approved = new ArrayList<>(requireNonNullElse(resolved.shown(), List.of()));
        if (!edit.isEmpty()) {
            JsonNode changed = requireNonNullElse(decision.values(), Json.object());
            ObjectNode agreed = Json.copy(asked).setAll(changed.asObject());
            // All of them, as another branch may have changed one while the question waited.
            frame.step(
                    "edit",
                    scope -> agreed.forEachEntry((name, value) -> scope.set(name, value, ValueType.Spelling.EXACT)));
            // What the approver has replaced is just what they did not approve.
            changed.propertyNames()
                    .forEach(name ->
                            approved.removeAll(Scalars.in(asked.path(name)).collect(Collectors.toSet())));
            agreed.forEach(value -> wholeValues(value).forEach(approved::add));
        }
        frame.noteApproved("approved", approved);
        // The person in a chat is not shown what others are asked.
        ApprovalNotice.defer(frame, approvers.isEmpty() ? "“%s”".formatted(resolved.message()) : "A request");
        return "approved by " + decision.by() + (decision.values() == null ? "" : ", with changes");
    }

    private JsonNode values(Scope scope) {
        ObjectNode values = Json.object();
        edit.forEach(named -> values.set(named.name(), Json.of(scope.get(named.name()))));
        if (Json.length(values) > MAX_EDITED)
            throw Failure.limit("The variables to edit can be at most %s together.".formatted(Texts.bytes(MAX_EDITED)));
        return values;
    }

    private List<String> shown(Scope scope) {
        return Template.expressionsIn(message.text().template())
                .flatMap(expression ->
                        expression instanceof Expression.Path path ? wholeValues(path.in(scope)) : Stream.empty())
                .toList();
    }

    /** Each counts only as a whole, as a yes to a mail's text is no yes to the addresses in it. */
    private static Stream<String> wholeValues(JsonNode value) {
        return Json.items(value).stream().filter(JsonNode::isValueNode).flatMap(Scalars::in);
    }

    @Override
    public void check(Check check) {
        if (message.toString().isBlank()) check.problem(message, "message is required.");
        check.catching(this, "approvers", () -> Users.requireWords(approvers));
        if (approvers.isEmpty() && check.context().action().triggers().stream().anyMatch(Trigger::hasNobodyToAsk))
            check.warning(
                    this,
                    "One of this action's triggers has no caller who could be asked, so its runs are denied here. Name approvers.");
        if (Set.copyOf(edit).size() < edit.size()) check.problem(this, "edit", "A variable is listed twice.");
    }

    @Override
    public String summary() {
        return (approvers.isEmpty() ? "by the caller" : "by " + String.join(" or ", approvers))
                + (edit.isEmpty() ? "" : ", who may edit " + String.join(", ", Named.names(edit)));
    }
}
