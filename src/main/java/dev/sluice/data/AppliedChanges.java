package dev.sluice.data;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.sluice.value.SchemaName;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The result of a commit or an undo.
 *
 * @param ids those that connected databases have made, by their stand-ins
 */
@SchemaName("Applied")
public record AppliedChanges(List<Change> made, List<Conflict> conflicts, Map<String, String> ids) {
    /** @param current the present values of the properties that someone has changed since */
    public record Conflict(@JsonProperty("class") String objectClass, String id, String reason, JsonNode current) {
        public ObjectKey key() {
            return new ObjectKey(objectClass, id);
        }
    }

    public static final AppliedChanges NONE = new AppliedChanges(List.of(), List.of(), Map.of());

    public AppliedChanges and(AppliedChanges more) {
        Map<String, String> all = new HashMap<>(ids);
        all.putAll(more.ids);
        return new AppliedChanges(
                Stream.concat(made.stream(), more.made.stream()).toList(),
                Stream.concat(conflicts.stream(), more.conflicts.stream()).toList(),
                all);
    }
}
