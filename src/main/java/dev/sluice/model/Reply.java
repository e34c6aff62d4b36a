package dev.sluice.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a model said in one turn.
 *
 * @param signed its reasoning in the provider's own form, which must go back unchanged
 */
public record Reply(
        String text,
        List<ToolCall> calls,
        Stop stop,
        Usage usage,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable JsonNode signed)
        implements Message {

    public enum Stop {
        @JsonProperty("end")
        END,
        @JsonProperty("max_tokens")
        MAX_TOKENS,
        @JsonProperty("refusal")
        REFUSAL
    }
}
