package dev.sluice.nodes.agent.call;

import static java.util.Objects.requireNonNull;

import dev.sluice.access.Guest;
import dev.sluice.data.Change;
import dev.sluice.flow.Frame;
import dev.sluice.flow.approval.Approval;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.flow.approval.ApprovalQuestion;
import dev.sluice.flow.approval.ApprovalRange;
import dev.sluice.flow.approval.EditableValue;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.approval.RuleOutcome;
import dev.sluice.flow.provenance.UnvouchedValue;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolProposal;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.BinaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Asks all who must agree to one call. If one of them changes it, it is judged again, and the others are asked about it as it is then. */
final class CallApproval {
    private final ToolGuard guard;
    private final ListedTool tool;
    private final GuardedCall call;
    private final ObjectNode edits = Json.object();
    private List<String> approvedTargets = List.of();
    private String remark = "";
    private int questions;

    /**
     * The call as it stands.
     *
     * @param outcomes of the rules on it, and on the edits of its rows
     * @param agreed the approvers who have said yes to just this
     */
    private record Version(ToolProposal proposal, List<RuleOutcome> outcomes, Set<List<String>> agreed) {
        List<UnvouchedValue> unvouched() {
            return outcomes.stream()
                    .flatMap(outcome -> outcome.unvouched().stream())
                    .toList();
        }
    }

    /** An approver's yes, with changes. */
    private record Edit(ApprovalQuestion question, String by, JsonNode values) {}

    CallApproval(ToolGuard guard, GuardedCall call) {
        this.guard = guard;
        this.call = call;
        tool = guard.tool();
    }

    private ToolFunction function() {
        return call.values().function();
    }

    boolean isNeeded(Frame frame, RuleOutcome outcome) {
        return isReviewed(frame) || !asks(frame, List.of(outcome)).isEmpty();
    }

    private Approval own() {
        return tool.type().isApprovedAt(function()) ? tool.approval() : Approval.NONE;
    }

    private Approval approval(Frame frame) {
        ApprovalRange range = frame.policy().approvals();
        Approval own = own();
        if (range.atMost().isBelow(tool.isHighRiskAt(function()) ? Approval.PERSON : own)) return range.atMost();
        return function().reachesOut() && own.isBelow(range.atLeast()) ? range.atLeast() : own;
    }

    /** Raising the approval to a person keeps the review, or a caller could skip the review by approving the call themself. */
    private boolean isReviewed(Frame frame) {
        Approval approval = approval(frame);
        return approval == Approval.REVIEW || (approval == Approval.PERSON && own() == Approval.REVIEW);
    }

    /** What each set of approvers is asked. Each has to agree, so that a builder's own can't answer for those of an admin's rule. */
    private SequencedMap<List<String>, String> asks(Frame frame, List<RuleOutcome> outcomes) {
        SequencedMap<List<String>, String> asks = new LinkedHashMap<>();
        BinaryOperator<String> both = (first, second) -> first.equals(second) ? first : (first + " " + second).strip();
        if (approval(frame) == Approval.PERSON || (tool.isHighRiskAt(function()) && guard.needsAPerson(frame)))
            asks.put(tool.approvers(), "");
        for (RuleOutcome outcome : outcomes) {
            outcome.asks().forEach(ask -> asks.merge(ask.approvers(), ask.message(), both));
            if (!outcome.unvouched().isEmpty())
                asks.merge(tool.approvers(), new TargetQuestion(outcome.unvouched()).forPerson(), both);
        }
        return asks;
    }

    /** Gives what all have agreed to, or throws why not. */
    ToolProposal seek(Frame frame, RuleOutcome outcome) {
        var version = new Version(function().propose(frame, call.values().given()), List.of(outcome), Set.of());
        try {
            review(frame, version);
            for (int number = 1; !version.proposal().isEmpty(); number++) {
                Optional<Edit> edit = askAll(frame, version);
                if (edit.isEmpty()) break;
                // No node's id has a $, so this can't clash with the nodes of a called action.
                version = withEdit(frame.at("$edit" + number), version, edit.get());
            }
        } catch (Failure refused) {
            version.proposal().denied().accept(frame);
            throw refused;
        }
        if (questions > 0) {
            approvedTargets = call.targets(frame.context());
            frame.noteApproved("approved", approvedTargets);
        }
        return version.proposal();
    }

    private void review(Frame frame, Version version) {
        if (isReviewed(frame) && !version.proposal().isEmpty())
            guard.reviewer()
                    .of(
                            frame,
                            tool,
                            function(),
                            call.values().input(),
                            version.proposal().seenByAgent())
                    .require("");
    }

