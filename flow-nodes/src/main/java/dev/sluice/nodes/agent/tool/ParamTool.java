package dev.sluice.nodes.agent.tool;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Tool;
import dev.sluice.flow.approval.KnownFunctions;
import dev.sluice.flow.provenance.BindingLabels;
import dev.sluice.flow.provenance.ExpectedLabels;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.setting.ParamRef;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.value.Typed;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

@Kind(name = "param", icon = "log-in", help = "Lets the agent read a param.")
record ParamTool(ParamRef param) implements Tool, KnownFunctions {
    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        return List.of(reading(frame, "get_param_", param.in(frame.context()).orElseThrow()));
    }

    static ToolFunction reading(Frame agent, String prefix, Typed declared) {
        String description = "Returns %s (%s). %s"
                .formatted(declared.name(), declared.valueType(), requireNonNullElse(declared.description(), ""))
                .strip();
        return new ToolFunction(
                        prefix + declared.name(),
                        description,
                        List.of(),
                        true,
                        (frame, _) ->
                                frame.step("get", JsonNode.class, scope -> requireNonNull(scope.get(declared.name()))))
                .exposing(Exposure.giving(new BindingLabels(agent).of(declared.name())));
    }

    @Override
    public Optional<Tool> readOnly() {
        return Optional.of(this);
    }

    @Override
    public Card card(FlowContext context) {
        return new Card(
                param.name(),
                "Param"
                        + param.in(context)
                                .map(found -> " · " + found.valueType())
                                .orElse(""),
                List.of());
    }

    @Override
    public List<String> functions(FlowContext context) {
        return List.of("get_param_" + param.name());
    }

    @Override
    public Optional<List<String>> inputs(FlowContext context) {
        return Optional.of(List.of());
    }

    @Override
    public boolean hasOwnData() {
        return false;
    }

    @Override
    public Exposure exposure(FlowContext context) {
        return Exposure.giving(ExpectedLabels.of(context, param.name(), List.of()));
    }
}
