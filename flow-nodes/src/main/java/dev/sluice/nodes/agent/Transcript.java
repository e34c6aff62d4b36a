package dev.sluice.nodes.agent;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.flow.Chatting;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Scope;
import dev.sluice.flow.local.Held;
import dev.sluice.flow.local.Source;
import dev.sluice.model.Message;
import dev.sluice.model.Reply;
import dev.sluice.model.ToolCall;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Reads a conversation's earlier messages from their data source, and adds this turn's to it. */
final class Transcript {
    private record Stored(String role, String content, JsonNode trace, List<Chatting.Attachment> attachments) {}

    private final @Nullable History history;
    private final Frame frame;
    private final @Nullable String traceProperty;

    /** Set if this agent talks to the person in a chat. */
    private final @Nullable Chatting chat;
    /** The calls since the last message that was added. */
    private ArrayNode rounds = Json.array();

    private int added;
    private String lastId = "";

    /** @param history null for an agent that has one turn */
    Transcript(@Nullable History history, Frame frame) {
        this.history = history;
        this.frame = frame;
        traceProperty = history == null ? null : history.trace(frame.context()).orElse(null);
        chat = history == null || !history.append()
                ? null
                : frame.chat(history.messages().name()).orElse(null);
    }

    boolean speaks() {
        return chat != null;
    }

    /** Those of the message that this turn answers. */
    List<Chatting.Attachment> attachments() {
        return chat == null ? List.of() : chat.attachments();
    }

    /** Adds the earlier messages to the list, and tells of each attachment when its place there has come. */
    void readInto(List<Message> messages, Consumer<Chatting.Attachment> attach) {
        if (history == null) return;
        Stored[] stored = frame.read("history", Stored[].class, (scope, database) -> {
            Source source = scope.source(history.messages().name());
            return source.sorted(source.all(), history.sort().resolve(scope, source), database).stream()
                    .map(Held::object)
                    .map(message -> new Stored(
                            message.path(history.roleProperty().name())
                                    .stringValue("")
                                    .strip()
                                    .toLowerCase(Locale.ROOT),
                            message.path(history.contentProperty().name()).stringValue(""),
                            traceProperty == null ? Json.NULL : message.path(traceProperty),
                            history.isOfMessages(frame.context())
                                    ? Attachments.in(message.path(MessageClass.ATTACHMENTS))
                                    : List.of()))
                    .toArray(Stored[]::new);
        });
        if (history.sort().json().template().equals(Json.array()))
            frame.log(
                    "unsorted",
                    new Event.Warning(
                            "The conversation has no sort, so its messages are taken in the order they were created."));
        Map<Boolean, List<Stored>> byKnown = Stream.of(stored)
                .collect(Collectors.partitioningBy(message -> message.role().matches("user|assistant")));
        List<Stored> dropped = requireNonNull(byKnown.get(false));
        if (!dropped.isEmpty()) {
            String roles = dropped.stream()
                    .map(message -> Json.quoted(Json.of(message.role())))
                    .distinct()
                    .limit(5)
                    .collect(joining(", "));
            frame.log(
                    "dropped",
                    new Event.Warning("Left out of the conversation: %s whose role is not user or assistant but %s."
                            .formatted(Texts.count(dropped.size(), "message"), roles)));
        }
        List<Stored> known = requireNonNull(byKnown.get(true));
        for (Stored message : known) {
            // A history that was read with a limit may begin with calls, and Gemini wants a user's message before
            // those.
            if (messages.isEmpty()
                    && !message.role().equals("user")
                    && !(message.trace().path("before").isEmpty()
                            && message.trace().path("after").isEmpty()))
                messages.add(new Message.FromUser("(The start of this conversation is left out.)"));
            replay(message.trace().path("before"), messages);
            message.attachments().forEach(attach);
            if (!message.content().isBlank())
                messages.add(
                        message.role().equals("user")
                                ? new Message.FromUser(message.content())
                                : Reply.of(message.content(), List.of()));
            replay(message.trace().path("after"), messages);
        }
    }