    /** Stops at the first who changes it. */
    private Optional<Edit> askAll(Frame frame, Version version) {
        for (Map.Entry<List<String>, String> ask :
                asks(frame, version.outcomes()).entrySet()) {
            if (version.agreed().contains(ask.getKey())) continue;
            ApprovalQuestion question = question(frame, version, ask.getKey(), ask.getValue());
            ApprovalDecision decision = frame.ask("approval" + ++questions, question, ApprovalQuestion.DEFAULT_TIMEOUT);
            remark = decision.approved() ? " (approved)" : " (not approved)";
            if (!decision.approved()
                    && decision.by() == null
                    && !version.unvouched().isEmpty()
                    && ask.getKey().equals(tool.approvers()))
                throw new TargetQuestion(version.unvouched())
                        .unanswered(decision, guard.provenance(), tool.allowTargets());
            decision.require(ask.getValue());
            if (decision.values() != null)
                return Optional.of(new Edit(question, requireNonNull(decision.by()), decision.values()));
        }
        return Optional.empty();
    }

    private ApprovalQuestion question(Frame frame, Version version, List<String> approvers, String message) {
        ToolProposal proposal = version.proposal();
        Guest guest = frame.origin().guest();
        // The caller may be anyone, and is shown no more than their agent is.
        boolean ofCaller = approvers.isEmpty();
        boolean ofGuest = ofCaller && guest != null;
        List<EditableValue> editable = proposal.rows() != null
                ? proposal.rows().editable(guard.functions())
                : function().arguments().stream().map(ToolArgument::editable).toList();
        return new ApprovalQuestion(
                proposal.label(),
                message.isEmpty() ? proposal.label() : message,
                function().name(),
                call.values().input(),
                ofCaller ? Json.object() : function().pinned(),
                ofCaller ? proposal.seenByAgent() : proposal.changes(),
                approvers,
                proposal.overwrites(),
                ofGuest && requireNonNull(guest).isVisitor()
                        ? version.unvouched().stream()
                                .map(UnvouchedValue::withoutPrivatePassage)
                                .toList()
                        : version.unvouched(),
                // Or a stranger could give a tool the values that its agent was told to refuse.
                ofGuest ? List.of() : editable,
                null);
    }

    private Version withEdit(Frame round, Version version, Edit edit) {
        try {
            ToolProposal.Rows rows = version.proposal().rows();
            Version edited = rows == null ? withArguments(round, edit) : withCells(round, version, rows, edit);
            review(round, edited);
            return edited;
        } catch (Failure refused) {
            remark = " (not approved)";
            round.tellOfRefusedEdit("refused", edit.by(), version.proposal().label(), refused.getMessage());
            throw refused;
        }
    }

    private Version withArguments(Frame round, Edit edit) {
        edits.setAll(edit.values().asObject());
        RuleOutcome outcome = allowed(call.replace(round, edit.values()));
        return new Version(
                function().propose(round, call.values().given()),
                List.of(outcome),
                Set.of(edit.question().approvers()));
    }

    private Version withCells(Frame round, Version version, ToolProposal.Rows rows, Edit edit) {
        ToolProposal before = version.proposal();
        List<JsonNode> cells = edit.question().changes().stream()
                .map(change -> edit.values().path(change.id()))
                .toList();
        for (int i = 0; i < cells.size(); i++)
            if (cells.get(i) instanceof ObjectNode changed)
                edits.withObjectProperty(before.seenByAgent().get(i).id()).setAll(changed);
        List<RuleOutcome> outcomes = new ArrayList<>(version.outcomes());
        List<GuardedCall> calls =
                rows.asCalls(guard.functions(), cells).stream().map(call::ofRow).toList();
        call.judgeRows(round, calls).forEach(outcome -> outcomes.add(allowed(outcome)));
        rows.apply(round, cells);
        call.replaceEarlier(calls);
        ToolProposal after = function().propose(round, call.values().given());
        return new Version(
                after,
                outcomes,
                writesOnlyWhatWasShown(after, before, cells)
                        ? Set.of(edit.question().approvers())
                        : Set.of());
    }

    private static RuleOutcome allowed(RuleOutcome outcome) {
        if (outcome.blocked() != null) throw new Failure(Failure.DENIED, outcome.blocked());
        return outcome;
    }

    /** Another branch may have changed the data source while the question waited. */
    private static boolean writesOnlyWhatWasShown(ToolProposal after, ToolProposal before, List<JsonNode> cells) {
        Map<String, Integer> positions = new HashMap<>();
        before.changes().forEach(change -> positions.put(change.id(), positions.size()));
        return after.changes().stream().allMatch(change -> {
            Integer position = positions.get(change.id());
            if (position == null) return false;
            Change shown = before.changes().get(position);
            return change.changed().stream()
                    .allMatch(name -> cells.get(position).has(name)
                            ? Json.same(
                                    change.after().path(name),
                                    cells.get(position).get(name))
                            : change.added().contains(name)
                                    ? Json.same(change.amount(name), shown.amount(name))
                                    : Json.same(
                                            change.after().path(name),
                                            shown.after().path(name)));
        });
    }

    void noteStale() {
        if (!remark.isEmpty()) remark = " (approved, but out of date, so nothing was saved)";
    }

    String remark() {
        return remark;
    }

    /** By the names and ids that the agent knows. */
    JsonNode edits() {
        return edits;
    }

    /** The values of its targets, if a person has approved it. */
    List<String> approvedTargets() {
        return approvedTargets;
    }
}
