package dev.sluice.api.chat;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.trigger.McpTools;
import dev.sluice.value.Json;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson3.JacksonMcpJsonMapper;
import io.modelcontextprotocol.json.schema.JsonSchemaValidator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What one request's MCP server is made of. */
record McpFlow(String name, int version, String endpoint, List<McpTools.Offered> tools) {
    /** It keeps every digit of a decimal. */
    static final McpJsonMapper JSON = new JacksonMcpJsonMapper(JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build());

    /** An action checks its own params, in words that a model can act on, and its result has its variables' types. */
    static final JsonSchemaValidator TRUSTING = (_, _) -> JsonSchemaValidator.ValidationResponse.asValid("");

    static Map<String, Object> plain(JsonNode object) {
        return Json.MAPPER.convertValue(object, new TypeReference<Map<String, Object>>() {});
    }

    static JsonNode arguments(@Nullable Map<String, Object> given) {
        return Json.parse(Json.bytes(requireNonNullElse(given, Map.of())));
    }
}
