package dev.sluice.nodes.agent.call;

import java.util.concurrent.CopyOnWriteArrayList;
import dev.sluice.access.Guest;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.flow.approval.Approval;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.flow.approval.ApprovalQuestion;
import dev.sluice.flow.approval.ApprovalRange;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.approval.Rule;
import dev.sluice.flow.approval.RuleOutcome;
import dev.sluice.flow.provenance.BindingLabels;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.Provenance;
import dev.sluice.flow.provenance.TargetCheck;
import dev.sluice.flow.provenance.UnvouchedValue;
import dev.sluice.flow.setting.Prompt;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolProposal;
import dev.sluice.script.Template;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Guards one of an agent's tools. It has what all of that tool's {@link GuardedCall}s share. */
public final class ToolGuard {
    private final ListedTool tool;
    private final ModelReviewer reviewer;
    private final List<ToolFunction> functions = new ArrayList<>();
    private final List<GuardedCall> previous = new CopyOnWriteArrayList<>();

    private final Provenance provenance;
    private @Nullable Exposure toolExposure;

    public ToolGuard(ListedTool tool, ModelReviewer reviewer, Provenance provenance) {
        this.provenance = provenance;
        this.tool = tool;
        this.reviewer = reviewer;
    }

    /** Registers one of the tool's functions, so that its rules may read that function's arguments. */
    ModelFunction guarding(ToolFunction function) {
        functions.add(function);
        return new ModelFunction(function, this);
    }

    synchronized Exposure toolExposure(FlowContext context) {
        if (toolExposure == null) toolExposure = tool.type().exposure(context);
        return toolExposure;
    }

    ListedTool tool() {
        return tool;
    }

    /** Whether saving needs approval, by the tool's own settings and this run's approval range. */
    boolean asksBeforeSaving(Frame frame) {
        return frame.policy().approvals().atMost() != Approval.NONE
                && (tool.approval() != Approval.NONE || (tool.highRisk() && needsAPerson(frame)));
    }

    /** For a high-risk call. */
    boolean needsAPerson(Frame frame) {
        if (frame.policy().approvals().lowers()) return false;
        return !tool.needsAllowHighRisk()
                || frame.canAskCaller()
                || !frame.policy().allowHighRisk().contains(tool.fullTitle(frame.context()));
    }

    ModelReviewer reviewer() {
        return reviewer;
    }

    Provenance provenance() {
        return provenance;
    }

    List<ToolFunction> functions() {
        return functions;
    }

    /** The calls that were let through, or still wait, in this run of the agent. */
    List<GuardedCall> previous() {
        return previous;
    }
}
