package dev.sluice.trigger.hook;

import dev.sluice.value.Json;
import dev.sluice.value.StrictText;
import dev.sluice.value.memory.Bytes;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A call to a published endpoint, before its body is read.
 *
 * @param url as the sender knows it, with its query
 * @param path what follows its first segment, such as /hooks/, in decoded segments
 * @param headers by their names in lower case
 * @param address the caller's
 */
public record HookRequest(String method, String url, List<String> path, Map<String, String> headers, String address) {
    public String header(String name) {
        return headers.getOrDefault(name.toLowerCase(Locale.ROOT), "");
    }

    String mediaType() {
        return header("content-type").split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
    }

    boolean isUrlEncoded() {
        return mediaType().equals("application/x-www-form-urlencoded");
    }

    @Nullable
    String charset() {
        return StrictText.declaredIn(header("content-type"));
    }

    public ObjectNode query() {
        return fields(url.contains("?") ? url.substring(url.indexOf('?') + 1) : "");
    }

    public static ObjectNode fields(String query) {
        return query.isEmpty()
                ? Json.object()
                : FormFields.read(Bytes.of(query), null, "query").value().asObject();
    }

    /** Without those headers, or a copy that a proxy has made of one under another name. */
    HookRequest without(Collection<String> names) {
        Map<String, String> rest = new LinkedHashMap<>(headers);
        rest.values()
                .removeAll(names.stream()
                        .map(this::header)
                        .filter(value -> !value.isEmpty())
                        .toList());
        return new HookRequest(method, url, path, rest, address);
    }

    /** What {@code $request} is. The caller's key stays out of it, and so out of the log. */
    JsonNode asValue(HookBody body) {
        ObjectNode value = Json.object().put("method", method);
        value.set(
                "headers",
                Json.of(headers).asObject().without(List.of("authorization", "proxy-authorization", "cookie")));
        return value.set("query", query())
                .set("body", body.value())
                .put("rawBody", body.text().get());
    }
}
