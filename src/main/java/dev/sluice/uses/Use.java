package dev.sluice.uses;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.value.SchemaName;
import java.util.Locale;

/**
 * Something that depends on a {@link Resource}.
 *
 * @param detail how it does, in words
 * @param link the path of the screen where that is changed
 */
public record Use(Kind kind, String name, String detail, String link) {
    @SchemaName("UseKind")
    public enum Kind {
        /** One that a caller reaches: over HTTP, as a chat or as an MCP tool. */
        ENDPOINT,
        TRIGGER,
        FLOW,
        /** A flow whose published version, if it has one, doesn't use it. */
        DRAFT,
        MODEL,
        SERVER,
        CLASS,
        ALLOWANCE,
        KEY,
        /** Someone's account at an MCP server or a connection. */
        ACCOUNT;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The same use, as one of what that other thing uses in turn. */
    Use through(String other) {
        return new Use(kind, name, "%s, through %s".formatted(detail, other), link);
    }
}
