package dev.sluice.connect;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.PlainSchema;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One of an MCP server's tools. This is a stored format. */
public record McpFunction(String name, String title, String description, JsonNode input, Hints hints) implements Named {
    /**
     * What the server says of a tool, and a model is not told as such.
     *
     * @param formats by the name of an argument, or of a key at any depth in one
     */
    public record Hints(boolean readOnly, boolean destructive, Map<String, List<String>> formats) {
        public static Hints of(JsonNode listed) {
            boolean readOnly = listed.at("/annotations/readOnlyHint").booleanValue(false);
            return new Hints(
                    readOnly,
                    !readOnly && listed.at("/annotations/destructiveHint").booleanValue(false),
                    PlainSchema.formats(listed.path("inputSchema")));
        }
    }

    public McpFunction {
        hints = requireNonNullElse(hints, new Hints(false, false, Map.of()));
    }

    private static final int MAX_DESCRIPTION = 4_000;
    private static final int MAX_ARGUMENTS = 200;

    /** A model is offered one flat set of arguments, so alternatives are merged. The server checks the rest. */
    private static Stream<JsonNode> parts(JsonNode given, JsonNode root, int depth) {
        JsonNode schema = PlainSchema.followed(given, root);
        Stream<JsonNode> inner = Stream.of("allOf", "anyOf", "oneOf")
                .filter(_ -> depth > 0)
                .flatMap(key -> schema.path(key).valueStream().limit(20))
                .flatMap(part -> parts(part, root, depth - 1));
        return Stream.concat(Stream.of(schema), inner);
    }

    static McpFunction of(JsonNode listed) {
        String name = listed.path("name").stringValue("");
        JsonNode schema = listed.path("inputSchema");
        // Simplify each argument separately, so that a huge one doesn't use up the others' size limit.
        ObjectNode input = Json.object().put("type", "object");
        parts(schema, schema, 3)
                .limit(MAX_ARGUMENTS)
                .flatMap(part -> part.path("properties").propertyStream())
                .limit(MAX_ARGUMENTS)
                .forEach(one -> input.withObjectProperty("properties")
                        .set(one.getKey(), PlainSchema.of(one.getValue(), schema)));
        JsonNode required = PlainSchema.followed(schema, schema).path("required");
        if (required.isArray()) input.set("required", required);
        return new McpFunction(
                name,
                Texts.shorten(
                        listed.path("title")
                                .stringValue(listed.at("/annotations/title").stringValue(name)),
                        100),
                Texts.shorten(listed.path("description").stringValue(""), MAX_DESCRIPTION),
                input,
                Hints.of(listed));
    }
}
