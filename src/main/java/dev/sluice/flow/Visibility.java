package dev.sluice.flow;

import dev.sluice.value.Json;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What one of a tool's functions lets a model see of objects. A conversation's stored calls are held to it. */
public interface Visibility {
    /** Each with the name of its data source in front. */
    Stream<String> properties();

    /** An earlier call's result with only what is visible now. Nothing, if what is hidden can't be taken out of it. */
    Optional<JsonNode> narrow(JsonNode input, JsonNode result);

    /** For a function whose results are made from objects in a way that can't be told afterwards, as those of code are. */
    record Derived(List<String> names) implements Visibility {
        @Override
        public Stream<String> properties() {
            return names.stream();
        }

        @Override
        public Optional<JsonNode> narrow(JsonNode input, JsonNode result) {
            return Optional.empty();
        }
    }

    static JsonNode retain(JsonNode objects, Collection<String> properties) {
        return Json.array()
                .addAll(objects.valueStream()
                        .filter(JsonNode::isObject)
                        .map(object -> Json.copy(object).retain(properties))
                        .toList());
    }
}
