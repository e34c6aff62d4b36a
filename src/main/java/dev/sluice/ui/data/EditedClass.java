package dev.sluice.ui.data;

import dev.sluice.catalog.Bundle;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.ui.form.UnsavedDocument;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.shape.ShapeReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A class's definition while it is being edited. */
final class EditedClass extends UnsavedDocument {
    static final String PLACE = "/classes/0";
    /** Starts the renamedFrom of a property that is not stored yet. No name can. */
    private static final String NEW = "+";

    private static final Pattern ONLY_EXTERNAL =
            Pattern.compile(PLACE + "/properties/\\d+/(column|readOnly|primaryKey)");
    private static final Pattern ONLY_OWN = Pattern.compile(PLACE + "/(file|properties/\\d+/(list|indexed))");

    /**
     * With renamedFrom on the class and its properties, typing another name is a rename that keeps the values. Grants list properties by it too.
     *
     * @param proposed further properties
     */
    EditedClass(JsonNode stored, @Nullable String name, List<JsonNode> proposed, Schema schema) {
        super(Bundle.of("classes", stored.deepCopy()), schema, () -> {});
        ObjectNode definition = document().at(PLACE).asObject();
        if (name != null) definition.put("renamedFrom", name);
        propertiesOf(definition).forEach(property -> {
            property.set("renamedFrom", property.get("name"));
            // So that it stays on its column under another name.
            if (isExternal() && !property.has("column")) property.set("column", property.get("name"));
        });
        proposed.forEach(property -> JsonEdits.append(definition, "/properties", property));
        markNewProperties();
    }

    private static List<ObjectNode> propertiesOf(JsonNode definition) {
        return definition
                .path("properties")
                .valueStream()
                .filter(JsonNode::isObject)
                .map(JsonNode::asObject)
                .toList();
    }

    private boolean isExternal() {
        return document().at(PLACE).hasNonNull("table");
    }

    private void markNewProperties() {
        for (ObjectNode property : propertiesOf(document().at(PLACE)))
            if (!property.has("renamedFrom")) property.put("renamedFrom", NEW + UUID.randomUUID());
    }

    @Override
    public void put(String place, @Nullable JsonNode value) {
        super.put(place, value);
        markNewProperties();
    }

    /** One that is set stays in view, so that it can be unset. */
    @Override
    public boolean applies(String place) {
        return !(isExternal() ? ONLY_OWN : ONLY_EXTERNAL).matcher(place).matches()
                || !document().at(place).isMissingNode();
    }

    @Override
    public Optional<ObjectClass> subjectAt(String place) {
        return Optional.of(new ShapeReader().read(ObjectClass.class, bundle().at(PLACE)));
    }

    /** As it is applied. Its grants list the properties by their present names, and not those that have been removed. */
    JsonNode bundle() {
        JsonNode bundle = document().deepCopy();
        Map<JsonNode, JsonNode> names = new HashMap<>();
        for (ObjectNode property : propertiesOf(bundle.at(PLACE))) {
            JsonNode key = property.path("renamedFrom");
            if (property.has("name")) names.put(key, property.get("name"));
            if (key.stringValue("").startsWith(NEW)) property.remove("renamedFrom");
            if (property.path("column").equals(property.path("name"))) property.remove("column");
        }
        for (JsonNode grant : bundle.at(PLACE).path("permissions"))
            if (grant.path("properties").isArray())
                grant.asObject()
                        .set(
                                "properties",
                                Json.of(grant.get("properties")
                                        .valueStream()
                                        .filter(names::containsKey)
                                        .map(names::get)
                                        .toList()));
        return bundle;
    }
}
