package dev.sluice.api.chat;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.sluice.chat.ChatTurn;
import dev.sluice.chat.ChatTurns;
import dev.sluice.chat.TurnEnding;
import dev.sluice.data.classes.MessageClass;
import dev.sluice.run.journal.Run;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Turns a turn's updates into text that only grows, for protocols that can't withdraw text that has been sent. */
final class AppendOnlyText {
    sealed interface Piece {
        record Begins() implements Piece {}

        record Text(String text) implements Piece {}

        record Ends() implements Piece {}
    }

    /** What has been sent of the current reply. Null between replies. */
    private @Nullable StringBuilder sent;

    private boolean withdrawn;
    private boolean hasReplied;

    List<Piece> take(ChatTurn.Update update) {
        List<Piece> pieces = new ArrayList<>();
        switch (update) {
            case ChatTurn.Update.Text(String text) when !withdrawn -> write(text, pieces);
            // The retry is not streamed but sent once it is complete. It usually begins with what has been sent.
            case ChatTurn.Update.Withdrawn _ -> withdrawn = true;
            case ChatTurn.Update.Added(JsonNode message)
            when MessageClass.hasRole(message, "assistant")
                    && !message.path("content").stringValue("").isEmpty() ->
                complete(message.path("content").stringValue(""), pieces);
            default -> {}
        }
        return pieces;
    }

    /** Ends the current reply, and adds the turn's result if no reply has been sent. */
    List<Piece> end(ChatTurn.Result result) {
        List<Piece> pieces = new ArrayList<>();
        if (!hasReplied)
            result.messages()
                    .forEach(message -> complete(message.path("content").stringValue(""), pieces));
        close(pieces);
        return pieces;
    }

    private void complete(String whole, List<Piece> pieces) {
        if (sent != null && !whole.startsWith(sent.toString())) close(pieces);
        write(whole.substring(sent == null ? 0 : sent.length()), pieces);
        close(pieces);
        withdrawn = false;
        hasReplied = true;
    }

    private void write(String text, List<Piece> pieces) {
        if (text.isEmpty()) return;
        if (sent == null) {
            sent = new StringBuilder();
            pieces.add(new Piece.Begins());
        }
        sent.append(text);
        pieces.add(new Piece.Text(text));
    }

    private void close(List<Piece> pieces) {
        if (sent != null) pieces.add(new Piece.Ends());
        sent = null;
    }

    /** Reads a request's messages, whose content is text or a list of parts. AG-UI and OpenAI both use this form. */
    static List<ChatTurns.ClientMessage> read(JsonNode messages) {
        if (!messages.isArray()) throw Failure.validationAt("/messages", "This must be a list of { role, content }.");
        return messages.valueStream()
                .map(message -> new ChatTurns.ClientMessage(
                        message.path("role").stringValue(""), text(message.path("content"))))
                .toList();
    }

    private static String text(JsonNode content) {
        if (!content.isArray()) return Json.spliced(content.missingAs(Json.NULL));
        return content.valueStream()
                .map(part -> part.path("text")
                        .stringValueOpt()
                        .or(() -> part.path("refusal").stringValueOpt())
                        .orElseThrow(() -> Failure.validation(
                                "A message can have only text here, not a part of the type %s. Conversations take attachments."
                                        .formatted(Json.quoted(part.path("type"))))))
                .collect(joining("\n"));
    }

    /** Why a turn that did not succeed has no answer. */
    static TurnEnding.TurnError errorOf(ChatTurn.Result result) {
        return requireNonNullElse(
                result.error(),
                new TurnEnding.TurnError(
                        result.status().toString(),
                        result.status().hasEnded()
                                ? "The run was %s.".formatted(result.status())
                                : "The run %s goes on by itself, so don't ask again. %s."
                                        .formatted(
                                                result.run(),
                                                result.status() == Run.Status.WAITING
                                                        ? "It is waiting"
                                                        : "This server is stopping")));
    }
}
