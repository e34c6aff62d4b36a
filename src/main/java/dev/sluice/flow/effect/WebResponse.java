package dev.sluice.flow.effect;

import dev.sluice.value.PluginApi;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * The answer to a {@link WebRequest}, with the values of secrets taken out.
 *
 * @param headers by their names in lower case
 * @param body a value if it is JSON, and otherwise text
 */
@PluginApi
public record WebResponse(int status, Map<String, String> headers, JsonNode body) {}
