package dev.sluice.value.shape;

import dev.sluice.value.Failure;
import tools.jackson.databind.JsonNode;

/**
 * An {@link Inline} record that stands in for a node, tool or trigger whose plug-in is missing or broken. It is written
 * back exactly as it was read. Reading one always notes a problem, so it is never run.
 */
public interface UnknownKind {
    String HELP = "This server doesn't have its type. Its settings are kept as they are.";

    JsonNode json();

    default String typeName() {
        return json().path("type").stringValue("");
    }

    default Failure missing() {
        return Failure.configuration(Kinds.registry().whyMissing(typeName()));
    }
}
