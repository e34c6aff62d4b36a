package dev.sluice.run.engine;

import dev.sluice.access.User;
import dev.sluice.flow.Context;
import dev.sluice.flow.local.Handover;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a run is started with.
 *
 * @param trigger what started it, in words
 * @param request {@code $request}, if there is one
 */
public record Start(
        User caller,
        Context context,
        Handover params,
        String trigger,
        @Nullable JsonNode request) {}
