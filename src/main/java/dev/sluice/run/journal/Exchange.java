package dev.sluice.run.journal;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.flow.effect.Effect;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One request that a step made, and what came back. With neither an answer nor an error, the step's own result says what
 * came of it. This is a stored format.
 *
 * @param gate an effect's name, or one of the constants
 * @param readOnly as the effect declared it. Null for what is no effect, and in journals of 0.1.0
 */
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Exchange(
        String gate,
        JsonNode request,
        @Nullable JsonNode answer,
        Failure.@Nullable Info error,
        @Nullable Boolean readOnly) {
    public static final String QUERY = "query";
    public static final String DIALECT = "sql dialect";
    public static final String BASE_URL = "base url";
    public static final String ENV = "$env";
    public static final String CHANGES = "changes";
    public static final String FILE = "file";
    public static final String CONTENT = "content";
    public static final String CODE = "code";
    public static final String RUN = "run";

    private static final Set<String> LOOKUPS = Set.of(
            "rules",
            "budget",
            "queue",
            "ability",
            "allowance",
            "goal",
            "chats",
            "notes",
            "listing",
            "inputs",
            CODE,
            QUERY,
            DIALECT,
            BASE_URL,
            ENV,
            CONTENT);

    private static final Set<String> OTHER_RESERVED =
            Set.of(CHANGES, FILE, RUN, "model", "prompt", "tool", "approval", "response", "note");

    public Exchange(String gate, JsonNode request) {
        this(gate, request, null, null, null);
    }

    public static Exchange of(Effect<?> effect) {
        return new Exchange(effect.name(), effect.describe(), null, null, effect.isReadOnly());
    }

    /** Readers of a journal expect Sluice's own requests and answers under such a name. */
    public static boolean isReserved(String name) {
        return LOOKUPS.contains(name) || OTHER_RESERVED.contains(name);
    }

    public Exchange asking(JsonNode other) {
        return new Exchange(gate, other, answer, error, readOnly);
    }

    public Exchange answered(JsonNode given) {
        return new Exchange(gate, request, given, null, readOnly);
    }

    /** Its problems go in the answer's place, as a tool words its error by them. */
    public Exchange refused(Failure failure) {
        JsonNode problems =
                failure.problems().isEmpty() ? null : Json.object().set("problems", Json.of(failure.problems()));
        return new Exchange(gate, request, problems, failure.info(), readOnly);
    }

    /** Throws what it was {@link #refused} with, if it was. */
    public void throwIfRefused() {
        if (error == null) return;
        throw answer == null
                ? new Failure(error)
                : new Failure(error.code(), List.of(Json.MAPPER.treeToValue(answer.path("problems"), Problem[].class)));
    }

    /** Whether a replay must make it too, and in the same order. A lookup may be left out. */
    public boolean mustBeReplayed() {
        return changesOutside() || !LOOKUPS.contains(gate);
    }

    /** Whether it changes something that no undo takes back, or starts another run. */
    public boolean changesOutside() {
        if (readOnly != null) return !readOnly;
        return switch (gate) {
            case "email", "mcp", "proposal", RUN -> true;
            case "http" -> !request.path("method").stringValue("").equals("GET");
            default -> false;
        };
    }
}
