package dev.sluice.nodes.agent;

import dev.sluice.data.Reads;
import dev.sluice.flow.Chatting;
import dev.sluice.flow.Event;
import dev.sluice.flow.Frame;
import dev.sluice.flow.Goal;
import dev.sluice.flow.team.HandedFile;
import dev.sluice.model.Message;
import dev.sluice.model.Model;
import dev.sluice.model.Reply;
import dev.sluice.model.Usage;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What an agent has said and done so far. After a crash it is built up again from what the verbs return. */
final class Conversation {
    private static final int MAX_RESPONSE_LENGTH = 1_000_000;

    /** A history is stored once already, so the log shows only its end. */
    private static final int LOGGED_HISTORY = 40;

    private final Transcript transcript;
    private final List<Event.Said> unlogged = new ArrayList<>();
    private final Messages messages = new Messages();

    private final List<String> response = new ArrayList<>();
    private final List<Event.ToolFinished> log = new ArrayList<>();
    // What this iteration's calls have brought so far.
    private final List<Toolbox.Used> results = new ArrayList<>();
    private final List<Runnable> opened = new ArrayList<>();
    private final List<String> questions = new ArrayList<>();

    private int earlierMessages;
    private int roomInResponse = MAX_RESPONSE_LENGTH;
    private @Nullable String lastMessage;
    private JsonNode output = Json.NULL;
    private int iterations;
    private int failuresInARow;

    private final List<HandedFile> attachments = new ArrayList<>();
    private Usage lastUsage = Usage.NONE;
    private Message task = new Message.FromUser("");

    Conversation(Transcript transcript) {
        this.transcript = transcript;
    }

    /** @param handed the files that come with the task */
    void begin(String text, List<HandedFile> handed, TraceFilter filter) {
        transcript.readInto(messages, this::attach, filter);
        earlierMessages = messages.list().size();
        for (Message earlier :
                messages.list().subList(Math.max(0, earlierMessages - LOGGED_HISTORY), earlierMessages)) {
            if (earlier instanceof Message.FromUser user) unlogged.add(new Event.Said("user", user.text()));
            if (earlier instanceof Reply reply && !reply.text().isBlank())
                unlogged.add(new Event.Said("assistant", reply.text()));
        }
        handed.forEach(this::attach);
        transcript.opening().ifPresent(chat -> prepare(chat.attachments(), chat.aside()));
        task = new Message.FromUser(text);
        messages.add(task);
        transcript.appendTask(text).ifPresent(messages::markStored);
    }

    /** Lets in what the person has sent since the last reply was asked for. */
    void steer(Frame turn) {
        for (Chatting.Sent sent : transcript.appendQueued(turn)) {
            prepare(sent.attachments(), sent.aside());
            tell(sent.text());
        }
    }

    private void prepare(List<Chatting.Attachment> files, Chatting.@Nullable Aside aside) {
        files.stream().map(HandedFile::of).forEach(this::attach);
        if (aside != null) tell(aside.text());
    }

    private void attach(HandedFile file) {
        attachments.add(file);
        messages.addFile(
                file.name(),
                (database, model) -> Attachments.load(
                        file, Attachments.shownOf(attachments).contains(file), transcript.schema(), model, database));
    }

    /** Those of the task and of the person's messages. */
    List<HandedFile> attachments() {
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

    /** The characters that a summary up to there would take the place of. */
    long gainBefore(int position) {
        return messages.characters(0, position) - (hasTaskBefore(position) ? task.characters() : 0);
    }

    /** The task stays word for word. */
    void summarise(int upTo, String summary) {
        messages.storedIdAt(upTo).ifPresent(id -> transcript.keepSummary(summary, id));
        Message told = Recollection.summary(summary);
        messages.replaceStart(upTo, hasTaskBefore(upTo) ? List.of(told, task) : List.of(told));
    }

    Optional<Goal> goal(Frame frame) {
        return transcript.goal(frame);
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

    void show(String name, BiFunction<Reads, Model, Message> file) {
        opened.add(() -> messages.addFile(name, file));
    }

    void ask(String question) {
        questions.add(question);
    }

    /** Files and questions come after every result, as providers want results straight after their calls. */
    void endIteration() {
        transcript.trace(results);
        results.clear();
        opened.forEach(Runnable::run);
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

    Messages messages() {
        return messages;
    }

    boolean speaks() {
        return transcript.speaks();
    }

    boolean hasLaterTurns() {
        return transcript.hasLaterTurns();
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
