package dev.sluice.nodes.logic;

import dev.sluice.flow.Action;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.ActionRef.CallsAction;
import dev.sluice.flow.setting.FlowActionRef;
import dev.sluice.flow.setting.FlowRef;
import dev.sluice.flow.setting.FlowRef.UsesFlow;
import dev.sluice.flow.setting.LocalRef;
import dev.sluice.flow.setting.MayCallActions;
import dev.sluice.flow.setting.Params;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

@Kind(
        name = "runFlow",
        icon = "workflow",
        group = "Call and wait",
        order = 2,
        help = "Calls a published action of another flow, as the same caller, who must be in its runBy.")
record RunFlow(
        FlowRef flow,
        FlowActionRef action,

        @Help("Objects for an input data source are copied with their pending changes.")
        Params params,

        @Help("For each name that the action returns, the variable or data source that gets it.")
        Map<String, LocalRef> outputs,

        @Help("Starts it as a run of its own, with this one as its parent, and goes on at once.")
        boolean async)
        implements NodeType, UsesFlow, CallsAction, MayCallActions, Checked, MovesValues {
    @Override
    public String run(Frame frame) {
        FlowContext context = frame.context();
        Action called = called(context)
                .orElseThrow(() ->
                        Failure.configuration("%s no longer has the action %s.".formatted(flow.name(), action.name())));
        CatalogSnapshot.FlowVersion version = flow.in(context).orElseThrow();
        var call = new ActionCall(params, outputs);
        if (!async) return call.call(frame, version, called);
        return "started the run "
                + frame.write("start", UUID.class, (scope, database) -> {
                    context.requireMayCall(version, called, scope.caller());
                    FlowContext started = FlowContext.of(context.catalog(), version, called);
                    Arguments arguments = call.arguments(frame, started, scope, database);
                    if (arguments.objects().values().stream()
                            .flatMap(List::stream)
                            .anyMatch(tracked -> !tracked.newValues().added().isEmpty()))
                        throw Failure.validation(
                                "An object that is passed on has an add that is not saved yet, and both runs would make it. Persist it first.");
                    return scope.team().start(started, arguments, null);
                });
    }

    @Override
    public Optional<Action> called(FlowContext context) {
        return flow.in(context).flatMap(version -> Named.find(version.flow().actions(), action.name()));
    }

    @Override
    public void check(Check check) {
        if (async && !outputs.isEmpty())
            check.problem(this, "outputs", "An async call is not waited for, so it has no outputs.");
        called(check.context()).ifPresent(called -> new ActionCall(params, outputs).check(this, called, check));
    }

    @Override
    public String summary() {
        return flow.name().isEmpty() ? "" : flow.name() + " / " + action.name();
    }

    @Override
    public Stream<FlowContext> reached(FlowContext from) {
        return called(from).stream()
                .map(called -> FlowContext.of(from.catalog(), flow.in(from).orElseThrow(), called));
    }

    @Override
    public void describe(DataFlow flow) {
        flow.calls(this, params, outputs);
    }
}
