package dev.sluice.effect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.connect.McpTarget;
import dev.sluice.data.Query;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.Bytes;
import java.io.OutputStream;
import java.security.DigestOutputStream;
import java.util.HexFormat;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.io.function.Uncheck;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Short spellings for the parts of a request. Kept tests compare them, so they are a stored format. */
public final class EffectDescriptions {
    private static final int LONGEST_TEXT = 20_000;
    private static final int LONGEST_LIST = 20;

    private EffectDescriptions() {}

    /** The start of a long text, with a digest that stands for the rest. */
    public static String text(String text) {
        return text.length() <= LONGEST_TEXT
                ? text
                : "%s… (%s, %s)"
                        .formatted(
                                Texts.head(text, LONGEST_TEXT),
                                Texts.count(text.length(), "character"),
                                digest(text.getBytes(UTF_8)));
    }

    public static String digest(byte[] bytes) {
        return digest(Bytes.of(bytes));
    }

    public static String digest(Bytes bytes) {
        return bytes.sha256().substring(0, 16);
    }

    /** Of a value as JSON, without holding that. */
    public static String digestOfJson(Object value) {
        var hashing = new DigestOutputStream(OutputStream.nullOutputStream(), DigestUtils.getSha256Digest());
        Uncheck.run(() -> Json.write(value, hashing));
        return HexFormat.of().formatHex(hashing.getMessageDigest().digest(), 0, 8);
    }

    public static String file(JsonNode object) {
        return "%s (%s)"
                .formatted(
                        object.path("name").stringValue(),
                        Texts.count(object.path("size").longValue(), "byte"));
    }

    public static ObjectNode objects(Query query) {
        ObjectNode request = objects(query.from().name(), query.filter());
        query.sort()
                .keys()
                .forEach(key -> request.withArrayProperty("sort")
                        .add(key.property() + (key.descending() ? " descending" : "")));
        if (query.offset() > 0) request.put("offset", query.offset());
        return request.put("limit", query.limit());
    }

    public static ObjectNode objects(String objectClass, Filter filter) {
        return Json.object().put("class", objectClass).set("filter", conditions(filter));
    }

    static ObjectNode server(McpTarget server) {
        ObjectNode all = Json.object().put("server", server.name());
        return switch (server) {
            case McpTarget.ByUrl at -> all.put("url", at.url().toString());
            case McpTarget.Connected connected -> all.put("account", connected.account());
        };
    }

    private static ArrayNode conditions(Filter filter) {
        ArrayNode all = Json.array();
        switch (filter) {
            case Filter.All(List<Filter> parts) -> parts.forEach(part -> all.addAll(conditions(part)));
            case Filter.Any(List<Filter> parts) ->
                all.addObject()
                        .putArray("any")
                        .addAll(parts.stream()
                                .map(EffectDescriptions::conditions)
                                .toList());
            case Filter.Words search -> all.addObject().put("fullText", String.join(" ", search.words()));
            case Filter.Test test -> {
                List<String> values =
                        test.values().stream().map(Json::text).sorted().toList();
                String listed = values.size() > LONGEST_LIST
                        ? "%d values (%s)".formatted(values.size(), digest(Json.bytes(values)))
                        : String.join(", ", values);
                all.add(text(
                        "%s %s %s".formatted(test.property(), test.op(), listed).strip()));
            }
        }
        return all;
    }
}
