package dev.sluice.chat;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.Event;
import dev.sluice.flow.NoAnswerText;
import dev.sluice.flow.ResultTable;
import dev.sluice.flow.TerminationReason;
import dev.sluice.flow.approval.ApprovalDecision;
import dev.sluice.flow.approval.ApprovalQuestion;
import dev.sluice.run.journal.Run;
import dev.sluice.run.log.RunFollower;
import dev.sluice.run.log.RunUpdate;
import dev.sluice.value.Json;
import dev.sluice.value.SchemaName;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A run as the person in the chat sees it: the text of the agents that speak to them, and the results that those show them, without prompts or other tool data. */
@SchemaName("Turn")
public final class ChatTurn implements AutoCloseable {
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
    public sealed interface Update {
        @JsonTypeName("text.delta")
        record Text(String text) implements Update {}

        /** The model call is being retried, so the text sent so far must be discarded. */
        @JsonTypeName("text.withdrawn")
        record Withdrawn() implements Update {}

        @JsonTypeName("message")
        record Added(JsonNode message) implements Update {}

        /** @param call an id that the matching {@link ToolFinished} has too */
        @JsonTypeName("tool.started")
        record ToolStarted(String call, String label) implements Update {}

        @JsonTypeName("tool.finished")
        record ToolFinished(
                String call,
                String label,
                boolean failed,

                @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
                ResultTable table)
                implements Update {}

        /** A verifier has judged a turn of the conversation's goal. */
        @JsonTypeName("goal.checked")
        record Checked() implements Update {}

        @JsonTypeName("subagents.started")
        record Delegated() implements Update {}

        /** @param question what they are asked, if it is theirs to decide */
        @JsonTypeName("approval.requested")
        record Asked(String id, @Nullable JsonNode question) implements Update {}

        /** @param by null if nobody answered. A guest is not told a user's name */
        @JsonTypeName("approval.answered")
        record Answered(
                String id, boolean approved, @Nullable String by) implements Update {}
    }

    /** @param messages the replies of this turn */
    public record Result(
            UUID run,
            Run.Status status,
            @Nullable String terminationReason,
            List<JsonNode> messages,
            TurnEnding.@Nullable TurnError error,
            JsonNode usage) {}

    private final RunFollower follower;
    private final ChatUser chatUser;
    private final String lastNode;
    private final Set<String> speaking = new HashSet<>();
    private final Map<String, String> labels = new HashMap<>();
    private final List<JsonNode> replies = new ArrayList<>();
    private Event.@Nullable AgentFinished lastAgent;
    private DeferredMessages deferred = DeferredMessages.NONE;
    private boolean waiting;

    /** Whether the action's last node is an agent that appends no messages, so that its replies are the answer. */
    private boolean lastNodeAnswers;

    ChatTurn(RunFollower follower, ChatUser chatUser, String lastNode) {
        this.lastNode = lastNode;
        this.follower = follower;
        this.chatUser = chatUser;
    }

    public UUID run() {
        return follower.runId();
    }

    public boolean hasEnded() {
        return follower.hasEnded();
    }

    /** The next updates. The list is empty if none come within a short wait. */
    public List<Update> next() throws InterruptedException {
        return follower.next().stream().flatMap(this::toUpdates).toList();
    }

    private Stream<Update> toUpdates(RunUpdate update) {
        return switch (update) {
            case RunUpdate.TextDelta delta
            when isOfSpeakingAgent(delta.path(), 1) -> Stream.of(new Update.Text(delta.text()));
            case RunUpdate.TextWithdrawn withdrawn
            when isOfSpeakingAgent(withdrawn.path(), 1) -> Stream.of(new Update.Withdrawn());
            case RunUpdate.Logged logged -> {
                track(logged.path(), logged.event());
                Update own = toUpdate(logged.path(), logged.event());
                // A reply that is not saved is an answer too.
                DeferredMessages.Outcome outcome = deferred.after(
                        own instanceof Update.Added(JsonNode message)
                                ? new Event.MessageAdded(message)
                                : logged.event());
                deferred = outcome.rest();
                List<Update> updates = Stream.concat(
                                outcome.due().stream().<Update>map(Update.Added::new), Stream.ofNullable(own))
                        .toList();
                for (Update one : updates)
                    if (one instanceof Update.Added(JsonNode message) && MessageClass.hasRole(message, "assistant"))
                        replies.add(message);
                yield updates.stream();
            }
            default -> Stream.empty();
        };
    }

