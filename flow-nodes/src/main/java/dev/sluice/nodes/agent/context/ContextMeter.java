package dev.sluice.nodes.agent.context;

import dev.sluice.flow.Event;
import dev.sluice.model.ToolDefinition;
import dev.sluice.model.Usage;
import dev.sluice.nodes.agent.AgentToolSession;
import dev.sluice.nodes.agent.ResolvedSettings;
import dev.sluice.value.Json;
import java.util.List;
import java.util.stream.LongStream;

/** How full a model's context is, and with what. */
public final class ContextMeter {
    private ContextMeter() {}

    /**
     * The sum is the provider's count for the last request and its reply. Providers don't count the parts, so those are taken
     * at four characters a token, and the conversation is the rest.
     */
    public static Event.ContextUse of(
            AgentToolSession session, ResolvedSettings settings, List<ToolDefinition> tools, Usage last) {
        long total = last.tokens();
        long instructions = settings.instructionsLength();
        long skills = session.onSkills();
        long system = session.system().length() - instructions - skills;
        long definitions = tools.isEmpty() ? 0 : Json.text(tools).length();
        double perCharacter =
                Math.min(0.25, last.inputTokens() / (double) Math.max(1, system + instructions + definitions + skills));
        long[] parts = LongStream.of(system, instructions, definitions, skills)
                .map(characters -> (long) (characters * perCharacter))
                .toArray();
        return new Event.ContextUse(
                session.model().contextWindow(),
                parts[0],
                parts[1],
                parts[2],
                parts[3],
                total - LongStream.of(parts).sum());
    }
}
