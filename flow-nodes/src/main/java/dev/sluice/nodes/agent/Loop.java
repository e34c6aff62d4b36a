package dev.sluice.nodes.agent;

import dev.sluice.flow.Frame;
import dev.sluice.flow.Termination;
import dev.sluice.model.Reply;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;

/**
 * Model, tools, model, until there is a reason to stop. Nothing here knows of crashes: after one, finished verbs hand
 * back what they recorded, and the loop carries on.
 */
record Loop(
        Consulting models,
        String system,
        Limits.Settled limits,
        Toolbox toolbox,
        Conversation conversation,
        FinalAnswer answer,
        PendingChanges changes) {
    /** One turn. An agent with a goal has several, and its iterations are numbered through. */
    Termination run(Frame frame) {
        int first = conversation.iterations() + 1;
        for (int iteration = first; iteration - first < limits.maxIterations(); iteration++) {
            Frame turn = frame.at(iteration);
            if (turn.budgetIsSpent()) return Termination.TIER_LIMIT;

            if (iteration > 1) conversation.steer(turn);
            Reply reply = models.ask(turn, iteration, system, toolbox.definitions());
            conversation.add(reply);
            toolbox.use(reply, turn, iteration, conversation::add);
            conversation.endIteration();

            boolean isLast = iteration - first + 1 == limits.maxIterations();
            if (reply.stop() == Reply.Stop.REFUSAL) throw refusal(reply);
            if (reply.calls().isEmpty()
                    && answer.accepts(reply, conversation, isLast)
                    && (isLast || !changes.reminds(turn, conversation))) return Termination.COMPLETED;
            if (conversation.awaitsUser()) return Termination.USER_INPUT;
            if (conversation.failuresInARow() >= limits.maxConsecutiveFailures()) return Termination.MAX_FAILURES;
        }
        return Termination.MAX_ITERATIONS;
    }

    private Failure refusal(Reply reply) {
        return new Failure(
                Failure.MODEL,
                "The model %s refused to answer. %s"
                        .formatted(models.model().name(), Texts.shorten(reply.text(), 300))
                        .strip());
    }
}
