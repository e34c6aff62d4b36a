package dev.sluice.nodes.agent.context;

import static java.util.stream.Collectors.joining;

import dev.sluice.model.Message;
import dev.sluice.model.Reply;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;

/** Messages as one text, for a model that is to judge or summarise them. */
public final class MessagesAsText {
    private MessagesAsText() {}

    /** @param longest characters, for each message */
    public static String of(List<Message> messages, int longest) {
        return messages.stream()
                .map(message -> Texts.shorten(line(message), longest))
                .collect(joining("\n\n"));
    }

    private static String line(Message message) {
        return switch (message) {
            case Message.FromUser said -> "User: " + Json.text(said.text());
            case Reply reply ->
                "Agent: " + Json.text(reply.text())
                        + reply.calls().stream()
                                .map(call ->
                                        "\nCalls %s with %s".formatted(call.nameToSendBack(), Json.text(call.input())))
                                .collect(joining());
            case Message.Result result ->
                "Result of %s: %s"
                        .formatted(result.call().nameToSendBack(), result.text().replace('\n', ' '));
            case Message.Shown file -> file.caption();
        };
    }
}
