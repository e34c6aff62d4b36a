package dev.sluice.api.chat;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.api.CrossOrigin;
import dev.sluice.api.EventStream;
import dev.sluice.api.FailedResponseValve;
import dev.sluice.api.JsonBodies;
import dev.sluice.api.ProblemResponses;
import dev.sluice.api.openapi.Doc;
import dev.sluice.chat.Chat;
import dev.sluice.chat.ChatAccess;
import dev.sluice.chat.ChatAccess.ChatCredentials;
import dev.sluice.chat.ChatTurn;
import dev.sluice.chat.ChatTurns;
import dev.sluice.chat.ChatUser;
import dev.sluice.chat.TurnEnding;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.MemoryRefusal;
import dev.sluice.value.shape.Help;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.web.bind.annotation.ExceptionHandler;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Chats as models of OpenAI's Chat Completions protocol. The client keeps the history, and the flow has the settings and tools. */
@RestController
@RequestMapping("/v1")
record OpenAiRoutes(ChatAccess access, ChatTurns turns, CrossOrigin crossOrigin) {
    /** The keys that are read, for the OpenAPI document. Others are ignored. */
    record Completion(
            @Help("The chat's name.") String model,
            @Help("The last must be the user's.") List<ChatTurns.ClientMessage> messages,
            boolean stream) {}

    @Doc("The chats, as OpenAI lists models")
    @GetMapping("/models")
    JsonNode models(ChatCredentials credentials) {
        return Json.object()
                .put("object", "list")
                .set(
                        "data",
                        Json.of(access.chatsOf(credentials).stream()
                                .map(OpenAiRoutes::model)
                                .toList()));
    }

    @Doc("One chat, as OpenAI describes a model")
    @GetMapping("/models/{name}")
    JsonNode model(@PathVariable String name, ChatCredentials credentials) {
        Chat chat = access.chat(name);
        access.identify(chat, credentials);
        return model(chat);
    }

    private static JsonNode model(Chat chat) {
        return Json.object()
                .put("id", chat.trigger().name())
                .put("object", "model")
                .put("created", 0)
                .put("owned_by", "sluice");
    }

    @Doc(
            value = "One turn of a chat, in OpenAI's protocol",
            takes = Completion.class,
            gives = JsonNode.class,
            streams = true,
            key = Doc.Key.OPTIONAL)
    @PostMapping("/chat/completions")
    void complete(ChatCredentials credentials, HttpServletRequest request, HttpServletResponse response)
            throws IOException, InterruptedException {
        JsonNode body = JsonBodies.json(request);
        Chat chat = access.chat(body.path("model")
                .stringValueOpt()
                .orElseThrow(() -> Failure.validation("model must be the name of a chat.")));
        crossOrigin.require(chat, request);
        ChatUser chatUser = access.admit(chat, credentials);
        if (body.path("n").intValue(1) != 1)
            throw Failure.validation("n can only be 1, as each answer is a run that may act.");
        try (ChatTurn turn = turns.startStateless(chat, chatUser, AppendOnlyText.read(body.path("messages")))) {
            response.setHeader(JsonBodies.RUN_ID, turn.run().toString());
            ObjectNode head = Json.object()
                    .put("id", "chatcmpl-" + turn.run())
                    .put("created", Instant.now().getEpochSecond())
                    .put("model", chat.trigger().name());
            if (body.path("stream").booleanValue(false))
                stream(
                        turn,
                        head.put("object", "chat.completion.chunk"),
                        body.at("/stream_options/include_usage").booleanValue(false),
                        new EventStream(response, access.validityCheck(credentials)));
            else whole(turn, head.put("object", "chat.completion"), response);
        }
    }

