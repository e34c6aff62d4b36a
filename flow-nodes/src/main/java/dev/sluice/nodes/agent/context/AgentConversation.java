package dev.sluice.nodes.agent.context;

import dev.sluice.data.DataReader;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Goal;
import dev.sluice.flow.RunFormat;
import dev.sluice.flow.TerminationReason;
import dev.sluice.flow.provenance.Label;
import dev.sluice.flow.provenance.Provenance;
import dev.sluice.flow.provenance.Reading;
import dev.sluice.flow.team.TaskFile;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.model.Reply;
import dev.sluice.model.TextListener;
import dev.sluice.model.Usage;
import dev.sluice.nodes.agent.call.ToolCaller;
import dev.sluice.nodes.agent.history.History;
import dev.sluice.nodes.agent.history.HistoryReader;
import dev.sluice.nodes.agent.history.HistoryWriter;
import dev.sluice.nodes.agent.history.TraceFilter;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What an agent has said and done so far. After a crash it is built up again from what the verbs return. */
public final class AgentConversation {
    private static final int MAX_RESPONSE_LENGTH = 1_000_000;

    /** A history is stored once already, so the log shows only its end. */
    private static final int LOGGED_HISTORY = 40;

    private final HistoryWriter historyWriter;
    private final Provenance provenance;
    private final RunFormat format;
    private final List<Event.Said> unlogged = new ArrayList<>();
    private final ContextMessages messages = new ContextMessages();
    private final PartialReply partial = new PartialReply();

    private final List<String> response = new ArrayList<>();
    private final List<Event.ToolFinished> log = new ArrayList<>();
    // What this iteration's calls have brought so far.
    private final List<ToolCaller.FinishedCall> results = new ArrayList<>();
    private final List<Runnable> opened = new ArrayList<>();
    private final List<String> questions = new ArrayList<>();

    private int earlierMessages;
    private int roomInResponse = MAX_RESPONSE_LENGTH;
    private @Nullable String lastMessage;
    private JsonNode output = Json.NULL;
    private int iterations;
    private int failuresInARow;

    private final List<TaskFile> attachments = new ArrayList<>();
    private Usage lastUsage = Usage.NONE;
    private Message task = new Message.FromUser("");

    /** @param history null for an agent that has one turn */
    public AgentConversation(@Nullable History history, Frame frame) {
        provenance = new Provenance(frame);
        format = frame.format();
        historyWriter = new HistoryWriter(history, frame, provenance);
    }

    public Provenance provenance() {
        return provenance;
    }

    /** @param handed the files that come with the task */
    public void begin(String text, Reading reading, List<TaskFile> handed, TraceFilter filter) {
        historyWriter.readInto(messages, this::attach, filter);
        earlierMessages = messages.list().size();
        for (Message earlier :
                messages.list().subList(Math.max(0, earlierMessages - LOGGED_HISTORY), earlierMessages)) {
            if (earlier instanceof Message.FromUser user) unlogged.add(new Event.Said("user", user.text()));
            if (earlier instanceof Reply reply && !reply.text().isBlank())
                unlogged.add(new Event.Said("assistant", reply.text()));
        }
        handed.forEach(this::attach);
        historyWriter.opening().ifPresent(chat -> prepare(chat.attachments(), chat.aside()));
        task = new Message.FromUser(text);
        messages.add(task);
        provenance.add("the task", reading, Json.of(text));
        historyWriter.appendTask(text, reading).ifPresent(messages::markStored);
    }

    /** In place of {@link #begin}, for an agent that could not get its tools. */
    public void keepTask(String text, Reading reading) {
        historyWriter.keepTask(text, reading);
    }

    /** Adds the messages that the person has sent since the last model request. */
    public void addQueuedMessages(Frame turn) {
        for (ChatContext.QueuedMessage sent : historyWriter.appendQueued(turn)) {
            prepare(sent.attachments(), sent.aside());
            provenance.add("a message", historyWriter.labelOfMessages(), sent.text());
            add(new Event.Said("user", sent.text()));
        }
    }

    private void prepare(List<ChatContext.Attachment> files, ChatContext.@Nullable HiddenNote aside) {
        files.stream().map(TaskFile::of).forEach(this::attach);
        if (aside == null) return;
        if (aside.isAboutAGoal()) provenance.add("the goal", historyWriter.labelOfMessages(), aside.text());
        else provenance.add("what a worker found", Label.PRIVATE, aside.text());
        tell(aside.text());
    }

