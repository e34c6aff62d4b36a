package dev.sluice.nodes.agent.call;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.approval.Rule;
import dev.sluice.flow.approval.RuleOutcome;
import dev.sluice.flow.provenance.BindingLabels;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolProposal;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One call of a listed tool, from the evaluation of its rules to its result. */
final class GuardedCall {
    private final ToolGuard guard;
    private final ListedTool tool;
    private final ToolFunction function;
    private final CallApproval approval;

    /** An approver may change them, while another branch's rule reads them. */
    private volatile CallValues values;

    /** The id in its result, which for a data tool is that of the row that it made or changed. Empty once that is saved. */
    private volatile String row = "";

    private String calledAs = "";
    private List<ToolFunction> ofAgent = List.of();
    private boolean hasRun;

    GuardedCall(ToolGuard guard, CallValues values) {
        this.guard = guard;
        this.values = values;
        tool = guard.tool();
        function = values.function();
        approval = new CallApproval(guard, this);
    }

    CallValues values() {
        return values;
    }

    /**
     * Before {@link #judge}.
     *
     * @param name the model's name for it, which is all that a log shows and a proposed rule can use
     * @param all the agent's functions
     */
    void prepare(Frame frame, String name, List<ToolFunction> all) {
        calledAs = name;
        ofAgent = all;
        values = values.prepared(frame);
    }

    /** @param isCopy whether the agent is a copy, which knows nothing of the calls of its original or of the other copies */
    RuleOutcome judge(Scope scope, FlowContext context, boolean isCopy) {
        return judge(values, scope, context, isCopy ? null : guard.previous());
    }

    private RuleOutcome judge(CallValues call, Scope scope, FlowContext context, @Nullable List<GuardedCall> before) {
        ToolFunction called = call.function();
        String otherName =
                called.name().equals(function.name()) ? calledAs : ModelFunction.safeName(called.name(), Set.of());
        RuleOutcome outcome = new RuleEvaluator(
                        scope,
                        context,
                        call.forRules(),
                        before == null
                                ? null
                                : before.stream()
                                        .map(one -> one.values.forRules())
                                        .toList())
                .of(tool, called, guard.functions(), ofAgent, scope.rulesOn(List.of(called.name(), otherName)));
        boolean isChecked = outcome.blocked() == null
                && scope.format() != RunFormat.V1
                && guard.provenance().read().isOutside();
        return isChecked && exposure(called, context).isWayOut()
                ? outcome.with(call.targets(exposure(called, context))
                        .unvouched(guard.provenance(), scope, tool.allowTargets()))
                : outcome;
    }

    /** Judges the call again with an approver's arguments, which then take the place of the model's unless a rule blocks them. */
    RuleOutcome replace(Frame frame, JsonNode arguments) {
        CallValues edited = CallValues.of(function, Json.copy(values.given()).setAll(arguments.asObject()))
                .prepared(frame);
        RuleOutcome outcome = frame.step("ruling", RuleOutcome.class, scope -> {
            RuleOutcome ruled = judge(edited, scope, frame.context(), others(Set.of()));
            // In the step, or two edits at once could together exceed a total that each stays under.
            if (ruled.blocked() == null) values = edited;
            return ruled;
        });
        if (outcome.blocked() == null) values = edited;
        return outcome;
    }

    /** An approver's edit of a row, as if the agent had made it. */
    GuardedCall ofRow(ToolProposal.RowCall edit) {
        var call = new GuardedCall(guard, CallValues.of(edit.function(), edit.input()));
        call.row = edit.row();
        return call;
    }

    /** Judges such calls in place of those that the agent has made for the same rows. */
    List<RuleOutcome> judgeRows(Frame frame, List<GuardedCall> calls) {
        return List.of(frame.step("rulings", RuleOutcome[].class, scope -> {
            List<GuardedCall> before = others(rowsOf(calls));
            List<RuleOutcome> ruled = new ArrayList<>();
            for (GuardedCall call : calls) {
                ruled.add(judge(call.values, scope, frame.context(), before));
                before.add(call);
            }
            return ruled.toArray(RuleOutcome[]::new);
        }));
    }

