package dev.sluice.model.protocol;

import dev.sluice.value.Json;
import tools.jackson.databind.node.ArrayNode;

/** A history for the protocols in which user and model strictly take turns: neighbours of one role become one message. */
final class AlternatingMessages {
    private final ArrayNode turns = Json.array();
    private final String partsKey;

    AlternatingMessages(String partsKey) {
        this.partsKey = partsKey;
    }

    /** The parts of the message that this role's next words belong in. */
    ArrayNode of(String role) {
        if (!turns.path(turns.size() - 1).path("role").stringValue("").equals(role))
            turns.addObject().put("role", role);
        return turns.get(turns.size() - 1).withArrayProperty(partsKey);
    }

    ArrayNode another(String role) {
        return turns.addObject().put("role", role).putArray(partsKey);
    }

    ArrayNode json() {
        return turns;
    }
}
