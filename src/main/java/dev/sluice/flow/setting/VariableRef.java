package dev.sluice.flow.setting;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.variable.Locals;
import dev.sluice.flow.variable.Variable;
import dev.sluice.value.Named;
import dev.sluice.value.PluginApi;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Inline;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** A variable that is going to be set. */
@PluginApi(partly = true)
@Inline
public record VariableRef(@PluginApi String name) implements LocalName {
    public Optional<Variable> in(FlowContext context) {
        return Named.find(context.locals().all(Locals::variables), name);
    }

    @Override
    public String noun() {
        return "variable";
    }

    @Override
    public List<String> choices(Check check) {
        return check.context().locals().all(Locals::variables).stream()
                .filter(variable -> !variable.readOnly())
                .map(Variable::name)
                .toList();
    }

    @Override
    public void check(Check check) {
        if (in(check.context()).filter(Variable::readOnly).isPresent()) check.problem(this, name + " is read-only.");
        LocalName.super.check(check);
    }

    /** Reports a problem if this value can never go into the variable. */
    @PluginApi
    public void checkTakes(Binding<JsonNode> value, Check check) {
        in(check.context())
                .ifPresent(
                        variable -> check.requireFits(value, "", value.template(), variable, ValueType.Spelling.EXACT));
    }

    public void checkHolds(ResultType gives, Check check) {
        in(check.context())
                .filter(variable -> !holds(variable, gives))
                .ifPresent(variable -> check.problem(
                        this,
                        "This gives %s%s, and %s is %s."
                                .formatted(
                                        gives.list() ? "a list of " : "", gives.value(), name, variable.valueType())));
    }

    public static boolean holds(Variable variable, ResultType gives) {
        if (variable.type() == Type.JSON) return gives.list() || !variable.list();
        Type wider =
                gives.value() == Type.INTEGER ? Type.DECIMAL : gives.value() == Type.STRING ? Type.ENUM : gives.value();
        return variable.list() == gives.list() && (variable.type() == gives.value() || variable.type() == wider);
    }
}
