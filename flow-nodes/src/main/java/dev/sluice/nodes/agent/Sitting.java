package dev.sluice.nodes.agent;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.Reads;
import dev.sluice.flow.Frame;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Tool;
import dev.sluice.flow.local.Author;
import dev.sluice.flow.team.HandedFile;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What an agent's tools know of the run that they serve. */
final class Sitting implements Tool.Session {
    private final Agent agent;
    private final Settled settings;
    private final Consulting models;
    private final Conversation conversation;
    private final List<Guard> guards;
    private final PendingChanges changes;
    private final Map<Class<?>, Object> shared = new HashMap<>();
    private final StringBuilder briefing = new StringBuilder();
    private int onSkills;
    private @Nullable Toolbox toolbox;

    Sitting(Agent agent, Frame frame, Settled settings, Consulting models, Conversation conversation) {
        guards = agent.tools().stream()
                .map(tool -> new Guard(tool, new Review(models::model, settings)))
                .toList();
        changes = new PendingChanges(frame, guards);
        this.agent = agent;
        this.settings = settings;
        this.models = models;
        this.conversation = conversation;
    }

    Toolbox open(List<Tool.Offer> own, Frame frame) {
        toolbox = new Toolbox(own, guards, this, frame, agent.parallelTools(), maxOutput());
        return toolbox;
    }

    /** The node's system prompt, and what its tools have added. */
    String system() {
        return settings.system() + briefing;
    }

    /** How many of its characters are about skills. */
    int onSkills() {
        return onSkills;
    }

    PendingChanges changes() {
        return changes;
    }

    @Override
    public Author author(Tool tool, String dataSource) {
        return changes.author(tool, dataSource);
    }

    @Override
    public void guardsSaves(Tool tool, Tool.Offer release) {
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
    public List<HandedFile> attachments() {
        return conversation.attachments();
    }

    @Override
    public <T> T shared(Class<T> type, Supplier<T> first) {
        return type.cast(shared.computeIfAbsent(type, _ -> first.get()));
    }

    @Override
    public String load(Tool tool, Tool.Offer offer) {
        return requireNonNull(toolbox).load(tool, offer);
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
