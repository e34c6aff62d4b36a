package dev.sluice.nodes.logic;

import dev.sluice.flow.Block;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.util.List;
import java.util.stream.IntStream;

@Kind(
        name = "parallel",
        icon = "columns-2",
        group = "Logic",
        order = 5,
        help =
                "Runs its branches side by side. When all have ended, it throws the failure of the first branch that had one.")
record Parallel(
        @Help("They share the action's variables and data sources.")
        List<Block> branches) implements NodeType {
    @Override
    public String run(Frame frame) {
        frame.fork(
                branches.size(),
                IntStream.range(0, branches.size())
                        .<Runnable>mapToObj(
                                i -> () -> frame.at("branch_" + (i + 1)).run(branches.get(i)))
                        .toList());
        return "";
    }

    @Override
    public List<Lane> lanes() {
        return IntStream.range(0, branches.size())
                .mapToObj(i -> new Lane("Branch " + (i + 1), branches.get(i)))
                .toList();
    }
}
