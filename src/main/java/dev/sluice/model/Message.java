package dev.sluice.model;

import dev.sluice.value.Json;
import java.util.Base64;

/** One message of a conversation, in no provider's form. */
public sealed interface Message permits Message.FromUser, Message.Result, Message.Shown, Reply {
    record FromUser(String text) implements Message {}

    /** What a tool call gave, as the model reads it. */
    record Result(ToolCall call, String text, boolean failed) implements Message {}

    /** An image or a PDF that a tool opened. Not every provider takes one in a result, so it follows a turn's results. */
    record Shown(String name, String mimeType, byte[] content) implements Message {
        public boolean isPdf() {
            return mimeType.equals("application/pdf");
        }

        public String caption() {
            return "The file %s, which a tool opened:".formatted(Json.text(name));
        }

        public String base64() {
            return Base64.getEncoder().encodeToString(content);
        }

        public String dataUrl() {
            return "data:" + mimeType + ";base64," + base64();
        }
    }
}