    /** A trace is stored data that anyone may have changed, so whatever is in it becomes calls that each have a result. */
    private static void replay(JsonNode rounds, List<Message> messages) {
        for (JsonNode round : rounds) {
            List<Message.Result> results = new ArrayList<>();
            for (JsonNode used : round) {
                if (!used.path("name").isString()
                        || used.path("result").stringValue("").isBlank()) continue;
                // New ids, as the provider may be another now, and each has its own rules for them.
                var call = ToolCall.of(
                        "h%08d".formatted(messages.size() + results.size()),
                        used.path("name").stringValue(),
                        used.path("input"),
                        null);
                results.add(new Message.Result(
                        call,
                        used.path("result").stringValue(),
                        used.path("failed").booleanValue(false)));
            }
            if (results.isEmpty()) continue;
            // Text straight before calls was said in the same reply.
            String text = !messages.isEmpty() && messages.getLast() instanceof Reply
                    ? ((Reply) messages.removeLast()).text()
                    : "";
            messages.add(
                    Reply.of(text, results.stream().map(Message.Result::call).toList()));
            messages.addAll(results);
        }
    }

    /** A question becomes a message of its own, so its call is left out. */
    void trace(List<Toolbox.Used> calls) {
        if (traceProperty == null) return;
        ArrayNode round = Json.array();
        for (Toolbox.Used used : calls) {
            Message.Result result = used.result();
            if (!result.failed() && result.call().name().equals("ask_user")) continue;
            ObjectNode call = round.addObject()
                    .put("name", result.call().name())
                    .set("input", result.call().inputToSendBack())
                    .put("result", result.text())
                    .put("failed", result.failed());
            if (speaks()) call.put("label", used.label());
        }
        if (!round.isEmpty()) rounds.add(round);
    }

    void appendTask(String text) {
        append(values("user", text, attachments(), false));
    }

    void appendReply(String text, boolean isQuestion) {
        append(values("assistant", text, List.of(), isQuestion));
    }

    private void append(JsonNode values) {
        if (history == null || !history.append()) return;
        rounds = Json.array();
        lastId = frame.step("message" + ++added, String.class, scope -> add(scope, values));
    }

    /** Takes what has been sent to the chat meanwhile, and appends it in the same commit, so that none is lost between the two. */
    List<Chatting.Sent> appendQueued(Frame turn) {
        if (chat == null || chat.conversation() == null) return List.of();
        Joined joined = turn.write("steer", Joined.class, (scope, _) -> {
            List<Chatting.Sent> queued = scope.takeQueued();
            String last = lastId;
            for (int i = 0; i < queued.size(); i++) {
                ObjectNode values =
                        values("user", queued.get(i).text(), queued.get(i).attachments(), false);
                last = add(scope, i == 0 ? values : values.without(requireNonNull(traceProperty)));
            }
            return new Joined(queued, last);
        });
        if (!joined.messages().isEmpty()) rounds = Json.array();
        lastId = joined.lastId();
        return joined.messages();
    }

    private record Joined(List<Chatting.Sent> messages, String lastId) {}

    private ObjectNode values(String role, String text, List<Chatting.Attachment> attachments, boolean isQuestion) {
        if (history == null) return Json.object();
        // A model can say what PostgreSQL can't hold.
        ObjectNode values = Json.object()
                .put(history.roleProperty().name(), role)
                .put(history.contentProperty().name(), text.replaceAll("[\\x00\\p{Cs}]", "\uFFFD"));
        if (!attachments.isEmpty()) values.set(MessageClass.ATTACHMENTS, Json.of(attachments));
        if (traceProperty != null && !rounds.isEmpty())
            values.withObjectProperty(traceProperty).set("before", rounds);
        if (traceProperty != null && isQuestion && speaks())
            values.withObjectProperty(traceProperty).put("question", true);
        return values;
    }

    private String add(Scope scope, JsonNode values) {
        Source source = scope.source(requireNonNull(history).messages().name());
        Held message = Held.created(
                source.table(), values, ValueType.Spelling.EXACT, scope.newId(), scope.now(), scope.caller());
        source.add(List.of(message));
        return message.id();
    }

    /** Calls that no message followed, as when a limit stopped the agent, are kept with the last message. */
    void end() {
        if (history == null || traceProperty == null || rounds.isEmpty()) return;
        String property = traceProperty;
        frame.step("trace", scope -> {
            Source source = scope.source(history.messages().name());
            source.find(lastId).ifPresent(last -> {
                ObjectNode trace = Json.object()
                        .set("before", last.object().path(property).get("before"))
                        .set("question", last.object().path(property).get("question"))
                        .set("after", rounds)
                        .removeNulls();
                source.update(List.of(last), Json.object().set(property, trace));
            });
        });
    }
}
