package dev.sluice.data;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.value.SchemaName;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** What came of making changes that had been worked out earlier. */
@SchemaName("Applied")
public record AppliedChanges(List<Change> made, List<Conflict> conflicts) {
    /** @param current the present values of the properties that someone has changed since */
    public record Conflict(@JsonProperty("class") String objectClass, String id, String reason, JsonNode current) {}
}
