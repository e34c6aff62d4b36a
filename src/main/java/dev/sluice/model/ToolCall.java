package dev.sluice.model;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * A model's request to call a tool.
 *
 * @param input its arguments, or their text if they were not a JSON object
 * @param signed what the provider attached to it and wants back unchanged
 */
public record ToolCall(
        String id,
        String name,
        JsonNode input,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable JsonNode signed) {
    private static final Pattern NOT_IN_A_NAME = Pattern.compile("[^A-Za-z0-9_-]");

    /** From what a provider sent, which may have no id, and arguments that are empty, an object, or JSON text. */
    public static ToolCall of(String id, String name, JsonNode arguments, @Nullable JsonNode signed) {
        // Nine letters and digits is the one form of id that every provider takes.
        String usableId =
                id.isEmpty() ? UUID.randomUUID().toString().replace("-", "").substring(0, 9) : id;
        return new ToolCall(usableId, name, input(arguments), signed);
    }

    /** With an id that every provider takes, and that no call at another position has. */
    public ToolCall atPosition(int position) {
        return new ToolCall("h%08d".formatted(position), name, input, null);
    }

    private static JsonNode input(JsonNode arguments) {
        if (Json.isAbsent(arguments) || arguments.stringValue("{").isBlank()) return Json.object();
        if (!arguments.isString()) return arguments;
        return Json.tryParse(arguments.stringValue())
                .map(parsed -> parsed.isNull() ? Json.object() : parsed)
                .orElse(arguments);
    }

    /** Providers refuse a history with broken arguments in it. */
    public JsonNode inputToSendBack() {
        return input.isObject() ? input : Json.object();
    }

    /** Providers also refuse some of the names that a model can make up. */
    public String nameToSendBack() {
        return name.isEmpty()
                ? "unnamed"
                : Texts.head(NOT_IN_A_NAME.matcher(name).replaceAll("_"), 64);
    }
}
