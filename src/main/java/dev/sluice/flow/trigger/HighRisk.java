package dev.sluice.flow.trigger;

import dev.sluice.flow.CallGraph;
import dev.sluice.flow.Flow;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.setting.Ref;
import dev.sluice.value.shape.Inline;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** A high-risk tool that a trigger lets run although there is nobody to ask. */
@Inline
public record HighRisk(String name) implements Ref {
    static final String HELP = "The high-risk tools that may run although there is nobody to ask.";

    /** With the flow's name in front, which a trigger leaves out for its own. */
    public String in(Flow own) {
        return name.contains(".") ? name : own.name() + "." + name;
    }

    /** Through every action and flow that is called, however indirectly. */
    static List<String> reachedFrom(FlowContext start) {
        Set<String> tools = new TreeSet<>();
        for (FlowContext context : CallGraph.from(start)) {
            Shapes.all(ListedTool.class, context.action())
                    .filter(ListedTool::needsAllowHighRisk)
                    .forEach(tool -> tools.add(
                            context.flow().name().equals(start.flow().name())
                                    ? tool.title(context)
                                    : tool.fullTitle(context)));
        }
        return List.copyOf(tools);
    }

    @Override
    public String noun() {
        return "high-risk tool";
    }

    @Override
    public List<String> choices(Check check) {
        return reachedFrom(check.context());
    }

    /** One that is no longer reached does no harm, and must not keep another flow from dropping it. */
    @Override
    public void check(Check check) {}
}
