package dev.sluice.nodes.agent;

import dev.sluice.flow.Event;
import dev.sluice.model.Message;
import dev.sluice.model.Reply;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What an agent has said and done so far. After a crash it is built up again from what the verbs return. */
final class Conversation {
    private static final int MAX_RESPONSE_LENGTH = 1_000_000;

    private final List<Message> messages = new ArrayList<>();
    private final List<String> response = new ArrayList<>();
    private final List<Event.ToolFinished> log = new ArrayList<>();
    private int roomInResponse = MAX_RESPONSE_LENGTH;
    private @Nullable String lastMessage;
    private int iterations;
    private int failuresInARow;

    void addTask(String task) {
        messages.add(new Message.FromUser(task));
    }

    void add(Reply reply) {
        messages.add(reply);
        iterations++;
        if (reply.text().isBlank()) return;
        lastMessage = reply.text();
        if (roomInResponse > 0) response.add(Texts.head(reply.text(), roomInResponse));
        roomInResponse -= Math.min(roomInResponse, reply.text().length());
    }

    void add(Toolbox.Used used) {
        messages.add(used.result());
        log.add(used.logged());
        failuresInARow = used.result().failed() ? failuresInARow + 1 : 0;
    }

    List<Message> messages() {
        return Collections.unmodifiableList(messages);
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

    int iterations() {
        return iterations;
    }

    int failuresInARow() {
        return failuresInARow;
    }
}
