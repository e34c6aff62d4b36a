package dev.sluice.nodes.logic;

import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.value.Timeouts;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import java.math.BigDecimal;

@Kind(
        name = "sleep",
        icon = "timer",
        group = "Call and wait",
        order = 8,
        help = "Pauses the run. A restart doesn't start the pause again.")
record Sleep(
        @Help("Up to a minute the run stays running; longer, it is waiting.") @Range(max = 366 * 86_400)
        Binding<BigDecimal> seconds)
        implements NodeType {
    @Override
    public String run(Frame frame) {
        BigDecimal time = frame.step("seconds", BigDecimal.class, scope -> scope.resolve(seconds));
        frame.await("sleep", Timeouts.seconds(time));
        return "";
    }

    @Override
    public String summary() {
        return seconds + " s";
    }
}
