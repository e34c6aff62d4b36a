package dev.sluice.connect;

import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.PlainSchema;
import dev.sluice.value.Texts;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One of an MCP server's tools. This is a stored format. */
public record McpFunction(String name, String title, String description, JsonNode input) implements Named {
    private static final int MAX_DESCRIPTION = 4_000;

    static McpFunction of(JsonNode listed) {
        String name = listed.path("name").stringValue("");
        JsonNode schema = listed.path("inputSchema");
        // Each argument by itself, so that a huge one costs the others no detail.
        ObjectNode input = Json.object().put("type", "object");
        schema.path("properties")
                .forEachEntry((key, property) ->
                        input.withObjectProperty("properties").set(key, PlainSchema.of(property, schema)));
        if (schema.path("required").isArray()) input.set("required", schema.get("required"));
        return new McpFunction(
                name,
                Texts.shorten(
                        listed.path("title")
                                .stringValue(listed.at("/annotations/title").stringValue(name)),
                        100),
                Texts.shorten(listed.path("description").stringValue(""), MAX_DESCRIPTION),
                input);
    }
}
