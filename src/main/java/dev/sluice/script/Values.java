package dev.sluice.script;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The names that a binding can see. */
@FunctionalInterface
public interface Values {
    /** Null if nothing has that name. */
    @Nullable
    JsonNode get(String name);

    static Values of(Map<String, JsonNode> values) {
        return values::get;
    }
}
