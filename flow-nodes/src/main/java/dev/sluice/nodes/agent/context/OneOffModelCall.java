package dev.sluice.nodes.agent.context;

import dev.sluice.effect.ModelEffect;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.model.GenerationOptions;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.model.ModelRequest;
import dev.sluice.model.RetryPolicy;
import dev.sluice.model.TextListener;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** One question to a model that is no part of an agent's conversation. It is logged and charged like any other. */
public final class OneOffModelCall {
    private static final int MAX_TOKENS = 2_048;

    private OneOffModelCall() {}

    /** Empty if a budget is used up. */
    public static Optional<String> ask(Frame about, Model model, String system, String task) {
        return ask(about, model, system, task, GenerationOptions.plain(MAX_TOKENS));
    }

    /** The JSON object in a reply. Models put words or a code fence around it. */
    public static JsonNode objectIn(String reply) {
        int start = reply.indexOf('{');
        return Json.parse(reply.substring(Math.max(0, start), Math.max(start, reply.lastIndexOf('}')) + 1));
    }

    static Optional<String> ask(Frame about, Model model, String system, String task, GenerationOptions options) {
        // Use a nested frame, as a reply directly under an agent's frame counts as one of its iterations.
        Frame frame = about.at(1);
        if (frame.budgetIsSpent()) return Optional.empty();
        frame.log(
                "request",
                new Event.ModelRequested(model.name(), 1, new Event.Briefing(system, task, List.of(), 0), null));
        var request = new ModelRequest(model, system, List.of(new Message.FromUser(task)), List.of(), options, 1);
        return Optional.of(frame.call(
                        "model",
                        Event.ModelReplied.class,
                        context -> new Event.ModelReplied(
                                model.name(),
                                1,
                                context.perform(new ModelEffect(request, RetryPolicy.USUAL, TextListener.NOBODY))))
                .reply()
                .text());
    }
}
