package dev.sluice.nodes.agent;

import dev.sluice.data.Reads;
import dev.sluice.flow.Chatting;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.model.Reply;
import dev.sluice.model.Usage;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What an agent has said and done so far. After a crash it is built up again from what the verbs return. */
final class Conversation {
    private static final int MAX_RESPONSE_LENGTH = 1_000_000;

    /** A history is stored once already, so the log shows only its end. */
    private static final int LOGGED_HISTORY = 40;

    private final Transcript transcript;
    private final List<Event.Said> unlogged = new ArrayList<>();
    private final List<Message> messages = new ArrayList<>();
    /** Files' bytes are not in the journal, so each is loaded when a model is first about to see it. By position. */
    private final Map<Integer, Function<Reads, Message>> unloaded = new HashMap<>();

    private final List<String> response = new ArrayList<>();
    private final List<Event.ToolFinished> log = new ArrayList<>();
    // What this iteration's calls have brought so far.
    private final List<Toolbox.Used> results = new ArrayList<>();
    private final List<Function<Reads, Message>> opened = new ArrayList<>();
    private final List<String> questions = new ArrayList<>();

    private int earlierMessages;
    private int roomInResponse = MAX_RESPONSE_LENGTH;
    private @Nullable String lastMessage;
    private JsonNode output = Json.NULL;
    private int iterations;
    private int failuresInARow;

    private final List<Chatting.Attachment> attachments = new ArrayList<>();
    private final Model model;
    private Usage lastUsage = Usage.NONE;

    Conversation(Transcript transcript, Model model) {
        this.model = model;
        this.transcript = transcript;
    }

    void begin(String task) {
        transcript.readInto(messages, this::attach);
        earlierMessages = messages.size();
        for (Message earlier : messages.subList(Math.max(0, earlierMessages - LOGGED_HISTORY), earlierMessages)) {
            if (earlier instanceof Message.FromUser user && !user.text().isEmpty())
                unlogged.add(new Event.Said("user", user.text()));
            if (earlier instanceof Reply reply && !reply.text().isBlank())
                unlogged.add(new Event.Said("assistant", reply.text()));
        }
        transcript.attachments().forEach(this::attach);
        messages.add(new Message.FromUser(task));
        transcript.appendTask(task);
    }

    /** Lets in what the person has sent since the last reply was asked for. */
    void steer(Frame turn) {
        for (Chatting.Sent sent : transcript.appendQueued(turn)) {
            sent.attachments().forEach(this::attach);
            tell(sent.text());
        }
    }

    private void attach(Chatting.Attachment file) {
        attachments.add(file);
        later(database ->
                Attachments.load(file, Attachments.shownOf(attachments).contains(file.id()), model, database));
    }

    private void later(Function<Reads, Message> file) {
        unloaded.put(messages.size(), file);
        messages.add(new Message.FromUser(""));
    }

    void add(Reply reply) {
        messages.add(reply);
        iterations++;
        lastUsage = reply.usage();
        if (reply.text().isBlank()) return;
        if (roomInResponse > 0) response.add(Texts.head(reply.text(), roomInResponse));
        roomInResponse -= Math.min(roomInResponse, reply.text().length());
        say(reply.text(), false);
    }

    void add(Toolbox.Used used) {
        messages.add(used.result());
        results.add(used);
        log.add(used.logged());
        failuresInARow = used.result().failed() ? failuresInARow + 1 : 0;
    }

    void show(Function<Reads, Message> file) {
        opened.add(file);
    }

    void ask(String question) {
        questions.add(question);
    }

    /** Files and questions come after every result, as providers want results straight after their calls. */
    void endIteration() {
        transcript.trace(results);
        results.clear();
        opened.forEach(this::later);
        opened.clear();
        questions.forEach(question -> say(question, true));
    }

    private void say(String text, boolean isQuestion) {
        lastMessage = text;
        transcript.appendReply(text, isQuestion);
    }

    /** Words to the model that this doesn't append, such as a correction of ours. */
    void tell(String text) {
        messages.add(new Message.FromUser(text));
        unlogged.add(new Event.Said("user", text));
    }

    /** What the model is about to see that no event has shown. */
    List<Event.Said> takeUnlogged() {
        List<Event.Said> taken = List.copyOf(unlogged);
        unlogged.clear();
        return taken;
    }

    void setOutput(JsonNode parsed) {
        output = parsed;
    }

    void end() {
        transcript.trace(results);
        results.clear();
        transcript.end();
    }

    List<Message> messages(Reads database) {
        unloaded.forEach((position, file) -> messages.set(position, file.apply(database)));
        unloaded.clear();
        return messages;
    }

    boolean speaks() {
        return transcript.speaks();
    }

    Usage lastUsage() {
        return lastUsage;
    }

    int earlierMessages() {
        return earlierMessages;
    }

    boolean awaitsUser() {
        return !questions.isEmpty();
    }

    List<String> response() {
        return response;
    }

    List<Event.ToolFinished> log() {
        return log;
    }

    @Nullable
    String lastMessage() {
        return lastMessage;
    }

    JsonNode output() {
        return output;
    }

    int iterations() {
        return iterations;
    }

    int failuresInARow() {
        return failuresInARow;
    }
}
