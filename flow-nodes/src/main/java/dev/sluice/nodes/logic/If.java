package dev.sluice.nodes.logic;

import dev.sluice.flow.Block;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Key;
import dev.sluice.value.shape.Kind;

@Kind(
        name = "if",
        icon = "split",
        group = "Logic",
        order = 1,
        help = "Runs one of two lanes, depending on a condition.")
record If(
        @Help("Must be true or false.") Binding<Boolean> condition,
        Block then,
        @Key("else") Block otherwise) implements NodeType {
    @Override
    public String run(Frame frame) {
        boolean holds = frame.step("condition", Boolean.class, scope -> scope.resolve(condition));
        frame.run(holds ? then : otherwise);
        return holds ? "Then" : "Else";
    }

    @Override
    public String summary() {
        return condition.toString();
    }
}
