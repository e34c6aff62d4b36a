package dev.sluice.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Simplifies an outside JSON Schema, or OpenAPI's dialect of it, into one that every model accepts: small, and with no references. It may
 * allow more than the original.
 */
public final class PlainSchema {
    private static final int MAX_DEPTH = 8;
    private static final int MAX_CHARACTERS = 6_000;
    private static final int MAX_REFERENCES = 20;
    private static final Set<String> TYPES =
            Set.of("string", "number", "integer", "boolean", "array", "object", "null");

    private final JsonNode root;
    private int room = MAX_CHARACTERS;

    private PlainSchema(JsonNode root) {
        this.root = root;
    }

    /** Copies as many levels as fit the size limit, since references can recurse without end. Only references within the root are followed. */
    public static ObjectNode of(JsonNode schema, JsonNode root) {
        ObjectNode best = new PlainSchema(root).copy(schema, 0, true);
        for (boolean described : List.of(true, false)) {
            for (int depth = 1; depth <= MAX_DEPTH; depth++) {
                var attempt = new PlainSchema(root);
                ObjectNode deeper = attempt.copy(schema, depth, described);
                if (attempt.room < 0) break;
                if (deeper.equals(best)) return best;
                best = deeper;
            }
            // Names without their descriptions still beat a bare object.
            if (best.size() > 2) break;
        }
        return best;
    }

    /** What a reference leads to, or a missing node. */
    public static JsonNode followed(JsonNode given, JsonNode root) {
        JsonNode value = given;
        for (int hops = 0; value.path("$ref").isString(); hops++) {
            String place = StringUtils.uriDecode(
                    value.get("$ref").stringValue().replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
            value = hops < MAX_REFERENCES && place.matches("(?s)#(/.*)?")
                    ? root.at(place.substring(1))
                    : MissingNode.getInstance();
        }
        return value;
    }

    /** The formats in a schema, which a plain one only describes, by the name of the property that has them. */
    public static Map<String, List<String>> formats(JsonNode root) {
        Map<String, List<String>> formats = new TreeMap<>();
        addFormats(root, root, formats);
        return formats;
    }

    private static void addFormats(JsonNode part, JsonNode root, Map<String, List<String>> formats) {
        part.path("properties")
                .forEachEntry((name, property) -> formatsOf(property, root, 3)
                        .limit(MAX_REFERENCES)
                        .forEach(format -> formats.merge(
                                name,
                                List.of(format),
                                (some, more) -> Stream.concat(some.stream(), more.stream())
                                        .distinct()
                                        .limit(MAX_REFERENCES)
                                        .toList())));
        part.forEach(inner -> addFormats(inner, root, formats));
    }

    /** Its own, and those of its items and alternatives. */
    private static Stream<String> formatsOf(JsonNode given, JsonNode root, int depth) {
        JsonNode schema = followed(given, root);
        if (depth < 0 || !schema.isObject()) return Stream.empty();
        Stream<JsonNode> inner = Stream.concat(
                Stream.of(schema.path("items")),
                Stream.of("anyOf", "oneOf", "allOf")
                        .flatMap(key -> schema.path(key).valueStream())
                        .limit(MAX_DEPTH));
        return Stream.concat(
                schema.path("format").stringValueOpt().stream().map(format -> Texts.head(format, 40)),
                inner.flatMap(one -> formatsOf(one, root, depth - 1)));
    }

    private ObjectNode copy(JsonNode given, int depth, boolean described) {
        JsonNode schema = followed(given, root);
        ObjectNode plain = Json.object();
        if ((room -= 20) < 0) return plain;
        boolean isNullable = schema.path("nullable").booleanValue(false);
        List<String> types = Stream.concat(
                        schema.path("type").isArray()
                                ? schema.get("type").valueStream()
                                : Stream.of(schema.path("type")),
                        Stream.of(isNullable && schema.has("type") ? Json.of("null") : Json.NULL))
                .map(type -> type.stringValue(""))
                .filter(TYPES::contains)
                .distinct()
                .toList();
        if (!types.isEmpty()) plain.set("type", types.size() == 1 ? Json.of(types.getFirst()) : Json.of(types));
        else if (schema.has("properties")) plain.put("type", "object");
        String description = (Texts.shorten(
                                given.path("description")
                                        .stringValue(schema.path("description").stringValue("")),
                                300)
                        + (schema.path("format").isString()
                                ? " Format: %s.".formatted(schema.get("format").stringValue())
                                : "")
                        + (schema.hasNonNull("default")
                                ? " Default: %s.".formatted(Json.quoted(schema.get("default")))
                                : ""))
                .strip();
        if (described && !description.isEmpty()) plain.put("description", description);
        JsonNode values = schema.has("const") ? Json.array().add(schema.get("const")) : schema.path("enum");
        if (values.isArray() && !values.isEmpty() && values.size() <= 100 && !isNullable) plain.set("enum", values);
        Stream.of("minimum", "maximum")
                .filter(key -> schema.path(key).isNumber())
                .forEach(key -> plain.set(key, schema.get(key)));
        room -= Json.text(plain).length();
        // OpenAI refuses an array without items.
        if (types.contains("array"))
            plain.set("items", depth == 0 ? Json.object() : copy(schema.path("items"), depth - 1, described));
        if (depth > 0) addParts(plain, schema, depth - 1, described);
        return plain;
    }

    private void addParts(ObjectNode plain, JsonNode schema, int depth, boolean described) {
        schema.path("properties").forEachEntry((name, property) -> {
            room -= name.length();
            if (!followed(property, root).path("readOnly").booleanValue(false))
                plain.withObjectProperty("properties").set(name, copy(property, depth, described));
        });
        schema.path("required")
                .valueStream()
                .distinct()
                .filter(name -> plain.path("properties").has(name.stringValue("")))
                .forEach(name -> plain.withArrayProperty("required").add(name));
        if (schema.path("additionalProperties").isObject())
            plain.set("additionalProperties", copy(schema.get("additionalProperties"), depth, described));
        // Once details are left out, a value may fit several of a oneOf.
        Map.of("anyOf", "anyOf", "oneOf", "anyOf", "allOf", "allOf").entrySet().stream()
                .sorted(Map.Entry.comparingByKey())
                .forEach(key -> schema.path(key.getKey())
                        .forEach(part -> plain.withArrayProperty(key.getValue()).add(copy(part, depth, described))));
    }
}
