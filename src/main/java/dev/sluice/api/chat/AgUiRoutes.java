package dev.sluice.api.chat;

import dev.sluice.api.EventStream;
import dev.sluice.api.JsonBodies;
import dev.sluice.api.openapi.Doc;
import dev.sluice.chat.Chat;
import dev.sluice.chat.ChatAccess;
import dev.sluice.chat.ChatAccess.ChatCredentials;
import dev.sluice.chat.ChatTurn;
import dev.sluice.chat.ChatTurns;
import dev.sluice.chat.ChatUser;
import dev.sluice.chat.TurnEnding;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Help;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Chats over the AG-UI protocol, where the client keeps the history. A tool call is sent as a step, as the caller may not see its input. */
@RestController
record AgUiRoutes(ChatAccess access, ChatTurns turns) {
    /** The keys that are read, for the OpenAPI document. Others are ignored. */
    record RunInput(
            String threadId,
            String runId,
            @Help("The last must be the user's.") List<ChatTurns.ClientMessage> messages) {}

    @Doc(value = "One turn of a chat, as AG-UI events", takes = RunInput.class, streams = true, key = Doc.Key.OPTIONAL)
    @PostMapping("/agui/{name}")
    void run(
            @PathVariable String name,
            ChatCredentials credentials,
            HttpServletRequest request,
            HttpServletResponse response)
            throws IOException, InterruptedException {
        Chat chat = access.chat(name);
        ChatUser chatUser = access.admit(chat, credentials);
        JsonNode body = JsonBodies.json(request);
        try (ChatTurn turn = turns.startStateless(chat, chatUser, AppendOnlyText.read(body.path("messages")))) {
            response.setHeader(JsonBodies.RUN_ID, turn.run().toString());
            ObjectNode ids = Json.object()
                    .put(
                            "threadId",
                            body.path("threadId").stringValue(turn.run().toString()))
                    .put("runId", body.path("runId").stringValue(turn.run().toString()));
            var stream = new EventStream(response, access.validityCheck(credentials));
            var translation = new Translation(turn.run());
            stream.send(List.of(event("RUN_STARTED").setAll(ids)));
            while (!turn.hasEnded())
                stream.send(turn.next().stream()
                        .flatMap(update -> translation.of(update).stream())
                        .toList());
            ChatTurn.Result result = turn.result();
            stream.send(translation.end(result));
            TurnEnding.TurnError trouble = AppendOnlyText.errorOf(result);
            stream.send(List.of(
                    result.status() == Run.Status.SUCCEEDED
                            ? event("RUN_FINISHED").setAll(ids)
                            : event("RUN_ERROR")
                                    .put("message", trouble.message())
                                    .put("code", trouble.code())));
        }
    }

    private static ObjectNode event(String type) {
        return Json.object().put("type", type);
    }

    private static final class Translation {
        private final AppendOnlyText replyText = new AppendOnlyText();

        /** AG-UI identifies a step by its name alone, so overlapping calls with the same label are counted as one step. */
        private final Map<String, Integer> steps = new HashMap<>();

        private final UUID run;
        private int messages;

        Translation(UUID run) {
            this.run = run;
        }

        List<ObjectNode> of(ChatTurn.Update update) {
            return switch (update) {
                case ChatTurn.Update.ToolStarted(var _, String label) ->
                    steps.merge(label, 1, Integer::sum) == 1
                            ? List.of(event("STEP_STARTED").put("stepName", label))
                            : List.of();
                case ChatTurn.Update.ToolFinished(var _, String label, var _, var _) ->
                    steps.merge(label, -1, Integer::sum) == 0
                            ? List.of(event("STEP_FINISHED").put("stepName", label))
                            : List.of();
                default -> text(replyText.take(update));
            };
        }

        List<ObjectNode> end(ChatTurn.Result result) {
            return text(replyText.end(result));
        }

        private List<ObjectNode> text(List<AppendOnlyText.Piece> pieces) {
            List<ObjectNode> events = new ArrayList<>();
            for (AppendOnlyText.Piece piece : pieces) {
                if (piece instanceof AppendOnlyText.Piece.Begins) messages++;
                ObjectNode event = switch (piece) {
                    case AppendOnlyText.Piece.Begins _ ->
                        event("TEXT_MESSAGE_START").put("role", "assistant");
                    case AppendOnlyText.Piece.Text(String text) ->
                        event("TEXT_MESSAGE_CONTENT").put("delta", text);
                    case AppendOnlyText.Piece.Ends _ -> event("TEXT_MESSAGE_END");
                };
                events.add(event.put("messageId", run + "-" + messages));
            }
            return events;
        }
    }
}