    private void track(String path, Event event) {
        switch (event) {
            case Event.RunWaiting _ -> waiting = true;
            case Event.RunQueued _,
                    Event.RunContinued _,
                    Event.RunReleased _,
                    Event.RunResumed _,
                    Event.RunFinished _ -> waiting = false;
            case Event.AgentStarted agent -> {
                if (!agent.speaks() && path.equals(lastNode) && replies.isEmpty()) lastNodeAnswers = true;
                if (agent.speaks() || (lastNodeAnswers && path.equals(lastNode))) speaking.add(path);
            }
            case Event.AgentFinished agent when speaking.isEmpty() || speaking.contains(path) -> lastAgent = agent;
            default -> {}
        }
    }

    private @Nullable Update toUpdate(String path, Event event) {
        return switch (event) {
            case Event.MessageAdded(JsonNode message) -> new Update.Added(message);
            case Event.ModelReplied replied
            when lastNodeAnswers && isOfSpeakingAgent(path, 1) ->
                unsaved(replied.reply().text());
            // An agent's question to the person is not part of any reply's text.
            case Event.AgentFinished agent
            when lastNodeAnswers
                    && path.equals(lastNode)
                    && agent.terminationReason().equals(TerminationReason.USER_INPUT.toString()) ->
                unsaved(agent.lastMessage());
            // A question is a message of its own.
            case Event.ToolStarted tool
            when isOfSpeakingAgent(path, 2) && !tool.name().equals("ask_user") -> {
                labels.put(path, tool.label());
                yield new Update.ToolStarted(callId(path), tool.label());
            }
            case Event.ToolFinished tool
            when labels.containsKey(path) ->
                new Update.ToolFinished(
                        callId(path), requireNonNull(labels.remove(path)), tool.error() != null, tool.table());
            case Event.GoalChecked checked when checked.ofChat() -> new Update.Checked();
            case Event.RunsStarted _ -> new Update.Delegated();
            case Event.ApprovalRequested(UUID id, ApprovalQuestion question, Instant _, long _) ->
                new Update.Asked(
                        id.toString(),
                        question.approvers().isEmpty()
                                ? Json.of(question)
                                        .asObject()
                                        .retain("label", "message", "tool", "input", "changes", "unvouched", "editable")
                                : null);
            case Event.ApprovalAnswered(UUID id, ApprovalDecision decision, long _)
            when id != null ->
                new Update.Answered(
                        id.toString(),
                        decision.approved(),
                        decision.by() == null || chatUser.guest() == null ? decision.by() : "someone");
            default -> null;
        };
    }

    private static String callId(String path) {
        return ChatAccess.hash(path).substring(0, 12);
    }

    /** @param below how many segments the path has below its agent's: one for a reply, and two for a tool call */
    private boolean isOfSpeakingAgent(String path, int below) {
        return speaking.contains(
                Json.outwards("/" + path).skip(below).findFirst().orElse("/").substring(1));
    }

    private static @Nullable Update unsaved(@Nullable String text) {
        return text == null || text.isBlank() ? null : new Update.Added(reply(text));
    }

    private static JsonNode reply(String text) {
        return MessageClass.shown(Json.object().put("role", "assistant").put("content", text));
    }

    /** Blocks until the run has ended, or waits for long. */
    public Result await() throws InterruptedException {
        while (!hasEnded() && !waiting) next();
        return result();
    }

    /** The result so far. An action that appends no message answers with the last text of its last agent. */
    public Result result() {
        Run run = follower.summary();
        List<JsonNode> messages = new ArrayList<>(replies);
        if (run.status() == Run.Status.SUCCEEDED && lastAgent != null) {
            String last = lastAgent.lastMessage();
            if (last != null && replies.stream().noneMatch(MessageClass::isAnswer)) messages.addFirst(reply(last));
            TerminationReason reason =
                    TerminationReason.of(lastAgent.terminationReason()).orElseThrow();
            // An agent that appends leaves this notice itself.
            if (messages.isEmpty()
                    || (lastNodeAnswers
                            && reason.isLimit()
                            && messages.stream().noneMatch(one -> one.has(MessageClass.UNFINISHED))))
                messages.add(MessageClass.shown(MessageClass.noAnswer(NoAnswerText.of(reason, false, last != null))));
        }
        return new Result(
                run.id(),
                run.status(),
                lastAgent == null ? null : lastAgent.terminationReason(),
                messages,
                TurnEnding.of(run, chatUser.guest() != null).error(),
                Conversations.shown(run.usage(), chatUser));
    }

    @Override
    public void close() {
        follower.close();
    }
}
