package dev.sluice.trigger;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A call to a published endpoint.
 *
 * @param path what follows /hooks/, in decoded segments
 * @param headers by their names in lower case
 */
public record HookRequest(String method, List<String> path, Map<String, String> headers, String query, byte[] body) {
    String header(String name) {
        return headers.getOrDefault(name, "");
    }

    String mediaType() {
        return header("content-type").split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    }

    boolean isForm() {
        return mediaType().equals("application/x-www-form-urlencoded");
    }

    String rawBody() {
        return new String(body, UTF_8);
    }

    /** JSON and forms as values; anything else as text. */
    JsonNode parsedBody() {
        if (body.length == 0) return Json.NULL;
        if (isForm()) return fields(rawBody());
        return mediaType().isEmpty() || mediaType().matches("application/(.+\\+)?json")
                ? Json.parse(body)
                : Json.of(rawBody());
    }

    /** A name that is given several times has a list. */
    public static ObjectNode fields(String encoded) {
        Map<String, List<String>> values = new LinkedHashMap<>();
        org.apache.hc.core5.net.WWWFormCodec.parse(encoded, UTF_8)
                .forEach(pair -> values.computeIfAbsent(pair.getName(), _ -> new ArrayList<>())
                        .add(requireNonNullElse(pair.getValue(), "")));
        ObjectNode fields = Json.object();
        values.forEach((name, given) -> fields.set(name, Json.of(given.size() == 1 ? given.getFirst() : given)));
        return fields;
    }

    /** What {@code $request} is. The caller's key stays out of it, and so out of the log. */
    JsonNode asValue(JsonNode parsedBody) {
        ObjectNode value = Json.object().put("method", method);
        value.set("headers", Json.of(headers).asObject().without(List.of("authorization", "cookie")));
        return value.set("query", fields(query)).set("body", parsedBody).put("rawBody", rawBody());
    }
}
