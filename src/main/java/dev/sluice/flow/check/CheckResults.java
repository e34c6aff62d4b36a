package dev.sluice.flow.check;

import dev.sluice.flow.Flow;
import dev.sluice.value.Problems;
import dev.sluice.value.shape.ShapeReader;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/**
 * What one pass over a flow gathers.
 *
 * @param earlier the flow as it was last saved
 * @param mistakes what must fail, or give a wrong result, when it runs
 * @param uncertain where a property that the change renames or removes may be read
 * @param revisions values to put into the document, by place
 * @param checks what could be named at each place
 */
record CheckResults(
        ShapeReader reader,
        SchemaChanges renames,
        Optional<Flow> earlier,
        Problems warnings,
        Problems mistakes,
        Problems uncertain,
        Map<String, JsonNode> revisions,
        Map<String, Check> checks) {

    Problems problems() {
        return reader.problems();
    }

    String placeOf(Object part) {
        return reader.placeOf(part);
    }
}
