package dev.sluice.nodes.agent.history;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.MessageClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.Event;
import dev.sluice.flow.Event.MessageDeferred.Unless;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Goal;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.Scope;
import dev.sluice.flow.TerminationReason;
import dev.sluice.flow.provenance.BindingLabels;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.Provenance;
import dev.sluice.flow.provenance.Reading;
import dev.sluice.flow.team.TaskFile;
import dev.sluice.flow.variable.DataSourceAccess;
import dev.sluice.flow.variable.TrackedObject;
import dev.sluice.model.Message;
import dev.sluice.nodes.agent.call.ToolCaller;
import dev.sluice.nodes.agent.context.ContextMessages;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.ValueType;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Adds an agent's messages to its conversation's data source, each with the trace of what led to it. */
public final class HistoryWriter {
    private final @Nullable History history;
    private final Frame frame;
    private final Provenance provenance;
    private final @Nullable String traceProperty;

    /** Set if this agent talks to the person in a chat. */
    private final @Nullable ChatContext chat;
    /** The calls since the last message that was added. */
    private ArrayNode rounds = Json.array();

    private @Nullable JsonNode summary;
    /** Set once the agent has its tools, unless 0.1.0 began the run. */
    private @Nullable TraceFilter filter;

    /** Whether the agent has said anything since the person's last message. */
    private boolean hasSpoken;

    private int added;
    private String lastId = "";

    /** @param history null for an agent that has one turn */
    public HistoryWriter(@Nullable History history, Frame frame, Provenance provenance) {
        this.provenance = provenance;
        this.history = history;
        this.frame = frame;
        traceProperty = history == null ? null : history.trace(frame.context()).orElse(null);
        chat = history == null || !history.append()
                ? null
                : frame.chat(history.messages().name()).orElse(null);
    }

    public boolean speaks() {
        return chat != null;
    }

    public boolean hasLaterTurns() {
        return chat != null && chat.conversation() != null;
    }

    /** The chat context, which has the attachments and the note of the message that started this turn. */
    public Optional<ChatContext> opening() {
        return Optional.ofNullable(chat);
    }

    public void readInto(ContextMessages messages, Consumer<TaskFile> attach, TraceFilter present) {
        if (frame.format() != RunFormat.V1) filter = present;
        if (history != null)
            new HistoryReader(history, traceProperty, frame, filter).readInto(messages, attach, provenance);
    }

    /** That of what the person in its chat says. */
    public Label labelOfMessages() {
        return new BindingLabels(frame).ofMessagesIn(requireNonNull(chat).messages());
    }

    public Schema schema() {
        return frame.context().catalog().schema();
    }

    public Optional<Goal> goal(Frame check) {
        if (!hasLaterTurns()) return Optional.empty();
        return Stream.of(check.step(
                        "goal",
                        Goal[].class,
                        scope -> scope.chats().goal().stream().toArray(Goal[]::new)))
                .findFirst();
    }

    /** Stores the summary with the next message, so that later turns needn't write it again. */
    public void keepSummary(String text, String before) {
        ObjectNode kept = Json.object().put("text", text).put("before", before);
        summary = filter == null ? kept : kept.set(TraceFilter.FUNCTIONS, filter.functions());
    }

    /** A question becomes a message of its own, so its call is left out. */
    public void trace(List<ToolCaller.FinishedCall> calls) {
        if (traceProperty == null) return;
        ArrayNode round = Json.array();
        for (ToolCaller.FinishedCall used : calls) {
            Message.Result result = used.result();
            if (!result.failed() && result.call().name().equals("ask_user")) continue;
            ObjectNode call = round.addObject()
                    .put("name", result.call().name())
                    .set("input", result.call().inputToSendBack())
                    .put("result", result.text())
                    .put("failed", result.failed());
            if (speaks()) call.put("label", used.label());
            if (speaks() && used.logged().table() != null)
                call.set(MessageClass.TABLE, Json.of(used.logged().table()));
            if (keepsUnfinished() && used.isCutShort())
                call.put("label", used.label() + " (stopped under way, so it may have been done)")
                        .put(
                                "result",
                                result.text()
                                        + " It had begun and may have taken effect, so check before you repeat it.");
            if (filter != null) call.set(HistoryProvenance.KEY, Json.of(used.reading()));
        }
        if (!round.isEmpty()) rounds.add(round);
    }

    /** Gives its id, if it is kept. */
    public Optional<String> appendTask(String text, Reading reading) {
        append(marked(chat == null ? values("user", text) : values(text, chat.attachments(), chat.aside()), reading));
        return Optional.of(lastId).filter(id -> !id.isEmpty());
    }

    public void appendReply(String text, boolean isQuestion) {
        hasSpoken = true;
        ObjectNode values = values("assistant", text);
        if (traceProperty != null && isQuestion && speaks())
            values.withObjectProperty(traceProperty).put("question", true);
        append(marked(values, Reading.NOTHING));
    }

    private ObjectNode marked(ObjectNode values, Reading content) {
        return filter == null ? values : marking(values, content);
    }

    private ObjectNode marking(ObjectNode values, Reading content) {
        if (traceProperty != null)
            values.withObjectProperty(traceProperty)
                    .set(HistoryProvenance.KEY, Json.of(new HistoryProvenance.Mark(content, provenance.read())));
        return values;
    }

