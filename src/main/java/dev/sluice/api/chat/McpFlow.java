package dev.sluice.api.chat;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.trigger.McpTools;
import dev.sluice.value.Json;
import io.modelcontextprotocol.json.schema.JsonSchemaValidator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What one request's MCP server is made of. */
record McpFlow(String name, int version, String endpoint, List<McpTools.Offered> tools) {

    /** An action checks its own params, in words that a model can act on, and its result has its variables' types. */
    static final JsonSchemaValidator TRUSTING = (_, _) -> JsonSchemaValidator.ValidationResponse.asValid("");

    static JsonNode arguments(@Nullable Map<String, Object> given) {
        return Json.parse(Json.bytes(requireNonNullElse(given, Map.of())));
    }
}
