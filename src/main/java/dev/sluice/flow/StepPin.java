package dev.sluice.flow;

import dev.sluice.value.shape.Help;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** What a person has put in the place of a step's own result, to debug the steps after it. This is a stored format. */
public record StepPin(
        @Help("By variable or data source, what it holds after the step. With any, the step isn't run.")
        Map<String, JsonNode> values,

        @Help("What a call that is held back is answered with, by its kind, such as http, or by its MCP tool.")
        Map<String, JsonNode> answers) {
    public static final StepPin NONE = new StepPin(Map.of(), Map.of());

    /** The name among the answers of a call with that kind and request. */
    public static String nameOfCall(String kind, JsonNode request) {
        return kind.equals("mcp") ? request.path("tool").stringValue(kind) : kind;
    }
}
