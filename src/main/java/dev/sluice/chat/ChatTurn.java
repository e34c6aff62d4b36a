package dev.sluice.chat;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.TerminationReason;
import dev.sluice.run.RunFollower;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Json;
import dev.sluice.value.SchemaName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A run as the person in the chat sees it: the words of the agents that speak to them, and no prompt or tool data. */
@SchemaName("Turn")
public final class ChatTurn implements AutoCloseable {
    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
    public sealed interface Update {
        @JsonTypeName("text.delta")
        record Text(String text) implements Update {}

        /** The reply is being asked for again, so its pieces so far don't count. */
        @JsonTypeName("text.withdrawn")
        record Withdrawn() implements Update {}

        @JsonTypeName("message")
        record Added(JsonNode message) implements Update {}

        /** @param call the same when it has finished */
        @JsonTypeName("tool.started")
        record ToolStarted(String call, String label) implements Update {}

        @JsonTypeName("tool.finished")
        record ToolFinished(String call, String label, boolean failed) implements Update {}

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
    private JsonNode lastAgent = Json.object();
    private boolean waiting;

    /** Set once that node is found to be an agent that answers, though it appends nothing. */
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

    /** After a short wait there may be none. */
    public List<Update> next() throws InterruptedException {
        return follower.next().stream()
                .flatMap(event -> toUpdate(event).stream())
                .toList();
    }

    private Optional<Update> toUpdate(JsonNode event) {
        String path = event.path("path").stringValue("");
        String type = event.path("type").stringValue("");
        if (type.startsWith("run.")) waiting = type.equals("run.waiting");
        if (type.equals("agent.started")) {
            boolean appends = event.path("speaks").booleanValue(false);
            if (!appends && path.equals(lastNode) && replies.isEmpty()) lastNodeAnswers = true;
            if (appends || (lastNodeAnswers && path.equals(lastNode))) speaking.add(path);
        }
        if (type.equals("agent.finished") && (speaking.isEmpty() || speaking.contains(path))) lastAgent = event;
        return Optional.ofNullable(
                switch (type) {
                    case "text.delta" ->
                        isOfSpeakingAgent(path, 1)
                                ? new Update.Text(event.path("text").stringValue())
                                : null;
                    case "text.withdrawn" -> isOfSpeakingAgent(path, 1) ? new Update.Withdrawn() : null;
                    case "message.added" -> added(event.path("message"));
                    case "model.replied" ->
                        lastNodeAnswers && isOfSpeakingAgent(path, 1) ? unsaved(event.path("text")) : null;
                    // A question is in no reply's text.
                    case "agent.finished" ->
                        lastNodeAnswers
                                        && path.equals(lastNode)
                                        && event.path("terminationReason")
                                                .stringValue("")
                                                .equals(TerminationReason.USER_INPUT.toString())
                                ? unsaved(event.path("lastMessage"))
                                : null;
                    case "tool.started" -> {
                        // A question is a message of its own.
                        if (!isOfSpeakingAgent(path, 2)
                                || event.path("name").stringValue("").equals("ask_user")) yield null;
                        labels.put(path, event.path("label").stringValue(""));
                        yield new Update.ToolStarted(
                                ChatAccess.hash(path).substring(0, 12), requireNonNull(labels.get(path)));
                    }
                    case "tool.finished" ->
                        labels.containsKey(path)
                                ? new Update.ToolFinished(
                                        ChatAccess.hash(path).substring(0, 12),
                                        requireNonNull(labels.remove(path)),
                                        event.path("failed").booleanValue(false))
                                : null;
                    case "goal.checked" -> event.path("ofChat").booleanValue(false) ? new Update.Checked() : null;
                    case "runs.started" -> new Update.Delegated();
                    case "approval.requested" ->
                        new Update.Asked(
                                event.path("id").stringValue(),
                                event.path("approvers").isEmpty()
                                        ? Json.object()
                                                .setAll(event.asObject())
                                                .retain("label", "message", "input", "changes")
                                        : null);
                    case "approval.answered" ->
                        event.path("id").isString()
                                ? new Update.Answered(
                                        event.path("id").stringValue(),
                                        event.path("approved").booleanValue(),
                                        event.path("by")
                                                .stringValueOpt()
                                                .map(name -> chatUser.guest() == null ? name : "someone")
                                                .orElse(null))
                                : null;
                    default -> null;
                });
    }

    /** @param below how far under its agent's path it is: a reply by one step, and a call by two */
    private boolean isOfSpeakingAgent(String path, int below) {
        return speaking.contains(
                Json.outwards("/" + path).skip(below).findFirst().orElse("/").substring(1));
    }

    private Update added(JsonNode message) {
        if (message.path("role").stringValue("").equalsIgnoreCase("assistant")) replies.add(message);
        return new Update.Added(message);
    }

    private @Nullable Update unsaved(JsonNode text) {
        return text.stringValue("").isBlank() ? null : added(reply(text));
    }

    private static JsonNode reply(JsonNode text) {
        return MessageClass.shown(Json.object().put("role", "assistant").set("content", text));
    }

    /** Blocks until the run has ended, or waits for long. */
    public Result await() throws InterruptedException {
        while (!hasEnded() && !waiting) next();
        return result();
    }

    /** As things stand. An action that appends no message answers with its last agent's last text. */
    public Result result() {
        Run run = follower.summary();
        List<JsonNode> messages = new ArrayList<>(replies);
        if (replies.stream().allMatch(reply -> reply.has("notice"))
                && run.status() == Run.Status.SUCCEEDED
                && lastAgent.path("lastMessage").isString()) messages.addFirst(reply(lastAgent.get("lastMessage")));
        return new Result(
                run.id(),
                run.status(),
                lastAgent.path("terminationReason").stringValue(null),
                messages,
                TurnEnding.of(run, chatUser.guest() != null).error(),
                Conversations.shown(run.usage(), chatUser));
    }

    @Override
    public void close() {
        follower.close();
    }
}
