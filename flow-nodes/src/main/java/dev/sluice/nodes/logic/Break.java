package dev.sluice.nodes.logic;

import dev.sluice.flow.Frame;
import dev.sluice.flow.Jump;
import dev.sluice.flow.NodeType;
import dev.sluice.value.shape.Kind;

@Kind(name = "break", icon = "log-out", group = "Logic", order = 7, help = "Leaves the loop that it is in.")
record Break() implements NodeType {
    @Override
    public String run(Frame frame) {
        throw new Jump(Jump.To.AFTER_LOOP);
    }

    @Override
    public boolean needsLoop() {
        return true;
    }
}
