package dev.sluice.run.log;

import dev.sluice.flow.Event;
import dev.sluice.flow.Goal;
import dev.sluice.flow.RunOrigin;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.flow.approval.ApprovalQuestion;
import dev.sluice.flow.variable.Arguments;
import dev.sluice.model.Reply;
import dev.sluice.model.Usage;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Blanks out of an event all that is only for those who may open its flow, such as prompts and tool data. */
final class EventRedaction {
    private static final JsonNode NO_JSON = MissingNode.getInstance();
    private static final UUID NO_ID = new UUID(0, 0);

    private EventRedaction() {}

    /** There is no default case, so a new kind of event doesn't compile until it says what of it is public. */
    static Event of(Event event) {
        return switch (event) {
            case Event.RunFinished _,
                    Event.RunWaiting _,
                    Event.MessageAdded _,
                    Event.ValueChanged _,
                    Event.AgentFinished _,
                    Event.RunQueued _,
                    Event.RunReleased _,
                    Event.LogsOff _ -> event;
            case Event.NodeFinished node -> new Event.NodeFinished("", node.status(), "", null);
            case Event.ModelRequested request -> new Event.ModelRequested("", request.iteration(), null, null);
            case Event.ModelReplied(String _, int iteration, Reply reply) ->
                new Event.ModelReplied(
                        "", iteration, new Reply(reply.text(), List.of(), Reply.Stop.END, reply.usage(), null, null));
            case Event.ToolStarted tool ->
                new Event.ToolStarted(tool.iteration(), tool.name(), null, tool.label(), 0, null);
            case Event.ToolFinished tool ->
                new Event.ToolFinished(
                        tool.iteration(),
                        tool.name(),
                        NO_JSON,
                        NO_JSON,
                        tool.durationMs(),
                        tool.error() == null ? null : "",
                        null);
            case Event.ApprovalRequested asked ->
                new Event.ApprovalRequested(
                        asked.id(),
                        new ApprovalQuestion(
                                asked.question().label(),
                                "",
                                null,
                                NO_JSON,
                                NO_JSON,
                                List.of(),
                                List.of(),
                                false,
                                List.of(),
                                List.of(),
                                null),
                        asked.until(),
                        0);
            case Event.ApprovalAnswered(UUID id, ApprovalDecision decision, long _) ->
                new Event.ApprovalAnswered(id, new ApprovalDecision(decision.approved(), decision.by(), null), 0);

            // Of the rest, only that it happened is public.
            case Event.RunStarted started ->
                new Event.RunStarted(started.account(), Arguments.NOTHING, RunOrigin.of(""), null, 0);
            case Event.RunForked _ -> new Event.RunForked(NO_ID, 0, 0);
            case Event.RunContinued _ -> new Event.RunContinued(0);
            case Event.RunResumed _ -> new Event.RunResumed(0);
            case Event.CallHeld _ -> new Event.CallHeld("", NO_JSON);
            case Event.NodeStarted _ -> new Event.NodeStarted("", "", "", null);
            case Event.Responded _ -> new Event.Responded(0, Map.of(), "", null);
            case Event.CallbackAwaited awaited -> new Event.CallbackAwaited(awaited.until(), 0);
            case Event.CallbackReceived received ->
                new Event.CallbackReceived(received.request() == null ? null : NO_JSON, 0);
            case Event.LockAwaited _ -> new Event.LockAwaited("", NO_ID);
            case Event.LockAcquired _ -> new Event.LockAcquired("");
            case Event.Warning _ -> new Event.Warning("");
            case Event.Log _ -> new Event.Log("", "");
            case Event.MessageDeferred deferred -> new Event.MessageDeferred(NO_JSON, deferred.unless(), NO_JSON);
            case Event.MessageChanged _ -> new Event.MessageChanged(NO_JSON);
            case Event.ContextUse _ -> new Event.ContextUse(null, 0, 0, 0, 0, 0);
            case Event.Suggested _ -> new Event.Suggested(List.of());
            case Event.AgentStarted _ -> new Event.AgentStarted("", false, NO_JSON, false);
            case Event.RunsStarted _ -> new Event.RunsStarted("", List.of(), Usage.NONE);
            case Event.WorkersFinished _ -> new Event.WorkersFinished(List.of());
            case Event.GoalChecked _ -> new Event.GoalChecked(Goal.of(""), false);
            case Event.ContextCompacted _ -> new Event.ContextCompacted(0, 0);
        };
    }
}
