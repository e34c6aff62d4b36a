package dev.sluice.script;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The names that a binding can see. */
@FunctionalInterface
public interface Values {
    /** Null if nothing has that name. */
    @Nullable
    JsonNode get(String name);

    /** An object on which reading an unknown property throws. {@code properties} lists the known ones that it may lack. */
    record Closed(List<String> path, List<String> properties) {}

    default List<Closed> closed() {
        return List.of();
    }

    default Values closing(List<Closed> objects) {
        Values open = this;
        return new Values() {
            @Override
            public @Nullable JsonNode get(String name) {
                return open.get(name);
            }

            @Override
            public List<Closed> closed() {
                return objects;
            }
        };
    }

    static Values of(Map<String, JsonNode> values) {
        return values::get;
    }
}