    private static void whole(ChatTurn turn, ObjectNode answer, HttpServletResponse response)
            throws IOException, InterruptedException {
        ChatTurn.Result result = turn.await();
        if (result.status() != Run.Status.SUCCEEDED) {
            // The official clients would otherwise retry twice, and each retry is a run with side effects.
            response.setHeader("x-should-retry", "false");
            JsonBodies.send(500, error(AppendOnlyText.errorOf(result), 500), response);
            return;
        }
        answer.putArray("choices")
                .addObject()
                .put("index", 0)
                .put("finish_reason", finishReason(result))
                .putNull("logprobs")
                .putObject("message")
                .put("role", "assistant")
                .put(
                        "content",
                        result.messages().stream()
                                .map(message -> message.path("content").stringValue(""))
                                .filter(text -> !text.isEmpty())
                                .collect(joining("\n\n")))
                .putNull("refusal");
        JsonBodies.send(200, answer.set("usage", usage(result)), response);
    }

    private static void stream(ChatTurn turn, ObjectNode head, boolean withUsage, EventStream stream)
            throws IOException, InterruptedException {
        stream.send(List.of(chunk(head, Json.object().put("role", "assistant").put("content", ""), null)));
        var replyText = new AppendOnlyText();
        var replies = new AtomicInteger();
        Function<List<AppendOnlyText.Piece>, List<JsonNode>> chunks = pieces -> pieces.stream()
                .map(piece -> switch (piece) {
                    case AppendOnlyText.Piece.Text(String text) -> text;
                    case AppendOnlyText.Piece.Begins _ -> replies.getAndIncrement() == 0 ? "" : "\n\n";
                    case AppendOnlyText.Piece.Ends _ -> "";
                })
                .filter(text -> !text.isEmpty())
                .map(text -> chunk(head, Json.object().put("content", text), null))
                .toList();
        while (!turn.hasEnded())
            stream.send(chunks.apply(turn.next().stream()
                    .flatMap(update -> replyText.take(update).stream())
                    .toList()));
        ChatTurn.Result result = turn.result();
        stream.send(chunks.apply(replyText.end(result)));
        if (result.status() != Run.Status.SUCCEEDED) stream.send(List.of(error(AppendOnlyText.errorOf(result), 500)));
        else {
            stream.send(List.of(chunk(head, Json.object(), finishReason(result))));
            if (withUsage)
                stream.send(List.of(head.deepCopy().set("choices", Json.array()).set("usage", usage(result))));
        }
        stream.sendLine("[DONE]");
    }

    private static JsonNode chunk(ObjectNode head, JsonNode delta, @Nullable String finishReason) {
        ObjectNode chunk = head.deepCopy();
        chunk.putArray("choices")
                .addObject()
                .put("index", 0)
                .set("delta", delta)
                .put("finish_reason", finishReason);
        return chunk;
    }

    /** An agent that a limit has stopped was cut short. */
    private static String finishReason(ChatTurn.Result result) {
        return requireNonNullElse(result.terminationReason(), "completed").matches("completed|user_input")
                ? "stop"
                : "length";
    }

    private static JsonNode usage(ChatTurn.Result result) {
        long in = result.usage().path("inputTokens").longValue();
        long out = result.usage().path("outputTokens").longValue();
        return Json.object()
                .put("prompt_tokens", in)
                .put("completion_tokens", out)
                .put("total_tokens", in + out);
    }

    private static JsonNode error(TurnEnding.TurnError trouble, int status) {
        return Json.object()
                .set(
                        "error",
                        Json.object()
                                .put("message", trouble.message())
                                .put("type", status >= 500 ? "server_error" : "invalid_request_error")
                                .putNull("param")
                                .put("code", trouble.code()));
    }

    /** Sends errors in OpenAI's format, with the 400 that its clients expect for a bad request. */
    @ExceptionHandler(MemoryRefusal.class)
    void refuse(MemoryRefusal refusal, HttpServletResponse response) throws IOException {
        refuse(ProblemResponses.failure(refusal), response);
    }

    @ExceptionHandler(Failure.class)
    void refuse(Failure failure, HttpServletResponse response) throws IOException {
        if (FailedResponseValve.breakOffIfBegun(failure, response)) return;
        int status = ProblemResponses.prepare(failure, response);
        JsonBodies.send(
                status == 422 ? 400 : status,
                error(new TurnEnding.TurnError(failure.code(), failure.getMessage()), status),
                response);
    }
}
