package dev.sluice.nodes.logic;

import dev.sluice.flow.Frame;
import dev.sluice.flow.Jump;
import dev.sluice.flow.NodeType;
import dev.sluice.value.shape.Kind;

@Kind(
        name = "continue",
        icon = "step-forward",
        group = "Logic",
        order = 8,
        help = "Skips the rest of this round of the loop.")
record Continue() implements NodeType {
    @Override
    public String run(Frame frame) {
        throw new Jump(Jump.To.NEXT_ROUND);
    }

    @Override
    public boolean needsLoop() {
        return true;
    }
}
