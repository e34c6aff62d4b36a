package dev.sluice.flow.provenance;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.approval.Approval;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.trigger.Auth;
import dev.sluice.flow.trigger.ChatTrigger;
import dev.sluice.flow.variable.Param;
import dev.sluice.value.shape.Shapes;
import java.util.List;

/** What a builder is told of an agent's targets before publishing. */
public record TargetWarnings(NodeType agent, Check check) {
    public void report() {
        check.enclosing(Node.class).filter(node -> !node.disabled()).ifPresent(node -> {
            UnvouchableTarget.in(agent, check.context()).forEach(found -> check.warning(found.tool(), found.message()));
            warnOfOutputs(node);
            warnOfVisitors();
        });
    }

    private void warnOfOutputs(Node node) {
        ActionAnalysis.of(check.context())
                .targetOfOutputs(node.id())
                .filter(_ ->
                        !AgentExposure.of(agent, check.context()).outsideText().isEmpty())
                .ifPresent(kind -> check.warning(
                        agent,
                        "This agent reads outside text, and a node takes %s from its outputs. Only its tool calls are checked, so give it that node as an action tool."
                                .formatted(kind.noun())));
    }

    /** A visitor is the caller, so what they say vouches, and they are the one who is asked. */
    private void warnOfVisitors() {
        FlowContext context = check.context();
        List<ChatTrigger> open = Shapes.all(ChatTrigger.class, context.action().triggers())
                .filter(chat -> chat.auth() instanceof Auth.Anyone)
                .toList();
        if (open.isEmpty()) return;
        boolean visitorsVouch = open.stream()
                .anyMatch(chat ->
                        chat.param().in(context).filter(Param::untrusted).isEmpty());
        Shapes.all(ListedTool.class, agent)
                .filter(tool -> !tool.allowsAnyTarget()
                        && (tool.approvers().isEmpty() || (visitorsVouch && tool.approval() != Approval.PERSON)))
                .filter(tool -> tool.type().exposure(context).targets().stream()
                        .anyMatch(target -> target.kind() != Target.Kind.PAGE))
                .forEach(tool -> check.warning(
                        tool,
                        "In a public chat, any visitor can name and approve the targets of %s. To have your own people decide, give the tool approvers and mark the chat's param as untrusted."
                                .formatted(tool.title(context))));
    }
}
