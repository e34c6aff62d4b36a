package dev.sluice.model;

import dev.sluice.value.Json;
import java.util.Base64;

/** One message of a conversation, independent of any provider's format. */
public sealed interface Message permits Message.FromUser, Message.Result, Message.ShownFile, Reply {
    /** The length of its text and its tool calls. A file counts as none. */
    default long characters() {
        return switch (this) {
            case FromUser said -> said.text().length();
            case Result result -> result.text().length();
            case Reply reply ->
                reply.text().length()
                        + reply.calls().stream()
                                .mapToLong(call -> call.name().length() + Json.bytes(call.input()).length)
                                .sum();
            case ShownFile _ -> 0;
        };
    }

    record FromUser(String text) implements Message {}

    /** What a tool call gave, as the model reads it. */
    record Result(ToolCall call, String text, boolean failed) implements Message {}

    /**
     * An image or a PDF. Not every provider takes one in a result, so one that a tool opened follows a turn's results.
     *
     * @param attached whether the person sent it
     */
    record ShownFile(String name, String mimeType, byte[] content, boolean attached) implements Message {
        public ShownFile(String name, String mimeType, byte[] content) {
            this(name, mimeType, content, false);
        }

        public boolean isPdf() {
            return mimeType.equals("application/pdf");
        }

        public String caption() {
            return (attached ? "The attached file %s:" : "The file %s, which a tool opened:")
                    .formatted(Json.text(name));
        }

        public String base64() {
            return Base64.getEncoder().encodeToString(content);
        }

        public String dataUrl() {
            return "data:" + mimeType + ";base64," + base64();
        }
    }
}