    /** Once the rows have been changed. */
    void replaceEarlier(List<GuardedCall> calls) {
        Set<String> rows = rowsOf(calls);
        guard.previous().removeIf(earlier -> rows.contains(earlier.row));
        guard.previous().addAll(calls);
    }

    private static Set<String> rowsOf(List<GuardedCall> calls) {
        return calls.stream().map(call -> call.row).collect(Collectors.toSet());
    }

    /** The tool's other calls, without those about these rows. */
    private List<GuardedCall> others(Set<String> rows) {
        return guard.previous().stream()
                .filter(earlier -> !earlier.equals(this) && !rows.contains(earlier.row))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private Exposure exposure(ToolFunction called, FlowContext context) {
        return called.exposure() == null ? guard.toolExposure(context) : called.exposure();
    }

    List<String> targets(FlowContext context) {
        return values.targets(exposure(function, context)).values();
    }

    /** Once the call has ended. */
    CallExposure ended(Frame frame) {
        if (hasRun)
            return new CallExposure(exposure(function, frame.context()), frame, true, approval.approvedTargets());
        // The reason that the model is given may quote a rule's message, or what the reviewer was told.
        var labels = new BindingLabels(frame);
        return CallExposure.refused(
                frame,
                Stream.concat(
                                tool.rules().stream().flatMap(rule -> Stream.ofNullable(rule.message())),
                                Stream.ofNullable(tool.reviewPolicy()).map(Prompt::text))
                        .flatMap(text -> Template.expressionsIn(text.template()))
                        .flatMap(expression -> expression.paths(frame.context()::hasName).stream())
                        .filter(path -> !path.name().equals(Rule.CALL))
                        .map(path -> labels.of(path.name()))
                        .reduce(Label.NEUTRAL, Label::and));
    }

    /** Counts the call as made from now on. Otherwise two calls in one reply could together exceed a total that each stays under. */
    void admit(RuleOutcome outcome) {
        if (outcome.blocked() == null) guard.previous().add(this);
    }

    /** Text to put after the call's label in a chat, such as " (approved)". */
    String remark() {
        return approval.remark();
    }

    /** The model's arguments, with an approver's in their place. */
    JsonNode asEdited(JsonNode written) {
        return approval.edits().isEmpty() || function.arguments().isEmpty()
                ? written
                : Json.copy(written).setAll(approval.edits().asObject());
    }

    /** What the model is told before the result. Empty if nobody has changed the call. */
    String noteOfEdits(int longest) {
        return approval.edits().isEmpty()
                ? ""
                : "The person who approved this call changed it, and their values replace yours: %s\n"
                        .formatted(Texts.shorten(Json.text(approval.edits()), longest));
    }

    JsonNode use(Frame frame, RuleOutcome outcome) {
        if (outcome.blocked() != null) throw new Failure(Failure.DENIED, outcome.blocked());
        JsonNode result = approval.isNeeded(frame, outcome) ? useIfApproved(frame, outcome) : useUnasked(frame);
        row = result.path("id").asString("");
        // What has been saved stays counted, whatever an approver makes of the same row later.
        if (function.proposing() != null) guard.previous().forEach(earlier -> earlier.row = "");
        return result;
    }

    private JsonNode useUnasked(Frame frame) {
        hasRun = true;
        return function.use().apply(frame, values.given());
    }

    private JsonNode useIfApproved(Frame frame, RuleOutcome outcome) {
        ToolProposal proposal;
        try {
            proposal = approval.seek(frame, outcome);
        } catch (Failure refused) {
            guard.previous().remove(this);
            throw refused;
        }
        hasRun = true;
        try {
            return proposal.carryOut().apply(frame);
        } catch (Failure failure) {
            if (failure.code().equals(Failure.CONFLICT) && !proposal.changes().isEmpty()) approval.noteStale();
            throw failure;
        }
    }
}
