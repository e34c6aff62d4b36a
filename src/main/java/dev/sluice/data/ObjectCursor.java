package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Page;
import dev.sluice.value.ValueType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Where an unsorted list of objects goes on: after the creation time, if it has one, and the id of the last. */
final class ObjectCursor {
    private ObjectCursor() {}

    static String after(JsonNode last) {
        return last.path("createdAt").stringValue("") + "_" + ObjectClass.idOf(last);
    }

    /** As {@link Query#after} takes it. */
    static JsonNode read(DataClass dataClass, String cursor) {
        String[] parts = cursor.split("_", 2);
        if (parts.length != 2) throw Page.badCursor();
        if (dataClass.isExternal() && !parts[1].contains("\0"))
            return Json.object().put("id", parts[1]);
        ObjectNode last =
                Json.object().put("id", dataClass.idIn(Json.of(parts[1])).orElseThrow(Page::badCursor));
        return last.set(
                "createdAt",
                Failure.attempt(() -> ObjectClass.CREATED_AT.accept(Json.of(parts[0]), ValueType.Spelling.EXACT))
                        .orElseThrow(Page::badCursor));
    }
}
