package dev.sluice.catalog;

import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.Flow;
import dev.sluice.model.Model;
import dev.sluice.value.Json;
import dev.sluice.value.shape.Range;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** Everything that users build, as one document. */
public record Bundle(
        @Range(min = 1, max = FORMAT) int format, List<Model> models, List<ObjectClass> classes, List<Flow> flows) {
    public static final int FORMAT = 1;

    public static final int MAX_MB = 64;

    /** A bundle of one model, class or flow. */
    public static JsonNode of(String list, JsonNode only) {
        return Json.object().put("format", FORMAT).set(list, Json.array().add(only));
    }
}
