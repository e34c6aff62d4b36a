package dev.sluice.batch;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import tools.jackson.databind.JsonNode;

/**
 * What a batch is to run, wherever its rows come from.
 *
 * @param params those that are the same for every row
 * @param atOnce how many rows are rehearsed at a time
 */
public record NewBatch(String flow, String action, boolean isDraft, JsonNode params, int atOnce) {
    public static final int MAX_ROWS = 100_000;
    public static final int USUAL_AT_ONCE = 8;
    public static final int MAX_AT_ONCE = 32;

    public NewBatch {
        if (!params.isObject())
            throw Failure.validationAt("/params", "This must be an object, not %s.".formatted(Json.quoted(params)));
        if (atOnce < 1 || atOnce > MAX_AT_ONCE)
            throw Failure.validationAt("/atOnce", "This must be from 1 to %d.".formatted(MAX_AT_ONCE));
    }
}
