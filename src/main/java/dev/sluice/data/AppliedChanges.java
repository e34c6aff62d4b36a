package dev.sluice.data;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.value.SchemaName;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** The result of a commit or an undo. */
@SchemaName("Applied")
public record AppliedChanges(List<Change> made, List<Conflict> conflicts) {
    /** @param current the present values of the properties that someone has changed since */
    public record Conflict(@JsonProperty("class") String objectClass, String id, String reason, JsonNode current) {}
}
