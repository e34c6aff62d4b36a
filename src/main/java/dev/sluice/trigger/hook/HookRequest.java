package dev.sluice.trigger.hook;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Json;
import dev.sluice.value.memory.CountedBuffer;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Sizes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A call to a published endpoint, before its body is read.
 *
 * @param path what follows /hooks/, in decoded segments
 * @param headers by their names in lower case
 * @param address the caller's
 */
public record HookRequest(String method, List<String> path, Map<String, String> headers, String query, String address) {
    String header(String name) {
        return headers.getOrDefault(name, "");
    }

    String mediaType() {
        return header("content-type").split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    }

    public static ObjectNode fields(String encoded) {
        if (encoded.length() > CountedBuffer.FREE)
            Memory.take(4L * encoded.length()
                    + 6L
                            * Sizes.TEXT
                            * encoded.chars().filter(letter -> letter == '&').count());
        return fields(org.apache.hc.core5.net.WWWFormCodec.parse(encoded, UTF_8).stream()
                .map(pair -> Map.entry(pair.getName(), requireNonNullElse(pair.getValue(), "")))
                .toList());
    }

    /** A name that is given several times has a list. */
    static ObjectNode fields(List<Map.Entry<String, String>> pairs) {
        Map<String, List<String>> values = new LinkedHashMap<>();
        pairs.forEach(pair ->
                values.computeIfAbsent(pair.getKey(), _ -> new ArrayList<>()).add(pair.getValue()));
        ObjectNode fields = Json.object();
        values.forEach((name, given) -> fields.set(name, Json.of(given.size() == 1 ? given.getFirst() : given)));
        return fields;
    }

    /** What {@code $request} is. The caller's key stays out of it, and so out of the log. */
    JsonNode asValue(HookBody body) {
        ObjectNode value = Json.object().put("method", method);
        value.set("headers", Json.of(headers).asObject().without(List.of("authorization", "cookie")));
        return value.set("query", fields(query))
                .set("body", body.value())
                .put("rawBody", body.text().get());
    }
}
