package dev.sluice.api.chat;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.api.EventStream;
import dev.sluice.api.JsonBodies;
import dev.sluice.api.openapi.Doc;
import dev.sluice.chat.ChatAccess;
import dev.sluice.chat.ChatTurn;
import dev.sluice.chat.ChatTurns;
import dev.sluice.chat.Conversations;
import dev.sluice.chat.SharedConversations;
import dev.sluice.chat.Uploads;
import dev.sluice.flow.ChatContext;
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

@RestController
@RequestMapping("/api/v1/conversations/{conversation}")
class ConversationRoutes {
    record NewMessage(
            String text,

            @Help("The ids of files that have been uploaded to the conversation.")
            List<String> attachments) {}

    record NewTitle(String title) {}

    record QueuedEdit(
            @Nullable String text,
            @Help("From 0.") @Range @Nullable Integer position) {}

    record Share(String token, String path) {}

    private final ChatAccess access;
    private final Conversations conversations;
    private final ChatTurns turns;
    private final Uploads uploads;
    private final SharedConversations shares;

    ConversationRoutes(
            ChatAccess access,
            Conversations conversations,
            ChatTurns turns,
            Uploads uploads,
            SharedConversations shares) {
        this.access = access;
        this.conversations = conversations;
        this.turns = turns;
        this.uploads = uploads;
        this.shares = shares;
    }

    private ChatAccess.OpenedConversation open(UUID conversation, HttpServletRequest request) {
        return access.open(conversation, RequestCredentials.of(request));
    }

    @Doc("A conversation, with its messages and its queue")
    @GetMapping
    Conversations.Shown get(@PathVariable UUID conversation, HttpServletRequest request) {
        return conversations.show(open(conversation, request));
    }

    @Doc(value = "Renames a conversation", takes = NewTitle.class)
    @PatchMapping
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void rename(@PathVariable UUID conversation, HttpServletRequest request) throws IOException {
        conversations.rename(
                open(conversation, request),
                JsonBodies.as(NewTitle.class, request).title());
    }

    @Doc("Deletes a conversation, with its messages, files and snapshot, and what its runs held")
    @DeleteMapping
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void delete(@PathVariable UUID conversation, HttpServletRequest request) {
        conversations.delete(open(conversation, request));
    }

    @Doc(
            value =
                    "Sends a message and gives this turn's replies. During a run it is queued (202), and joins between two iterations",
            takes = NewMessage.class,
            gives = ChatTurn.Result.class,
            streams = true)
    @PostMapping("/messages")
    void send(@PathVariable UUID conversation, HttpServletRequest request, HttpServletResponse response)
            throws IOException, InterruptedException {
        ChatAccess.OpenedConversation visit = open(conversation, request);
        NewMessage message = JsonBodies.as(NewMessage.class, request);
        List<UUID> attached = message.attachments().stream()
                .map(id -> ValueType.id(id)
                        .orElseThrow(() ->
                                Failure.validation("%s is not the id of an attachment.".formatted(Json.quoted(id)))))
                .toList();
        switch (turns.send(visit, message.text(), attached)) {
            case ChatTurns.Outcome.Queued queued ->
                JsonBodies.send(202, Json.of(queued).asObject().put("status", Run.Status.QUEUED.toString()), response);
            case ChatTurns.Outcome.Started(ChatTurn turn) -> {
                try (turn) {
                    response.setHeader(JsonBodies.RUN_ID, turn.run().toString());
                    if (EventStream.isWanted(request)) stream(turn, request, response);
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
    void events(@PathVariable UUID conversation, HttpServletRequest request, HttpServletResponse response)
            throws IOException, InterruptedException {
        try (ChatTurn turn = turns.current(open(conversation, request)).orElse(null)) {
            if (turn == null) response.setStatus(204);
            else stream(turn, request, response);
        }
    }

    private void stream(ChatTurn turn, HttpServletRequest request, HttpServletResponse response)
            throws IOException, InterruptedException {
        var stream = new EventStream(response, access.watch(RequestCredentials.of(request)));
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
    void stop(@PathVariable UUID conversation, HttpServletRequest request) {
        turns.stop(open(conversation, request));
    }

    @Doc(
            value = "Edits or moves a queued message, and gives the queue. 409 once it has joined",
            takes = QueuedEdit.class)
    @PatchMapping("/queue/{message}")
    List<ChatContext.QueuedMessage> edit(
            @PathVariable UUID conversation, @PathVariable UUID message, HttpServletRequest request)
            throws IOException {
        ChatAccess.OpenedConversation visit = open(conversation, request);
        QueuedEdit edit = JsonBodies.as(QueuedEdit.class, request);
        return conversations.editQueued(visit, message, edit.text(), edit.position());
    }

    @Doc("Removes a queued message, and gives the queue")
    @DeleteMapping("/queue/{message}")
    List<ChatContext.QueuedMessage> remove(
            @PathVariable UUID conversation, @PathVariable UUID message, HttpServletRequest request) {
        return conversations.removeQueued(open(conversation, request), message);
    }

    /** The file is the body and no part of a form, which the servlet would keep on disk. */
    @Doc(
            value = "Uploads a file of up to 10 MB, for a message to name",
            body = "application/octet-stream",
            query = "name: The file's name")
    @PostMapping("/attachments")
    @ResponseStatus(HttpStatus.CREATED)
    ChatContext.Attachment attach(@PathVariable UUID conversation, HttpServletRequest request) throws IOException {
        ChatAccess.OpenedConversation visit = open(conversation, request);
        if (requireNonNullElse(request.getContentType(), "").startsWith("multipart/"))
            throw Failure.validation("Send the file itself as the body, with its name in ?name=.");
        String name = JsonBodies.query(request)
                .path("name")
                .stringValueOpt()
                .orElseThrow(() -> Failure.validation("Give the file's name in ?name=."));
        return uploads.attach(visit, name, request.getContentType(), mostMb -> JsonBodies.bytes(request, mostMb));
    }

    @Doc(value = "An attachment's bytes", answer = "application/octet-stream")
    @GetMapping("/attachments/{attachment}")
    void attachment(
            @PathVariable UUID conversation,
            @PathVariable UUID attachment,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException {
        JsonBodies.sendFile(uploads.attachment(open(conversation, request), attachment), response);
    }

    @Doc("Makes a read-only snapshot for whoever has its link, or brings it up to date")
    @PostMapping("/share")
    @ResponseStatus(HttpStatus.CREATED)
    Share share(@PathVariable UUID conversation, HttpServletRequest request) {
        String token = shares.share(open(conversation, request));
        return new Share(token, "/shared/" + token);
    }

    @Doc("Revokes the snapshot's link")
    @DeleteMapping("/share")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void revoke(@PathVariable UUID conversation, HttpServletRequest request) {
        shares.revoke(open(conversation, request));
    }
}
