package dev.sluice.nodes.agent;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.Reads;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Tool;
import dev.sluice.flow.local.ChangeAuthor;
import dev.sluice.flow.team.TaskFile;
import dev.sluice.flow.tool.ToolFunction;
import dev.sluice.flow.tool.ToolSession;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.nodes.agent.call.ModelReviewer;
import dev.sluice.nodes.agent.call.PendingChanges;
import dev.sluice.nodes.agent.call.ToolCaller;
import dev.sluice.nodes.agent.call.ToolGuard;
import dev.sluice.nodes.agent.context.AgentConversation;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What an agent's tools know of the run that they serve. */
public final class AgentToolSession implements ToolSession {
    private final Agent agent;
    private final ResolvedSettings settings;
    private final ModelClient models;
    private final AgentConversation conversation;
    private final List<ToolGuard> guards;
    private final PendingChanges changes;
    private final Map<Class<?>, Object> shared = new HashMap<>();
    private final StringBuilder briefing = new StringBuilder();
    private int onSkills;
    private @Nullable ToolCaller tools;

    AgentToolSession(
            Agent agent, Frame frame, ResolvedSettings settings, ModelClient models, AgentConversation conversation) {
        guards = agent.tools().stream()
                .map(tool -> new ToolGuard(tool, new ModelReviewer(models::model, settings)))
                .toList();
        changes = new PendingChanges(frame, guards);
        this.agent = agent;
        this.settings = settings;
        this.models = models;
        this.conversation = conversation;
    }

    ToolCaller open(List<ToolFunction> own, Frame frame) {
        tools = new ToolCaller(own, guards, this, frame, agent.parallelTools(), maxOutput());
        return tools;
    }

    /** The node's system prompt, and what its tools have added. */
    public String system() {
        return settings.system() + briefing;
    }

    /** How many of its characters are about skills. */
    public int onSkills() {
        return onSkills;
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
    public void show(String name, BiFunction<Reads, Model, Message> file) {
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
        briefing.append("\n\n").append(text);
    }

    @Override
    public void briefOnSkills(String text) {
        brief(text);
        onSkills += text.length();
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
}
