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
record Loop(Model model, Agent.Settled settings, Toolbox toolbox, Conversation conversation, FinalAnswer answer) {
    Termination run(Frame frame) {
        try {
            conversation.begin(settings.task());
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
            if (turn.budgetIsSpent()) return Termination.TIER_LIMIT;

            if (iteration > 1) conversation.steer(turn);
            Reply reply = ask(turn, iteration);
            conversation.add(reply);
            toolbox.use(reply, turn, iteration, conversation::add);
            conversation.endIteration();

            if (reply.stop() == Reply.Stop.REFUSAL) throw refusal(reply);
            if (reply.calls().isEmpty() && answer.accepts(reply, conversation)) return Termination.COMPLETED;
            if (conversation.awaitsUser()) return Termination.USER_INPUT;
            if (conversation.failuresInARow() >= limits.maxConsecutiveFailures()) return Termination.MAX_FAILURES;
        }
        return Termination.MAX_ITERATIONS;
    }

    private Reply ask(Frame frame, int iteration) {
        var briefing = iteration > 1
                ? null
                : new Event.Briefing(
                        settings.system(), settings.task(), toolbox.definitions(), conversation.earlierMessages());
        frame.log("request", new Event.ModelRequested(model.name(), iteration, briefing, conversation.takeUnlogged()));
        return frame.call("model", Event.ModelReplied.class, Frame.Repeat.SAFE, outside -> {
                    var turn = new Turn(
                            model,
                            settings.system(),
                            conversation.messages(outside.reads()),
                            toolbox.definitions(),
                            settings.tuning(),
                            iteration);
                    return new Event.ModelReplied(
                            model.name(), iteration, outside.models().reply(turn, outside.liveText()));
                })
                .reply();
    }

    private Failure refusal(Reply reply) {
        return new Failure(
                Failure.MODEL,
                "The model %s refused to answer. %s"
                        .formatted(model.name(), Texts.shorten(reply.text(), 300))
                        .strip());
    }
}
