package dev.sluice.nodes.logic;

import dev.sluice.flow.Block;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Jump;
import dev.sluice.flow.NodeType;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;

@Kind(
        name = "while",
        icon = "refresh-cw",
        group = "Logic",
        order = 4,
        help = "Runs its nodes again and again while a condition holds.")
record While(
        @Help("Checked before each round.") Binding<Boolean> condition,

        @Help("If the condition still holds after this many rounds, the node fails.")
        @Range(min = 1, max = 1_000_000)
        @Default("1000")
        Binding<Integer> maxIterations,

        Block nodes)
        implements NodeType {
    @Override
    public String run(Frame frame) {
        int most = frame.step("maxIterations", Integer.class, scope -> scope.resolve(maxIterations));
        for (int done = 0; ; done++) {
            Frame round = frame.at(done + 1);
            if (!round.step("condition", Boolean.class, scope -> scope.resolve(condition)))
                return Texts.count(done, "round");
            if (done == most)
                throw Failure.limit(
                        "The condition still held after %s (maxIterations).".formatted(Texts.count(most, "round")));
            if (!Jump.loopGoesOnAfter(() -> round.run(nodes))) return Texts.count(done + 1, "round");
        }
    }

    @Override
    public FlowContext contextOf(String setting, FlowContext outer) {
        return setting.equals("nodes") ? outer.looping() : outer;
    }

    @Override
    public String summary() {
        return condition.toString();
    }
}
