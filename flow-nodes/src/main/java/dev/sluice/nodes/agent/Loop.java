package dev.sluice.nodes.agent;

import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Stop;
import dev.sluice.model.Model;
import dev.sluice.model.Reply;
import dev.sluice.model.Turn;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;

/**
 * Model, tools, model, until there is a reason to stop. Nothing here knows of crashes: after one, finished verbs hand
 * back what they recorded, and the loop carries on.
 */
record Loop(Model model, Agent.Settled settings, Toolbox toolbox, Conversation conversation) {
    Termination run(Frame frame) {
        conversation.addTask(settings.task());
        try {
            return converse(frame);
        } catch (Stop stop) {
            if (stop.by().equals(frame.path())) return Termination.TIMEOUT;
            throw stop;
        }
    }

    private Termination converse(Frame frame) {
        Limits.Settled limits = settings.limits();
        for (int iteration = 1; iteration <= limits.maxIterations(); iteration++) {
            Frame turn = frame.at(iteration);
            Reply reply = ask(turn, iteration);
            conversation.add(reply);
            if (reply.calls().isEmpty()) return ending(reply);

            toolbox.use(reply, turn, iteration, conversation::add);
            if (conversation.failuresInARow() >= limits.maxConsecutiveFailures()) return Termination.MAX_FAILURES;
        }
        return Termination.MAX_ITERATIONS;
    }

    private Reply ask(Frame frame, int iteration) {
        var briefing =
                iteration == 1 ? new Event.Briefing(settings.system(), settings.task(), toolbox.definitions()) : null;
        frame.log("request", new Event.ModelRequested(model.name(), iteration, briefing));
        var turn = new Turn(
                model,
                settings.system(),
                conversation.messages(),
                toolbox.definitions(),
                settings.temperature(),
                settings.maxTokens(),
                iteration);
        return frame.call(
                        "model",
                        Event.ModelReplied.class,
                        Frame.Repeat.SAFE,
                        outside -> new Event.ModelReplied(
                                model.name(), iteration, outside.models().reply(turn, outside.liveText())))
                .reply();
    }

    private Termination ending(Reply reply) {
        return switch (reply.stop()) {
            case END -> Termination.COMPLETED;
            case MAX_TOKENS ->
                throw new Failure(
                        Failure.MODEL,
                        "The answer of the model %s was cut off at %d tokens. Raise maxTokens."
                                .formatted(model.name(), settings.maxTokens()));
            case REFUSAL ->
                throw new Failure(
                        Failure.MODEL,
                        "The model %s refused to answer. %s"
                                .formatted(model.name(), Texts.shorten(reply.text(), 300))
                                .strip());
        };
    }
}
