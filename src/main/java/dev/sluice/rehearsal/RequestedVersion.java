package dev.sluice.rehearsal;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A version as a request names it: {@code "draft"} or a number. */
public final class RequestedVersion {
    public static final String DRAFT = "\"draft\"";

    private RequestedVersion() {}

    /** Null for the draft. */
    public static @Nullable Integer of(JsonNode given) {
        String word = Json.spliced(given);
        if (word.equals("draft")) return null;
        if (!word.matches("[1-9]\\d{0,8}"))
            throw Failure.validation(
                    "version is \"draft\" or the number of one, not %s.".formatted(Json.quoted(given)));
        return Integer.valueOf(word);
    }
}
