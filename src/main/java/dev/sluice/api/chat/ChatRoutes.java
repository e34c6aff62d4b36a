package dev.sluice.api.chat;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.User;
import dev.sluice.api.JsonBodies;
import dev.sluice.api.Paging;
import dev.sluice.api.openapi.Doc;
import dev.sluice.api.openapi.Doc.Body;
import dev.sluice.chat.Chat;
import dev.sluice.chat.ChatAccess;
import dev.sluice.chat.ChatAccess.ChatCredentials;
import dev.sluice.chat.Conversations;
import dev.sluice.chat.SharedConversations;
import dev.sluice.chat.Uploads;
import dev.sluice.flow.approval.ApprovalRange;
import dev.sluice.value.Page;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.util.Locale;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Chats, and starting and listing conversations with them. */
@RestController
@RequestMapping("/api/v1")
record ChatRoutes(ChatAccess access, Conversations conversations, Uploads uploads, SharedConversations shares) {
    record NewConversation(
            @Help("It is held in one server's memory for 24 hours, and never stored.")
            boolean incognito,

            @Default("{}") ApprovalRange approvals) {}

    record Transcript(String text) {}

    @Doc("The chats that a key's user, or a token's, can talk to")
    @GetMapping("/chats")
    Page<Chat.Info> chats(ChatCredentials credentials, Paging paging) {
        return paging.slice(access.chatsOf(credentials).stream().map(Chat::info).toList());
    }

    @Doc(value = "What a client needs in order to show a chat", key = Doc.Key.OPTIONAL)
    @GetMapping("/chats/{name}")
    Chat.Info chat(@PathVariable String name, ChatCredentials credentials) {
        Chat chat = access.chat(name);
        access.identify(chat, credentials);
        return chat.info();
    }

    @Doc(
            value = "Begins a conversation. A visitor to a public chat gets a key that opens only this one",
            key = Doc.Key.OPTIONAL)
    @PostMapping("/chats/{name}/conversations")
    @ResponseStatus(HttpStatus.CREATED)
    Conversations.Begun begin(@PathVariable String name, ChatCredentials credentials, @Body NewConversation wanted) {
        return conversations.begin(access.chat(name), credentials, wanted.incognito(), wanted.approvals());
    }

    @Doc(
            value = "Your conversations with this chat, the latest first",
            query = "search: Part of a title or of a message")
    @GetMapping("/chats/{name}/conversations")
    Page<Conversations.Listed> withOne(
            @PathVariable String name, ChatCredentials credentials, Paging paging, HttpServletRequest request) {
        Chat chat = access.chat(name);
        return conversations.list(
                chat, access.identify(chat, credentials), search(request), paging.after(), paging.limit());
    }

    @Doc(
            value = "Your conversations with every chat, the latest first",
            query = "search: Part of a title or of a message")
    @GetMapping("/conversations")
    Page<Conversations.Listed> withAll(User caller, Paging paging, HttpServletRequest request) {
        return conversations.list(caller, search(request), paging.after(), paging.limit());
    }

    private static String search(HttpServletRequest request) {
        return requireNonNullElse(request.getParameter("search"), "");
    }

    @Doc(
            value = "Writes down up to 25 MB of speech",
            body = {"audio/webm", "audio/mp4", "audio/mpeg", "audio/ogg", "audio/wav", "audio/flac"},
            key = Doc.Key.OPTIONAL)
    @PostMapping("/chats/{name}/transcriptions")
    Transcript transcribe(@PathVariable String name, ChatCredentials credentials, HttpServletRequest request)
            throws IOException, InterruptedException {
        String type = requireNonNullElse(request.getContentType(), "")
                .split(";", 2)[0]
                .strip()
                .toLowerCase(Locale.ROOT);
        return new Transcript(
                uploads.transcribe(access.chat(name), credentials, type, mostMb -> JsonBodies.body(request, mostMb)));
    }

    @Doc(value = "A snapshot of a conversation that has been shared", key = Doc.Key.NONE)
    @GetMapping("/shared/{token}")
    SharedConversations.Snapshot shared(@PathVariable String token) {
        return shares.get(token);
    }
}
