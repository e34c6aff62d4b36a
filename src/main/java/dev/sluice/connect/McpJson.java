package dev.sluice.connect;

import dev.sluice.value.Json;
import io.modelcontextprotocol.json.McpJsonMapper;
import io.modelcontextprotocol.json.jackson3.JacksonMcpJsonMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import tools.jackson.core.type.TypeReference;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** JSON conversions for the MCP SDK, shared by Sluice's MCP client and its MCP servers. */
public final class McpJson {
    /** It keeps every digit of a decimal. */
    public static final McpJsonMapper MAPPER = new JacksonMcpJsonMapper(JsonMapper.builder()
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build());

    private McpJson() {}

    public static Map<String, Object> plain(JsonNode object) {
        return Json.MAPPER.convertValue(object, new TypeReference<Map<String, Object>>() {});
    }

    static JsonNode tree(Object message) {
        try {
            return Json.parse(MAPPER.writeValueAsBytes(message));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
