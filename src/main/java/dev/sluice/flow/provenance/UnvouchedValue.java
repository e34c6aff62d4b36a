package dev.sluice.flow.provenance;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/**
 * A target's value that stands in no vouched text. This is a stored format.
 *
 * @param source where the agent first read it, in words. Null if it is in nothing that the agent has read
 * @param passage the text around it there
 * @param isPrivate whether that is private data
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record UnvouchedValue(
        String argument,
        String value,
        @Nullable String source,
        @Nullable Passage passage,

        @JsonProperty("private") @JsonInclude(JsonInclude.Include.NON_DEFAULT)
        boolean isPrivate) {
    /** In three parts, so that a screen can mark the value. */
    public record Passage(String before, String match, String after) {}

    /** As an anonymous visitor may see it. */
    public UnvouchedValue withoutPrivatePassage() {
        return isPrivate ? new UnvouchedValue(argument, value, source, null, true) : this;
    }

    /** A sentence for people and models. */
    public String whereFrom() {
        return source == null
                ? "It is in none of the text that the agent has read. The model made it up, or took it from a file."
                : "It first appeared in %s.".formatted(source);
    }
}
