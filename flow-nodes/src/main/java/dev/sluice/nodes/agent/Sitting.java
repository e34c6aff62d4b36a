package dev.sluice.nodes.agent;

import dev.sluice.data.Reads;
import dev.sluice.flow.Tool;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;

/** What an agent's tools know of the run that they serve. */
final class Sitting implements Tool.Session {
    private final Model model;
    private final Conversation conversation;
    private final Map<Class<?>, Object> shared = new HashMap<>();

    private final BiFunction<Tool, Tool.Offer, String> loader;

    Sitting(Model model, Conversation conversation, BiFunction<Tool, Tool.Offer, String> loader) {
        this.loader = loader;
        this.model = model;
        this.conversation = conversation;
    }

    @Override
    public Model model() {
        return model;
    }

    @Override
    public void show(Function<Reads, Message> file) {
        conversation.show(file);
    }

    @Override
    public <T> T shared(Class<T> type, Supplier<T> first) {
        return type.cast(shared.computeIfAbsent(type, _ -> first.get()));
    }

    @Override
    public String load(Tool tool, Tool.Offer offer) {
        return loader.apply(tool, offer);
    }
}
