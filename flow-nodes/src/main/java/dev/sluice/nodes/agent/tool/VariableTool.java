package dev.sluice.nodes.agent.tool;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.approval.KnownFunctions;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.ActionAnalysis;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.ExpectedLabels;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.provenance.Target;
import dev.sluice.flow.setting.ReadVariableRef;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.flow.variable.Variable;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

@Kind(name = "variable", icon = "variable", help = "Lets the agent read a variable and, if you allow it, set it.")
record VariableTool(
        ReadVariableRef variable,
        @Help("Also lets it set the variable.") boolean update) implements Tool, KnownFunctions, Checked, MovesValues {
    private Optional<Variable> declared(FlowContext context) {
        return new VariableRef(variable.name()).in(context);
    }

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        Variable declared = declared(frame.context()).orElseThrow();
        ToolFunction get = ParamTool.reading(frame, "get_variable_", declared);
        if (!update) return List.of(get);
        List<ToolArgument> value = List.of(new ToolArgument(
                "value",
                ToolArgument.change(declared).schema(),
                true,
                ToolArgument.change(declared).settle()));
        return List.of(
                get,
                new ToolFunction(
                                "set_variable_" + declared.name(),
                                "Sets %s, and returns its new value.".formatted(declared.name()),
                                value,
                                true,
                                (call, input) -> call.step("set", JsonNode.class, scope -> {
                                    JsonNode accepted =
                                            declared.accept(input.path("value"), ValueType.Spelling.TEXT_TOO);
                                    scope.set(declared.name(), accepted, ValueType.Spelling.EXACT);
                                    return accepted;
                                }))
                        .exposing(Exposure.NONE.with(Exposure.Access.WRITES, targets(frame.context()))));
    }

    @Override
    public void check(Check check) {
        if (update && declared(check.context()).filter(Variable::readOnly).isPresent())
            check.problem(this, "update", variable.name() + " is read-only.");
    }

    @Override
    public Optional<Tool> readOnly() {
        return Optional.of(new VariableTool(variable, false));
    }

    @Override
    public Card card(FlowContext context) {
        return new Card(
                variable.name(),
                "Variable"
                        + declared(context)
                                .map(found -> " · " + found.valueType())
                                .orElse(""),
                update ? List.of("get", "set") : List.of("get"));
    }

    @Override
    public List<String> functions(FlowContext context) {
        return (update ? Stream.of("get", "set") : Stream.of("get"))
                .map(verb -> verb + "_variable_" + variable.name())
                .toList();
    }

    @Override
    public Optional<List<String>> inputs(FlowContext context) {
        return Optional.of(update ? List.of("value") : List.of());
    }

    @Override
    public boolean hasOwnData() {
        return false;
    }

    private List<Target> targets(FlowContext context) {
        return update ? ActionAnalysis.of(context).targetsInVariable(variable.name(), "value") : List.of();
    }

    @Override
    public void describe(DataFlow flow) {
        if (update) flow.letsModelWrite(variable.name());
    }

    @Override
    public Exposure exposure(FlowContext context) {
        return Exposure.giving(ExpectedLabels.of(context, variable.name(), List.of()))
                .with(Exposure.Access.WRITES, targets(context));
    }
}
