package dev.sluice.flow.effect;

import dev.sluice.access.SecretRef;
import dev.sluice.value.PluginApi;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * An HTTP request. Each method gives a copy with one more field.
 *
 * @param body sent as JSON
 */
@PluginApi(partly = true)
public record WebRequest(
        String method,
        String url,
        List<Field> query,
        List<Field> headers,
        @Nullable JsonNode body) {
    /** @param secret one of the node's, tool's or trigger's own settings. Sluice puts its value after the text */
    public record Field(String name, String text, @Nullable SecretRef secret) {}

    /** A request with any method. */
    @PluginApi
    public static WebRequest of(String method, String url, @Nullable JsonNode body) {
        return new WebRequest(method, url, List.of(), List.of(), body);
    }

    /** A GET request. */
    @PluginApi
    public static WebRequest get(String url) {
        return of("GET", url, null);
    }

    /** A POST request with a JSON body. */
    @PluginApi
    public static WebRequest post(String url, JsonNode body) {
        return of("POST", url, body);
    }

    /** Adds a query parameter, which Sluice encodes. */
    @PluginApi
    public WebRequest query(String name, String value) {
        return new WebRequest(method, url, plus(query, new Field(name, value, null)), headers, body);
    }

    /** Adds a query parameter whose value is a secret. */
    @PluginApi
    public WebRequest query(String name, SecretRef secret) {
        return new WebRequest(method, url, plus(query, new Field(name, "", secret)), headers, body);
    }

    /** Adds a header. */
    @PluginApi
    public WebRequest header(String name, String value) {
        return new WebRequest(method, url, query, plus(headers, new Field(name, value, null)), body);
    }

    /** Adds a header whose value is a secret, after a prefix such as {@code "Bearer "}. */
    @PluginApi
    public WebRequest header(String name, String prefix, SecretRef secret) {
        return new WebRequest(method, url, query, plus(headers, new Field(name, prefix, secret)), body);
    }

    private static List<Field> plus(List<Field> fields, Field last) {
        return Stream.concat(fields.stream(), Stream.of(last)).toList();
    }
}
