package dev.sluice.nodes.web;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.nodes.data.StagedFile;
import dev.sluice.outbound.HttpResponse;
import dev.sluice.value.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What came of one attempt of the http node.
 *
 * @param status 0 if there was no answer, and then {@code body} says why
 * @param damage why a body that claims to be text is given as bytes
 * @param file the body, if that was to be saved
 */
record HttpOutcome(
        int status,
        Map<String, String> headers,
        JsonNode body,
        long retryAfterMs,
        boolean redirected,

        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String damage,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StagedFile file) {
    static HttpOutcome of(HttpResponse answer) throws IOException {
        HttpResponse.Body body = answer.read();
        return new HttpOutcome(
                answer.status(),
                answer.headers(),
                body.value(),
                answer.retryAfter().map(Duration::toMillis).orElse(0L),
                answer.redirected(),
                body.damage(),
                null);
    }

    static HttpOutcome unanswered(IOException cause) {
        return new HttpOutcome(0, Map.of(), Json.of(cause.getMessage()), 0, false, null, null);
    }

    HttpOutcome withFile(StagedFile staged) {
        return new HttpOutcome(status, headers, body, retryAfterMs, redirected, damage, staged);
    }

    boolean hasFailed() {
        return status == 0 || status >= 400;
    }

    ObjectNode asValue() {
        return Json.object()
                .put("status", status)
                .set("headers", Json.of(headers))
                .set("body", body);
    }
}
