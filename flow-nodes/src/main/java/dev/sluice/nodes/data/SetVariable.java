package dev.sluice.nodes.data;

import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.provenance.DataFlow;
import dev.sluice.flow.provenance.MovesValues;
import dev.sluice.flow.setting.VariableRef;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import tools.jackson.databind.JsonNode;

@Kind(name = "setVariable", icon = "variable", group = "Data", order = 11, help = "Gives a variable a new value.")
record SetVariable(
        VariableRef variable,

        @Help("Worked out and assigned in one step, so parallel branches can count with it.")
        Binding<JsonNode> value)
        implements NodeType, Checked, MovesValues {
    @Override
    public String run(Frame frame) {
        frame.step("set", scope -> scope.set(variable.name(), scope.resolve(value), ValueType.Spelling.EXACT));
        return variable.name();
    }

    @Override
    public void check(Check check) {
        variable.checkTakes(value, check);
    }

    @Override
    public String summary() {
        return variable.name();
    }

    @Override
    public void describe(DataFlow flow) {
        flow.copies(value, variable);
    }
}
