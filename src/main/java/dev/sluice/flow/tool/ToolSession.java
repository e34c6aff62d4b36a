package dev.sluice.flow.tool;

import dev.sluice.data.DataReader;
import dev.sluice.flow.NodeType;
import dev.sluice.flow.Tool;
import dev.sluice.flow.approval.ListedTool;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.Provenance;
import dev.sluice.flow.team.TaskFile;
import dev.sluice.flow.variable.ChangeAuthor;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.value.PluginApi;
import java.time.Duration;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** The run of an agent, as its tools see it. */
@PluginApi(partly = true)
public interface ToolSession {
    Model model();

    /** All of the agent's tools, also those that are not set up yet. */
    List<ListedTool> tools();

    /** Shows the model a file after this iteration's results. It is loaded when the model is next called. */
    void show(String name, BiFunction<DataReader, Model, Message> file);

    /** Those that came with its task, or with the person's messages. */
    List<TaskFile> attachments();

    /** From a call that runs in order: gives the model a further function of that tool. Returns the name that it gets. */
    String load(Tool tool, ToolFunction function);

    /** While the tools are set up: adds to the system prompt. It counts as outside text. */
    @PluginApi
    void brief(String text);

    /** All that the agent has read. */
    Provenance provenance();

    /** Like {@link #brief}, for what the context meter counts as skills. */
    void briefOnSkills(String text, Label label);

    /** The agent as a copy of it would run. */
    NodeType copy();

    /** The builder's system prompt, with its bindings as they were typed. */
    String instructions();

    /** The agent's own limit. */
    Duration timeout();

    /** The agent's limit on the characters in a result. */
    @PluginApi
    int maxOutput();

    /** Whether the agent talks to a person, in a conversation that is kept. */
    boolean hasLaterTurns();

    /** What a tool marks its changes to that data source with. */
    ChangeAuthor author(Tool tool, String dataSource);

    /**
     * While the tools are set up: how changes that the agent leaves pending with that tool are put up for approval.
     *
     * @param release is guarded like a save, and then lets anyone make that save
     */
    void guardsSaves(Tool tool, ToolFunction release);

    /** The one object of that type that all tools of this run share. */
    <T> T shared(Class<T> type, Supplier<T> first);
}
