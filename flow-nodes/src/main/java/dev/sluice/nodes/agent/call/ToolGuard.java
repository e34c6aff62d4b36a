package dev.sluice.nodes.agent.call;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.approval.Approval;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.Provenance;
import dev.sluice.flow.tool.ToolFunction;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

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
