package dev.sluice.nodes.agent.tool;

import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.approval.KnownFunctions;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.ActionRef;
import dev.sluice.flow.setting.ActionRef.CallsAction;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "action",
        icon = "square-play",
        help = "Lets the agent call another action of this flow. Its description tells the model what it is for.")
record ActionTool(
        ActionRef action,

        @Help("Fixed here, and left out of what the model is told.")
        Params params,

        @Help("Lets properties marked gdpr in the action's result reach the model.")
        boolean includeGdpr,

        @Help("Its results hold nothing that an outsider can write, so the agent may send to the addresses in them.")
        boolean trusted)
        implements Tool, CallsAction, MayCallActions, KnownFunctions, Checked, MovesValues {
    @Override
    public Optional<Action> called(FlowContext context) {
        return action.in(context);
    }

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        JsonNode pinned = frame.step("pinned", JsonNode.class, params::resolve);
        Action called = action.in(frame.context()).orElseThrow();
        return List.of(ActionFunction.of(frame, frame.context().version(), called, pinned, includeGdpr)
                .named(
                        called.name(),
                        "",
                        new ActionFunction.Caller(
                                session.provenance(), params.json().template(), trusted)));
    }

    @Override
    public void check(Check check) {
        called(check.context()).ifPresent(called -> params.checkAgainst(called, check));
    }

    @Override
    public Card card(FlowContext context) {
        return new Card(action.name(), "Action", List.of());
    }

    @Override
    public Optional<List<String>> inputs(FlowContext context) {
        return Optional.of(ActionFunction.inputsOf(reached(context)));
    }

    @Override
    public Stream<FlowContext> reached(FlowContext from) {
        return called(from).stream().map(called -> FlowContext.of(from.catalog(), from.version(), called));
    }

    @Override
    public List<String> functions(FlowContext context) {
        return List.of(action.name());
    }

    @Override
    public boolean hasOwnData() {
        return false;
    }

    @Override
    public void describe(DataFlow flow) {
        flow.calls(this, params, Map.of());
    }

    @Override
    public Exposure exposure(FlowContext context) {
        return ActionFunction.exposure(
                reached(context), params.json().template().propertyNames(), trusted);
    }

    @Override
    public boolean mayVouch(FlowContext context) {
        return trusted || reached(context).anyMatch(ActionFunction::returnsTrustedProperties);
    }
}
