package dev.sluice.catalog.publish;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.shape.ShapeWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** A reference has the id of its object. So where ids are personal data, the references to that class get the same mark. */
record PersonalReferences(ChangePlan plan) {
    void mark() {
        // A reference may be in its own class's key, and so make more ids personal.
        for (boolean isDone = false; !isDone; ) {
            isDone = true;
            for (DataClass dataClass : List.copyOf(plan.classes.values()))
                if (dataClass.isExternal() && markIn(dataClass)) isDone = false;
        }
    }

    private boolean markIn(DataClass dataClass) {
        Map<String, Property.Gdpr> marks = new LinkedHashMap<>();
        for (Property reference : dataClass.references())
            Optional.ofNullable(plan.classes.get(reference.objectClass()))
                    .filter(_ -> reference.gdpr() == null)
                    .map(target -> target.definition().id().gdpr())
                    .ifPresent(mark -> marks.put(reference.name(), mark));
        if (marks.isEmpty()) return false;
        JsonNode json = ShapeWriter.write(dataClass.definition());
        for (JsonNode property : json.path("properties"))
            Optional.ofNullable(marks.get(property.path("name").stringValue()))
                    .ifPresent(mark -> property.asObject().put("gdpr", mark.toString()));
        plan.classes.put(dataClass.name(), plan.revised(dataClass, json));
        if (dataClass.isOpenTo(plan.author))
            marks.keySet()
                    .forEach(name -> plan.warnings.add(
                            requireNonNullElse(plan.places.get(dataClass), ""),
                            "%s.%s is marked gdpr too, as the ids that it holds are personal data."
                                    .formatted(dataClass.name(), name)));
        return true;
    }
}
