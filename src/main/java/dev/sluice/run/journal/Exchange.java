package dev.sluice.run.journal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.value.Failure;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One request at a gate. With neither an answer nor an error, the verb's own outcome says what came of it. */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Exchange(
        Gate gate, JsonNode request, @Nullable JsonNode answer, Failure.@Nullable Info error) {
    public Exchange(Gate gate, JsonNode request) {
        this(gate, request, null, null);
    }

    public enum Gate {
        RULES,
        BUDGET,
        QUEUE,
        ABILITY,
        ALLOWANCE,
        GOAL,
        CHATS,
        NOTES,
        LISTING,
        CODE,
        QUERY,
        CONTENT,
        INPUTS,
        // From here on, what a run does rather than learns. A replay must do each of these, and in the same order.
        PROMPT,
        MODEL,
        TOOL,
        FILE,
        CHANGES,
        HTTP,
        SEARCH,
        KNOWLEDGE,
        NOTE,
        MCP,
        PROGRAM,
        EMAIL,
        RUN,
        PROPOSAL,
        APPROVAL,
        RESPONSE;

        public boolean isEffect() {
            return compareTo(PROMPT) >= 0;
        }

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** Whether it changes something outside Sluice, or sets off more than this run. A rehearsal holds back all of these but a run. */
    public boolean reachesOut() {
        return gate == Gate.EMAIL
                || gate == Gate.MCP
                || gate == Gate.PROPOSAL
                || gate == Gate.RUN
                || (gate == Gate.HTTP && !request.path("method").stringValue("").equals("GET"));
    }
}
