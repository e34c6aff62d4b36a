package dev.sluice.data;

import dev.sluice.value.Json;
import java.util.Collection;
import java.util.List;
import tools.jackson.databind.JsonNode;

/**
 * Which objects a person or a program asks for, and in what order, as they have written it.
 *
 * @param fullText empty for no search
 */
public record Criteria(JsonNode filter, JsonNode sort, String fullText) {
    public static final Criteria ALL = new Criteria(Json.array(), Json.array(), "");

    /** Narrowed to the objects with these ids. */
    public Criteria among(Collection<String> ids) {
        JsonNode condition = Json.object().put("property", "id").put("op", "in").set("value", Json.of(ids));
        List<JsonNode> others = Json.isAbsent(filter) ? List.of() : List.copyOf(Json.items(filter));
        return new Criteria(Json.array().addAll(others).add(condition), sort, fullText);
    }
}
