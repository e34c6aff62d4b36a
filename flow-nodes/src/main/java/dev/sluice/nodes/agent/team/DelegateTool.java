package dev.sluice.nodes.agent.team;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.setting.ModelRef.PicksModels;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.model.Budget;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;

@Kind(
        name = "delegate",
        icon = "network",
        help =
                "Lets the agent hand tasks to workers, which run side by side as the same caller, each with a context of its own.")
record DelegateTool(
        @Help(
                "self is a copy of this agent, explore is a copy that can only read, and any other is an action of a flow.")
        List<PeerAgent> agents,

        @Help("With these, the agent may pick its workers' model by tag, among the models that the caller may use.")
        List<String> modelTags,

        @Help("Lets properties marked gdpr in a named agent's result reach the model.")
        boolean includeGdpr)
        implements StartsAgents, PicksModels {
    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        if (frame.origin().work() != null) return List.of();
        boolean hasBudget =
                frame.step("budget", Boolean.class, scope -> !scope.budgetLeft().equals(Budget.NONE));
        var delegation = new Delegation(this, session, new AgentLauncher(frame, session, true), hasBudget);
        return List.of(delegation.delegateTo(frame), delegation.bestOfN(frame));
    }

    @Override
    public void check(Check check) {
        checkAgents(check, 1);
        for (String tag : modelTags) {
            if (check.context().catalog().models().values().stream()
                    .noneMatch(model -> model.tags().contains(tag)))
                check.warning(this, "No model has the tag %s.".formatted(Json.quoted(tag)));
        }
    }

    @Override
    public Card card(FlowContext context) {
        return new Card("delegate_to", "Delegates", Named.names(agents));
    }

    @Override
    public boolean hasOwnData() {
        return false;
    }
}
