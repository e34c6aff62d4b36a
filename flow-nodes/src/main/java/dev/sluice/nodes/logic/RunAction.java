package dev.sluice.nodes.logic;

import dev.sluice.flow.Action;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.ActionRef;
import dev.sluice.flow.setting.ActionRef.CallsAction;
import dev.sluice.flow.setting.LocalRef;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.flow.setting.Params;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

@Kind(
        name = "runAction",
        icon = "square-play",
        group = "Call and wait",
        order = 1,
        help = "Calls another action of this flow, and waits for it.")
record RunAction(
        ActionRef action,

        @Help("Objects for an input data source are copied with their pending changes.")
        Params params,

        @Help("For each name that the action returns, the variable or data source that gets it.")
        Map<String, LocalRef> outputs)
        implements NodeType, CallsAction, MayCallActions, Checked, MovesValues {
    @Override
    public String run(Frame frame) {
        return new ActionCall(params, outputs)
                .call(frame, frame.context().version(), called(frame.context()).orElseThrow());
    }

    @Override
    public Optional<Action> called(FlowContext context) {
        return action.in(context);
    }

    @Override
    public void check(Check check) {
        called(check.context()).ifPresent(called -> new ActionCall(params, outputs).check(this, called, check));
    }

    @Override
    public String summary() {
        return action.name();
    }

    @Override
    public Stream<FlowContext> reached(FlowContext from) {
        return called(from).stream().map(called -> FlowContext.of(from.catalog(), from.version(), called));
    }

    @Override
    public void describe(DataFlow flow) {
        flow.calls(this, params, outputs);
    }
}