    private void attach(TaskFile file) {
        attachments.add(file);
        provenance.note(Label.PRIVATE);
        messages.addFile(
                file.name(),
                (database, model) -> Attachments.load(
                        file,
                        Attachments.shownOf(attachments, format).contains(file),
                        historyWriter.schema(),
                        model,
                        database));
    }

    /** Those of the task and of the person's messages. */
    public List<TaskFile> attachments() {
        return attachments;
    }

    /** Where the latest reply is, or the task if that came after it. */
    int latestStart() {
        List<Message> all = messages.list();
        int at = all.size() - 1;
        while (at > 0 && !(all.get(at) instanceof Reply) && !isTask(all.get(at))) at--;
        return at;
    }

    @SuppressWarnings("ReferenceEquality") // an earlier message may say the same
    private boolean isTask(Message message) {
        return message == task;
    }

    private boolean hasTaskBefore(int position) {
        return messages.list().subList(0, position).stream().anyMatch(this::isTask);
    }

    /** How many characters a summary of the messages before that position would replace. */
    long gainBefore(int position) {
        return messages.characters(0, position) - (hasTaskBefore(position) ? task.characters() : 0);
    }

    /** Replaces the messages before that position with a summary. The task is kept word for word. */
    void summarise(int upTo, String summary) {
        messages.storedIdAt(upTo).ifPresent(id -> historyWriter.keepSummary(summary, id));
        Message told = HistoryReader.summary(summary);
        messages.replaceStart(upTo, hasTaskBefore(upTo) ? List.of(told, task) : List.of(told));
    }

    public Optional<Goal> goal(Frame frame) {
        return historyWriter.goal(frame);
    }

    /** In a chat, what is streamed of a reply stays if the rest never comes. */
    public TextListener keepingPartial(TextListener shown) {
        return speaks() ? partial.keeping(shown) : shown;
    }

    public void add(Reply reply) {
        partial.clear();
        messages.add(reply);
        iterations++;
        lastUsage = reply.usage();
        if (reply.text().isBlank()) return;
        if (roomInResponse > 0) response.add(Texts.head(reply.text(), roomInResponse));
        roomInResponse -= Math.min(roomInResponse, reply.text().length());
        say(reply.text(), false);
    }

    public void add(ToolCaller.FinishedCall used) {
        messages.add(used.result());
        results.add(used);
        log.add(used.logged());
        failuresInARow = used.result().failed() ? failuresInARow + 1 : 0;
    }

    public void show(String name, BiFunction<DataReader, Model, Message> file) {
        opened.add(() -> messages.addFile(name, file));
    }

    public void ask(String question) {
        questions.add(question);
    }

    /** Files and questions come after every result, as providers want results straight after their calls. */
    public void endIteration() {
        historyWriter.trace(results);
        results.clear();
        opened.forEach(Runnable::run);
        opened.clear();
        questions.forEach(question -> say(question, true));
    }

    private void say(String text, boolean isQuestion) {
        lastMessage = text;
        historyWriter.appendReply(text, isQuestion);
    }

    /** Adds a user message for the model without storing it in the history, such as a correction from Sluice. */
    public void tell(String text) {
        add(new Event.Said("user", text, format != RunFormat.V1));
    }

    private void add(Event.Said said) {
        messages.add(new Message.FromUser(said.text()));
        unlogged.add(said);
    }

    /** The messages that the model is about to see and that no event has logged yet. */
    public List<Event.Said> takeUnlogged() {
        List<Event.Said> taken = List.copyOf(unlogged);
        unlogged.clear();
        return taken;
    }

    public void setOutput(JsonNode parsed) {
        output = parsed;
    }

    /** @param fails whether the agent's node fails */
    public void end(TerminationReason reason, boolean fails) {
        historyWriter.trace(results);
        results.clear();
        historyWriter.end(reason, fails, partial.text());
    }

    public ContextMessages messages() {
        return messages;
    }

    public boolean speaks() {
        return historyWriter.speaks();
    }

    public boolean hasLaterTurns() {
        return historyWriter.hasLaterTurns();
    }

    public Usage lastUsage() {
        return lastUsage;
    }

    public int earlierMessages() {
        return earlierMessages;
    }

    public boolean awaitsUser() {
        return !questions.isEmpty();
    }

    public List<String> response() {
        return response;
    }

    public List<Event.ToolFinished> log() {
        return log;
    }

    @Nullable
    public String lastMessage() {
        return lastMessage;
    }

    public JsonNode output() {
        return output;
    }

    public int iterations() {
        return iterations;
    }

    public int failuresInARow() {
        return failuresInARow;
    }
}
