package dev.sluice.flow.effect;

import dev.sluice.access.SecretRef;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * An HTTP request. Each method gives a copy with one more field.
 *
 * @param body sent as JSON
 */
public record WebRequest(
        String method,
        String url,
        List<Field> query,
        List<Field> headers,
        @Nullable JsonNode body) {
    /** @param secret one of the node's, tool's or trigger's own settings. Sluice puts its value after the text */
    public record Field(String name, String text, @Nullable SecretRef secret) {}

    public static WebRequest of(String method, String url, @Nullable JsonNode body) {
        return new WebRequest(method, url, List.of(), List.of(), body);
    }

    public static WebRequest get(String url) {
        return of("GET", url, null);
    }

    public static WebRequest post(String url, JsonNode body) {
        return of("POST", url, body);
    }

    public WebRequest query(String name, String value) {
        return new WebRequest(method, url, plus(query, new Field(name, value, null)), headers, body);
    }

    public WebRequest query(String name, SecretRef secret) {
        return new WebRequest(method, url, plus(query, new Field(name, "", secret)), headers, body);
    }

    public WebRequest header(String name, String value) {
        return new WebRequest(method, url, query, plus(headers, new Field(name, value, null)), body);
    }

    /** @param prefix such as {@code "Bearer "} */
    public WebRequest header(String name, String prefix, SecretRef secret) {
        return new WebRequest(method, url, query, plus(headers, new Field(name, prefix, secret)), body);
    }

    private static List<Field> plus(List<Field> fields, Field last) {
        return Stream.concat(fields.stream(), Stream.of(last)).toList();
    }
}
