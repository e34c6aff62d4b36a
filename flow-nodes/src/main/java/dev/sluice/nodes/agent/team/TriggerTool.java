package dev.sluice.nodes.agent.team;

import dev.sluice.flow.Event;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.provenance.Exposure;
import dev.sluice.flow.team.Assignment;
import dev.sluice.flow.tool.ToolArgument;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

@Kind(
        name = "trigger",
        label = "Trigger an agent",
        icon = "send",
        help =
                "Lets the agent start a run of its own for another agent or for itself, as the same caller, and go on at once.")
record TriggerTool(
        @Help(
                "self is a copy of this agent, explore is a copy that can only read, and any other is an action of a flow.")
        List<PeerAgent> agents,

        @Help("Also lets it schedule a later run of a copy of itself, up to a year ahead.")
        boolean schedule)
        implements StartsAgents {
    private static final int MAX_RUNS = 10;

    /** Lower for a run that an agent started, as a chain of five with ten runs each would make a hundred thousand. */
    private static final int MAX_RUNS_IN_CHAIN = 2;

    private static final Duration FURTHEST = Duration.ofDays(366);

    @Override
    public List<ToolFunction> functions(Frame frame, ToolSession session) {
        if (frame.origin().work() != null) return List.of();
        var launcher =
                new AgentLauncher(frame, session, schedule || agents.stream().anyMatch(PeerAgent::isCopy));
        ToolArgument context = ToolArgument.text(
                "context", MAX_TASK, "Its task. It sees nothing of your conversation, so say all that it needs.", true);
        List<ToolFunction> functions = new ArrayList<>();
        if (!agents.isEmpty())
            functions.add(ToolFunction.settled(
                    "trigger_agent",
                    "Starts an agent in a run of its own, and returns the id of that run. Its answer doesn't come back to you.",
                    List.of(agent(frame.context()), context),
                    true,
                    (call, input) -> start(launcher, call, peer(input), input, Duration.ZERO),
                    "Start another agent"));
        if (schedule)
            functions.add(ToolFunction.settled(
                    "schedule_run",
                    "Has a copy of you do a task later, in a run of its own, and returns the id of that run. Give either at or inSeconds.",
                    List.of(
                            context,
                            ToolArgument.text(
                                    "at", 40, "A time with its offset, such as 2030-01-31T09:00:00+01:00.", false),
                            ToolArgument.whole(
                                    "inSeconds", 1, (int) FURTHEST.toSeconds(), "How long from now.", false)),
                    true,
                    (call, input) -> start(
                            launcher,
                            call,
                            PeerAgent.SELF,
                            input,
                            call.step("delay", Duration.class, scope -> delay(input, scope.now()))),
                    "Scheduled a later run"));
        // In order, so that two calls of one reply can't both take the last run that is allowed.
        return functions.stream().map(ToolFunction::leaving).toList();
    }

    private static Duration delay(JsonNode input, Instant now) {
        if (input.hasNonNull("at") == input.hasNonNull("inSeconds"))
            throw Failure.validation("Give either at or inSeconds.");
        if (input.hasNonNull("inSeconds"))
            return Duration.ofSeconds(input.path("inSeconds").intValue());
        JsonNode at = ValueType.of(Type.DATETIME).accept(input.path("at"), ValueType.Spelling.EXACT);
        Duration delay = Duration.between(now, Instant.parse(at.stringValue()));
        if (delay.isNegative() || delay.compareTo(FURTHEST) > 0)
            throw Failure.validation(
                    "at must be within a year from now, which is %s.".formatted(now.truncatedTo(ChronoUnit.SECONDS)));
        return delay;
    }

    private static JsonNode start(AgentLauncher launcher, Frame call, PeerAgent peer, JsonNode input, Duration delay) {
        RunOrigin origin = call.origin();
        if (origin.depth() >= RunOrigin.MAX_DEPTH) {
            String why = "A chain of runs stops at %d, so no further one was started.".formatted(RunOrigin.MAX_DEPTH);
            call.log("chain", new Event.Warning(why));
            throw Failure.limit(why + " Trying again won't help.");
        }
        var assignment = new Assignment(
                peer.name(),
                input.path("context").stringValue(),
                peer.isCopy() ? call.node() : null,
                null,
                List.of(),
                null,
                delay.toMillis());
        List<UUID> runs = launcher.start(
                call, peer, origin.assignment() == null ? MAX_RUNS : MAX_RUNS_IN_CHAIN, (_, _) -> List.of(assignment));
        return Json.object().put("run", runs.getFirst().toString());
    }

    @Override
    public void check(Check check) {
        checkAgents(check, schedule ? 0 : 1);
    }

    @Override
    public Card card(FlowContext context) {
        return new Card(
                agents.isEmpty() ? "schedule_run" : "trigger_agent",
                "Starts runs",
                Stream.concat(Named.names(agents).stream(), schedule ? Stream.of("schedule") : Stream.empty())
                        .toList());
    }

    @Override
    public boolean hasOwnData() {
        return false;
    }

    @Override
    public Exposure exposure(FlowContext context) {
        return Exposure.NONE;
    }
}
