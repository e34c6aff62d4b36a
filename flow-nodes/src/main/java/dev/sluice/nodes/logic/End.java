package dev.sluice.nodes.logic;

import dev.sluice.flow.Frame;
import dev.sluice.flow.Jump;
import dev.sluice.flow.NodeType;
import dev.sluice.value.shape.Kind;

@Kind(
        name = "end",
        icon = "circle-stop",
        group = "Logic",
        order = 10,
        help = "Ends the action now, with its result as it stands.")
record End() implements NodeType {
    @Override
    public String run(Frame frame) {
        throw new Jump(Jump.To.END_OF_ACTION);
    }
}
