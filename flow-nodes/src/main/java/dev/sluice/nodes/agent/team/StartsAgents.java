package dev.sluice.nodes.agent.team;

import static java.util.stream.Collectors.joining;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Tool;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.value.Named;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** What the tools that start other agents share. */
interface StartsAgents extends Tool, Checked {
    int MAX_AGENTS = 30;
    int MAX_TASK = 100_000;

    List<PeerAgent> agents();

    default ToolArgument agent(FlowContext context) {
        return ToolArgument.oneOf(
                "agent",
                Named.names(agents()),
                agents().stream().map(peer -> peer.describe(context)).collect(joining("\n")),
                true);
    }

    default PeerAgent peer(JsonNode input) {
        return Named.find(agents(), input.path("agent").stringValue()).orElseThrow();
    }

    default void checkAgents(Check check, int least) {
        if (agents().size() < least || agents().size() > MAX_AGENTS)
            check.problem(this, "agents", "List %d to %d agents.".formatted(least, MAX_AGENTS));
        check.unique(agents(), "an agent");
    }
}
