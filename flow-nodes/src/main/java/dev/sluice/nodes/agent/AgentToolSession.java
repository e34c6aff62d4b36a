package dev.sluice.nodes.agent;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.DataReader;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Tool;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.Provenance;
import dev.sluice.flow.team.TaskFile;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.flow.variable.ChangeAuthor;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.model.ToolDefinition;
import dev.sluice.model.Usage;
import dev.sluice.nodes.agent.call.ModelReviewer;
import dev.sluice.nodes.agent.call.PendingChanges;
import dev.sluice.nodes.agent.call.ToolCaller;
import dev.sluice.nodes.agent.call.ToolGuard;
import dev.sluice.nodes.agent.context.AgentConversation;
import dev.sluice.value.Json;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What an agent's tools know of the run that they serve. */
final class AgentToolSession implements ToolSession {
    private final Agent agent;
    private final ResolvedSettings settings;
    private final ModelClient models;
    private final AgentConversation conversation;
    private final List<ToolGuard> guards;
    private final PendingChanges changes;
    private final Map<Class<?>, Object> shared = new HashMap<>();
    private final StringBuilder briefing = new StringBuilder();
    private int skillCharacters;
    private @Nullable ToolCaller tools;

    AgentToolSession(
            Agent agent, Frame frame, ResolvedSettings settings, ModelClient models, AgentConversation conversation) {
        guards = agent.tools().stream()
                .map(tool -> new ToolGuard(tool, new ModelReviewer(models::model, settings), conversation.provenance()))
                .toList();
        changes = new PendingChanges(frame, guards);
        this.agent = agent;
        this.settings = settings;
        this.models = models;
        this.conversation = conversation;
    }

    ToolCaller open(List<ToolFunction> own, Frame frame) {
        provenance().addPinned(agent.tools());
        tools = new ToolCaller(own, guards, this, frame, agent.parallelTools(), maxOutput());
        return tools;
    }

    /** The node's system prompt, and what its tools have added. */
    String system() {
        return settings.system() + briefing;
    }

    PendingChanges changes() {
        return changes;
    }

    @Override
    public ChangeAuthor author(Tool tool, String dataSource) {
        return changes.author(tool, dataSource);
    }

    @Override
    public void guardsSaves(Tool tool, ToolFunction release) {
        changes.guardsSaves(tool, release);
    }

    @Override
    public Model model() {
        return models.model();
    }

    @Override
    public List<ListedTool> tools() {
        return agent.tools();
    }

    @Override
    public void show(String name, BiFunction<DataReader, Model, Message> file) {
        conversation.show(name, file);
    }

    @Override
    public List<TaskFile> attachments() {
        return conversation.attachments();
    }

    @Override
    public <T> T shared(Class<T> type, Supplier<T> first) {
        return type.cast(shared.computeIfAbsent(type, _ -> first.get()));
    }

    @Override
    public String load(Tool tool, ToolFunction function) {
        return requireNonNull(tools).load(tool, function);
    }

    @Override
    public void brief(String text) {
        brief("what a tool added to the system prompt", text, Label.PRIVATE);
    }

    private void brief(String source, String text, Label label) {
        briefing.append("\n\n").append(text);
        provenance().add(source, label, text);
    }

    @Override
    public Provenance provenance() {
        return conversation.provenance();
    }

    @Override
    public void briefOnSkills(String text, Label label) {
        brief("the list of skills", text, label);
        skillCharacters += text.length();
    }

    @Override
    public NodeType copy() {
        return agent.copy(false);
    }

    @Override
    public String instructions() {
        return agent.system() == null ? "" : agent.system().toString();
    }

    @Override
    public Duration timeout() {
        return settings.limits().timeout();
    }

    @Override
    public int maxOutput() {
        return settings.limits().maxToolOutput();
    }

    @Override
    public boolean hasLaterTurns() {
        return conversation.hasLaterTurns();
    }

    /**
     * How full the model's context is. The total is the provider's count for the last request and its reply. Providers don't count the parts,
     * so those are estimated at four characters a token, and the conversation is the rest.
     */
    Event.ContextUse contextUse() {
        Usage last = conversation.lastUsage();
        List<ToolDefinition> offered = requireNonNull(tools).definitions();
        long total = last.tokens();
        long instructions = settings.instructionsLength();

        long system = system().length() - instructions - skillCharacters;
        long definitions = offered.isEmpty() ? 0 : Json.text(offered).length();
        double perCharacter = Math.min(
                0.25, last.inputTokens() / (double) Math.max(1, system + instructions + definitions + skillCharacters));
        long[] parts = LongStream.of(system, instructions, definitions, skillCharacters)
                .map(characters -> (long) (characters * perCharacter))
                .toArray();
        return new Event.ContextUse(
                models.window(),
                parts[0],
                parts[1],
                parts[2],
                parts[3],
                total - LongStream.of(parts).sum());
    }
}
