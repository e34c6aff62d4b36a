package dev.sluice.flow.check;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The renames in one change, each from the old name to the new.
 *
 * @param properties by the new name of their class
 * @param removed the properties that are gone, by the new name of their class
 * @param marked the properties that the change marks gdpr, by their own and their class's new names
 * @param unticksMarked false for a flow that comes with the change, whose lists are meant as they are written
 */
public record SchemaChanges(
        Map<String, String> models,
        Map<String, String> classes,
        Map<String, String> flows,
        Map<String, Map<String, String>> properties,
        Map<String, Set<String>> removed,
        Map<String, Set<String>> marked,
        boolean unticksMarked) {
    public static final SchemaChanges NONE = new SchemaChanges(Map.of(), Map.of(), Map.of(), Map.of());

    public SchemaChanges(
            Map<String, String> models,
            Map<String, String> classes,
            Map<String, String> flows,
            Map<String, Map<String, String>> properties) {
        this(models, classes, flows, properties, Map.of(), Map.of(), false);
    }

    /** With the properties that the later classes lack, and those that only they mark gdpr. */
    public SchemaChanges between(Schema before, Schema after) {
        Map<String, Set<String>> gone = new HashMap<>();
        Map<String, Set<String>> personal = new HashMap<>();
        for (DataClass old : before.classes()) {
            DataClass now = after.same(old).orElse(old);
            if (now.equals(old)) continue;
            for (Property was : old.definition().properties()) {
                Property is = now.counterpart(old, was).orElse(null);
                if (is == null)
                    gone.computeIfAbsent(now.name(), _ -> new HashSet<>()).add(was.name());
                else if (was.gdpr() == null && is.gdpr() != null)
                    personal.computeIfAbsent(now.name(), _ -> new HashSet<>()).add(is.name());
            }
        }
        return new SchemaChanges(models, classes, flows, properties, gone, personal, false);
    }

    /** For a flow that has to follow the change. */
    public SchemaChanges unticking() {
        return new SchemaChanges(models, classes, flows, properties, removed, marked, true);
    }

    public Set<String> markedIn(DataClass dataClass) {
        return marked.getOrDefault(dataClass.name(), Set.of());
    }

    public boolean changesProperties() {
        return !properties.isEmpty() || !removed.isEmpty();
    }

    public Map<String, String> of(DataClass dataClass) {
        return properties.getOrDefault(dataClass.name(), Map.of());
    }

    /** A filter or a sort with the new names in it. */
    public JsonNode followConditions(JsonNode json, DataClass dataClass, Schema schema) {
        if (json.isArray())
            return Json.array()
                    .addAll(json.valueStream()
                            .map(item -> followConditions(item, dataClass, schema))
                            .toList());
        if (!(json instanceof ObjectNode condition)) return json;
        ObjectNode followed = Json.object().setAll(condition);
        if (json.has("any")) followed.set("any", followConditions(json.get("any"), dataClass, schema));
        if (json.path("property").isString())
            followed.put("property", followPath(json.get("property").stringValue(), dataClass, schema));
        return followed;
    }

    private String followPath(String path, DataClass dataClass, Schema schema) {
        String[] parts = path.split("\\.", 2);
        String first = of(dataClass).getOrDefault(parts[0], parts[0]);
        if (parts.length == 1) return first;
        return first + "."
                + Named.find(dataClass.allProperties(), first)
                        .flatMap(reference -> schema.find(reference.objectClass())
                                .or(() -> schema.find(classes.get(reference.objectClass()))))
                        .map(target -> followPath(parts[1], target, schema))
                        .orElse(parts[1]);
    }

    /** An object of values, or a list of them, with the new names as keys. */
    public JsonNode followValues(JsonNode json, DataClass dataClass) {
        if (json.isArray())
            return Json.array()
                    .addAll(json.valueStream()
                            .map(item -> followValues(item, dataClass))
                            .toList());
        if (!json.isObject()) return json;
        ObjectNode followed = Json.object();
        json.forEachEntry((name, value) -> followed.set(of(dataClass).getOrDefault(name, name), value));
        return followed;
    }
}