    private void append(JsonNode values) {
        if (history == null || !history.append()) return;
        rounds = Json.array();
        summary = null;
        lastId = frame.step("message" + ++added, String.class, scope -> add(scope, values));
    }

    /** Takes what has been sent to the chat meanwhile, and appends it in the same commit, so that none is lost between the two. */
    public List<ChatContext.QueuedMessage> appendQueued(Frame turn) {
        if (!hasLaterTurns()) return List.of();
        Joined joined = turn.write("steer", Joined.class, (scope, _) -> {
            List<ChatContext.QueuedMessage> queued = scope.chats().takeQueued();
            String last = lastId;
            for (int i = 0; i < queued.size(); i++) {
                ChatContext.QueuedMessage sent = queued.get(i);
                // The agent takes in the message only after this, and may stop before it adds another.
                boolean bringsMore = !sent.attachments().isEmpty() || (sent.isNotice() && !sent.isAboutAGoal());
                if (bringsMore) provenance.note(Label.PRIVATE);
                ObjectNode values =
                        marked(values(sent.text(), sent.attachments(), sent.aside()), Reading.of(labelOfMessages()));
                if (i > 0 && values.get(traceProperty) instanceof ObjectNode trace) trace.remove("before");
                last = add(scope, values);
            }
            return new Joined(queued, last);
        });
        if (!joined.messages().isEmpty()) {
            rounds = Json.array();
            hasSpoken = false;
        }
        lastId = joined.lastId();
        return joined.messages();
    }

    private record Joined(List<ChatContext.QueuedMessage> messages, String lastId) {}

    private ObjectNode values(
            String text, List<ChatContext.Attachment> attachments, ChatContext.@Nullable HiddenNote aside) {
        ObjectNode values = values("user", text);
        if (!attachments.isEmpty()) values.set(MessageClass.ATTACHMENTS, Json.of(attachments));
        if (traceProperty != null && aside != null)
            values.withObjectProperty(traceProperty)
                    // A goal may have been changed or stopped by the next turn.
                    .put("aside", aside.isAboutAGoal() ? null : aside.text())
                    .put(MessageClass.NOTICE, aside.isNotice());
        return values;
    }

    private ObjectNode values(String role, String text) {
        if (history == null) return Json.object();
        ObjectNode values = Json.object()
                .put(history.roleProperty().name(), role)
                .put(history.contentProperty().name(), Texts.storable(text));
        if (traceProperty != null && !rounds.isEmpty())
            values.withObjectProperty(traceProperty).set("before", rounds);
        if (traceProperty != null && summary != null)
            values.withObjectProperty(traceProperty).set(HistoryReader.SUMMARY, summary);
        return values;
    }

    /** Notes what the agent could see, in a trace that has something which a later turn shows to a model. */
    private void noteVisible(JsonNode trace) {
        if (filter != null
                && Stream.of("before", "after", "aside", HistoryReader.SUMMARY).anyMatch(trace::hasNonNull))
            trace.asObject().set(TraceFilter.VISIBLE, filter.visible());
    }

    private String add(Scope scope, JsonNode values) {
        if (traceProperty != null) noteVisible(values.path(traceProperty));
        DataSourceAccess source =
                scope.source(requireNonNull(history).messages().name());
        TrackedObject message = TrackedObject.created(source.dataClass(), values, ValueType.Spelling.EXACT, scope);
        source.add(List.of(message));
        return message.id();
    }

    /** Keeps the person's message although the agent could not begin, so that the next turn can answer it. */
    public void keepTask(String text, Reading reading) {
        // A notice goes back in the queue, where it keeps all that it brings.
        if (chat == null
                || !keepsUnfinished()
                || !hasLaterTurns()
                || (chat.aside() != null && chat.aside().isNotice())) return;
        ObjectNode values = marking(values(text, chat.attachments(), chat.aside()), reading);
        frame.step("task", Event.MessageDeferred.class, scope -> chat.defer(values, Unless.TAKEN, null, scope));
    }

    /**
     * @param fails whether the agent's node fails
     * @param partial the start of a reply that never became whole
     */
    public void end(TerminationReason reason, boolean fails, String partial) {
        keepLastCalls();
        if (!keepsUnfinished()) return;
        new UnfinishedTurn(reason, fails, rounds, hasSpoken)
                .keep(partial, requireNonNull(chat), frame, values -> marking(values, Reading.NOTHING));
    }

    private boolean keepsUnfinished() {
        return speaks() && !frame.format().isBefore(RunFormat.V3);
    }

    /** The model gets the calls that no message followed, as when a limit stopped the agent, with the last message. */
    private void keepLastCalls() {
        if (history == null || traceProperty == null || (rounds.isEmpty() && summary == null)) return;
        String property = traceProperty;
        frame.step("trace", scope -> {
            DataSourceAccess source = scope.source(history.messages().name());
            source.find(lastId).ifPresent(last -> {
                ObjectNode trace = Json.object();
                last.object().path(property).forEachEntry(trace::set);
                if (!rounds.isEmpty()) trace.set("after", rounds);
                if (summary != null) trace.set(HistoryReader.SUMMARY, summary);
                noteVisible(trace);
                source.update(List.of(last), Json.object().set(property, trace));
            });
        });
    }
}
