package dev.sluice.run.interpreter;

import dev.sluice.flow.Block;
import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Node;
import dev.sluice.flow.Scope;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.run.journal.Entry;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.PluginFaults;
import java.time.Duration;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;

/** The frame that a plug-in is given. It refuses at once the mistakes that would otherwise show only after a crash, as a wrong result. */
final class PluginFrame extends RunFrame {
    /** The engine's own steps have dots in their names. */
    private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N} _-]{1,100}");

    private final RunFrame frame;
    private final String plugin;
    private final Set<String> usedKeys;

    PluginFrame(RunFrame frame, String plugin, Set<String> usedKeys) {
        super(frame.run(), frame.position());
        this.frame = frame;
        this.plugin = plugin;
        this.usedKeys = usedKeys;
    }

    @Override
    public <T> T step(String name, Class<T> type, Function<Scope, T> work) {
        claim(name, type);
        return frame.step(name, type, scope -> asResumed(name, type, work.apply(scope)));
    }

    @Override
    public <T> T call(String name, Class<T> type, Call<T> work) {
        claim(name, type);
        return frame.call(name, type, (Call<T>) context -> asResumed(name, type, work.make(context)));
    }

    @Override
    public void await(String name, Duration time) {
        claim(name, Boolean.class);
        frame.await(name, time);
    }

    @Override
    public void run(Block block) {
        for (Node node : block.nodes())
            if (!usedKeys.add(path() + "/" + node.id()))
                throw mistake("It ran the node %s twice in one frame. Use frame.at(round) for each round."
                        .formatted(node.id()));
        frame.run(block);
    }

    @Override
    public <T> T enter(FlowContext context, Arguments values, Function<Frame, T> body) {
        return frame.enter(context, values, inside -> body.apply(checked(inside)));
    }

    @Override
    public Frame at(Object segment) {
        return checked(frame.at(segment));
    }

    @Override
    public Frame catching() {
        return checked(frame.catching());
    }

    private Frame checked(Frame inner) {
        return new PluginFrame((RunFrame) inner, plugin, usedKeys);
    }

    private void claim(String name, Class<?> type) {
        if (!NAME.matcher(name).matches())
            throw mistake("A step's name must be 1 to 100 letters, digits, spaces, _ or -, and %s is not."
                    .formatted(Json.quoted(name)));
        if (!usedKeys.add(Entry.key(path(), name)))
            throw mistake("It has two steps called %s. Give each a name of its own, and in a loop use frame.at(round)."
                    .formatted(name));
        // Jackson would leave out an ordinary class's private fields without a word.
        if (PluginFaults.pluginOf(type).isPresent() && !type.isRecord() && !type.isEnum() && !type.isArray())
            throw notJson(name, type);
    }

    /** The result as the journal will give it back, so that a run goes the same way whether or not it is resumed. */
    private <T> T asResumed(String name, Class<T> type, T result) {
        try {
            return Json.MAPPER.treeToValue(Json.of(result), type);
        } catch (JacksonException _) {
            throw notJson(name, type);
        }
    }

    private Failure notJson(String name, Class<?> type) {
        return mistake(
                "The result of its step %s is a %s, which can't be stored as JSON and read back. Use text, numbers, lists or records of those."
                        .formatted(name, type.getName()));
    }

    private Failure mistake(String what) {
        return PluginFaults.failure(plugin, what);
    }
}
