package dev.sluice.api.chat;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.api.EventStream;
import dev.sluice.api.JsonBodies;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.chat.ChatAccess;
import dev.sluice.chat.ChatAccess.ChatCredentials;
import dev.sluice.chat.ChatAccess.OpenedConversation;
import dev.sluice.chat.ChatTurn;
import dev.sluice.chat.ChatTurns;
import dev.sluice.chat.Conversations;
import dev.sluice.chat.SharedConversations;
import dev.sluice.chat.Uploads;
import dev.sluice.flow.ChatContext;
import dev.sluice.flow.ChatContext.QueuedMessage;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Range;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PatchMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** One conversation: its messages, queue, attachments and shared snapshot. */
@RestController
@RequestMapping("/api/v1/conversations/{conversation}")
record ConversationRoutes(
        ChatAccess access, Conversations conversations, ChatTurns turns, Uploads uploads, SharedConversations shares) {
    record NewMessage(
            String text,

            @Help("The ids of files that have been uploaded to the conversation.")
            List<String> attachments) {}

    record NewTitle(String title) {}

    record QueuedEdit(
            @Nullable String text,
            @Help("From 0.") @Range @Nullable Integer position) {}

    record Share(String token, String path) {}

    @Doc("A conversation, with its messages and its queue")
    @GetMapping
    Conversations.Shown get(OpenedConversation opened) {
        return conversations.show(opened);
    }

    @Doc("Renames a conversation")
    @PatchMapping
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void rename(OpenedConversation opened, @Body NewTitle given) {
        conversations.rename(opened, given.title());
    }

    @Doc("Deletes a conversation, with its messages, files and snapshot, and what its runs held")
    @DeleteMapping
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(OpenedConversation opened) {
        conversations.delete(opened);
    }

    @Doc(
            value =
                    "Sends a message and gives this turn's replies. During a run it is queued (202), and joins between two iterations",
            gives = ChatTurn.Result.class,
            streams = true)
    @PostMapping("/messages")
    void send(
            OpenedConversation opened,
            @Body NewMessage message,
            ChatCredentials credentials,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException, InterruptedException {
        List<UUID> attached = message.attachments().stream()
                .map(id -> ValueType.id(id)
                        .orElseThrow(() ->
                                Failure.validation("%s is not the id of an attachment.".formatted(Json.quoted(id)))))
                .toList();
        switch (turns.send(opened, message.text(), attached)) {
            case ChatTurns.Outcome.Queued queued ->
                JsonBodies.send(202, Json.of(queued).asObject().put("status", Run.Status.QUEUED.toString()), response);
            case ChatTurns.Outcome.Started(ChatTurn turn) -> {
                try (turn) {
                    response.setHeader(JsonBodies.RUN_ID, turn.run().toString());
                    if (EventStream.isWanted(request)) stream(turn, credentials, response);
                    else {
                        ChatTurn.Result result = turn.await();
                        JsonBodies.send(result.status().hasEnded() ? 200 : 202, result, response);
                    }
                }
            }
        }
    }

    @Doc(value = "The turn that is under way, from its start. 204 if there is none", streams = true)
    @GetMapping("/events")
    void events(OpenedConversation opened, ChatCredentials credentials, HttpServletResponse response)
            throws IOException, InterruptedException {
        try (ChatTurn turn = turns.current(opened).orElse(null)) {
            if (turn == null) response.setStatus(204);
            else stream(turn, credentials, response);
        }
    }

    private void stream(ChatTurn turn, ChatCredentials credentials, HttpServletResponse response)
            throws IOException, InterruptedException {
        var stream = new EventStream(response, access.validityCheck(credentials));
        while (!turn.hasEnded()) stream.send(turn.next());
        ChatTurn.Result result = turn.result();
        if (result.status().hasEnded())
            stream.send(List.of(Json.object()
                    .put("type", "turn.finished")
                    .setAll(Json.of(result).asObject())));
    }

    @Doc("Cancels the run that is under way")
    @PostMapping("/stop")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void stop(OpenedConversation opened) {
        turns.stop(opened);
    }

    @Doc("Edits or moves a queued message, and gives the queue. 409 once it has joined")
    @PatchMapping("/queue/{message}")
    List<QueuedMessage> edit(@PathVariable UUID message, OpenedConversation opened, @Body QueuedEdit edit) {
        return conversations.editQueued(opened, message, edit.text(), edit.position());
    }

    @Doc("Removes a queued message, and gives the queue")
    @DeleteMapping("/queue/{message}")
    List<QueuedMessage> remove(@PathVariable UUID message, OpenedConversation opened) {
        return conversations.removeQueued(opened, message);
    }

    /** The file is the raw body, as the servlet container would write a multipart form to disk. */
    @Doc(
            value = "Uploads a file of up to 10 MB, for a message to name",
            body = "application/octet-stream",
            query = "name: The file's name")
    @PostMapping("/attachments")
    @ResponseStatus(HttpStatus.CREATED)
    ChatContext.Attachment attach(OpenedConversation opened, HttpServletRequest request) throws IOException {
        if (requireNonNullElse(request.getContentType(), "").startsWith("multipart/"))
            throw Failure.validation("Send the file itself as the body, with its name in ?name=.");
        String name = JsonBodies.query(request)
                .path("name")
                .stringValueOpt()
                .orElseThrow(() -> Failure.validation("Give the file's name in ?name=."));
        return uploads.attach(opened, name, request.getContentType(), mostMb -> JsonBodies.body(request, mostMb));
    }

    @Doc(value = "An attachment's bytes", answer = "application/octet-stream")
    @GetMapping("/attachments/{attachment}")
    void attachment(@PathVariable UUID attachment, OpenedConversation opened, HttpServletResponse response)
            throws IOException {
        JsonBodies.sendFile(uploads.attachment(opened, attachment), response);
    }

    @Doc("Makes a read-only snapshot for whoever has its link, or brings it up to date")
    @PostMapping("/share")
    @ResponseStatus(HttpStatus.CREATED)
    Share share(OpenedConversation opened) {
        String token = shares.share(opened);
        return new Share(token, "/shared/" + token);
    }

    @Doc("Revokes the snapshot's link")
    @DeleteMapping("/share")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void revoke(OpenedConversation opened) {
        shares.revoke(opened);
    }
}
