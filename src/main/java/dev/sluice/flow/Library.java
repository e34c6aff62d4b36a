package dev.sluice.flow;

import dev.sluice.data.classes.Schema;
import dev.sluice.model.Model;
import dev.sluice.value.shape.Shapes;
import java.util.NavigableMap;
import java.util.UUID;
import tools.jackson.databind.JsonNode;

/** Everything that is published, at one moment. A run keeps the one that it started with. */
public record Library(
        long revision, NavigableMap<String, Model> models, Schema schema, NavigableMap<String, Version> flows) {

    /** One version of a flow. The draft has the number 0. */
    public record Version(UUID flowId, int number, Flow flow) {
        public static Version draft(UUID flowId, JsonNode document) {
            return new Version(flowId, 0, Shapes.read(Flow.class, document));
        }

        public boolean isDraft() {
            return number == 0;
        }
    }
}
