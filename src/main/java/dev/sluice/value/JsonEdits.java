package dev.sluice.value;

import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Changes a document in place, at a JSON Pointer. */
public final class JsonEdits {
    private JsonEdits() {}

    /** A null value removes what is there. */
    public static void put(JsonNode document, String pointer, @Nullable JsonNode value) {
        JsonPointer place = JsonPointer.compile(pointer);
        JsonPointer last = place.last();
        if (document.at(place.head()) instanceof ArrayNode list) {
            if (value == null) list.remove(last.getMatchingIndex());
            else if (last.getMatchingIndex() < list.size()) list.set(last.getMatchingIndex(), value);
            else list.add(value);
        } else if (value != null) {
            document.withObject(place.head(), JsonNode.OverwriteMode.SCALARS, false)
                    .set(last.getMatchingProperty(), value);
        } else if (document.at(place.head()) instanceof ObjectNode object) {
            object.remove(last.getMatchingProperty());
        }
    }

    /** Puts an item into a list, which may have been left out, in front of the one that has that place now. */
    public static void insert(JsonNode document, String pointer, JsonNode item) {
        String list = Json.parent(pointer);
        if (!document.at(list).isArray()) put(document, list, Json.array());
        document.at(list).asArray().insert(JsonPointer.compile(pointer).last().getMatchingIndex(), item);
    }

    /** Adds to a list that may have been left out, and gives the new item's place. */
    public static String append(JsonNode document, String list, JsonNode item) {
        String place = Json.pointer(list, document.at(list).size());
        insert(document, place, item);
        return place;
    }
}
