package dev.sluice.catalog;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.Unreadable;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/** Works out what the table of an unreadable class holds, so that a bundle can mend the class without losing a value. */
final class ClassRepair {
    private ClassRepair() {}

    /** Each column is as the stored definition says or, where that can't be read, as the bundle's property of that name says. */
    static DataClass asItWas(DataClass old, Unreadable stored, ObjectClass given, String place, Problems problems) {
        Map<String, JsonNode> properties = new TreeMap<>();
        given.properties().forEach(property -> properties.put(property.name(), ShapeWriter.write(property)));
        for (JsonNode json : stored.document().path("properties")) {
            var reader = new ShapeReader();
            Property property = reader.read(Property.class, json);
            if (reader.problems().list().isEmpty()) properties.put(property.name(), json);
        }
        properties.keySet().retainAll(old.propertyIds().keySet());
        old.propertyIds().keySet().stream()
                .filter(name -> !properties.containsKey(name))
                .sorted()
                .findFirst()
                .ifPresent(name -> problems.add(
                        place + "/properties",
                        "The stored class has a property %s that can't be read. List it here as it was."
                                .formatted(name)));

        boolean isFile = stored.document().path("file").booleanValue(given.file());
        JsonNode definition = Json.object()
                .put("name", old.name())
                .put("file", isFile)
                .set("properties", Json.of(properties.values()));
        return new DataClass(
                old.id(), new ShapeReader().read(ObjectClass.class, definition), old.propertyIds(), old.owners());
    }
}
