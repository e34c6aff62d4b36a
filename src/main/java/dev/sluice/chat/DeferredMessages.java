package dev.sluice.chat;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.Event;
import dev.sluice.flow.Event.MessageDeferred;
import dev.sluice.flow.Event.MessageDeferred.Unless;
import dev.sluice.run.journal.Run;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The messages that wait for a run's end. The stored conversation and each turn that is followed work this out from the same events, so
 * they agree.
 *
 * @param taken whether the run has added a message of the person's
 */
record DeferredMessages(List<MessageDeferred> waiting, boolean taken) {
    static final DeferredMessages NONE = new DeferredMessages(List.of(), false);

    /** @param due the messages to add before the event itself is dealt with */
    record Outcome(DeferredMessages rest, List<JsonNode> due) {}

    Outcome after(Event event) {
        return switch (event) {
            case Event.MessageAdded(JsonNode message)
            when MessageClass.hasRole(message, "user") -> new DeferredMessages(waiting, true).dropping(Unless.TAKEN);
            case Event.MessageAdded(JsonNode message) when MessageClass.isAnswer(message) -> dropping(Unless.ANSWERED);
            case MessageDeferred next -> adding(next);
            case Event.RunFinished finished -> ending(Run.Status.of(finished.status()));
            default -> new Outcome(this, List.of());
        };
    }

    private Outcome adding(MessageDeferred next) {
        if (next.unless() == Unless.TAKEN && taken) return new Outcome(this, List.of());
        // A turn has one message of the person's and one ending, but any number of approvals.
        Outcome before = next.unless() == Unless.SUCCEEDED ? new Outcome(this, List.of()) : dropping(next.unless());
        List<MessageDeferred> all =
                Stream.concat(before.rest().waiting().stream(), Stream.of(next)).toList();
        return new Outcome(new DeferredMessages(all, taken), before.due());
    }

    private Outcome dropping(Unless met) {
        return new Outcome(
                new DeferredMessages(
                        waiting.stream().filter(one -> one.unless() != met).toList(), taken),
                waiting.stream()
                        .filter(one -> one.unless() == met)
                        .map(MessageDeferred::otherwise)
                        .filter(JsonNode::isObject)
                        .toList());
    }

    private Outcome ending(Run.Status status) {
        return new Outcome(
                NONE,
                waiting.stream()
                        .map(one -> one.unless() == Unless.SUCCEEDED && status == Run.Status.SUCCEEDED
                                ? one.otherwise()
                                : one.message())
                        .filter(JsonNode::isObject)
                        .toList());
    }
}
