package dev.sluice.catalog.publish;

import dev.sluice.access.Shareable;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.check.SchemaChanges;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.shape.ShapeReader;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** Keeps a rollback from giving back access that has been taken away since. */
record PresentAccess(ChangePlan plan, ProjectChange project) {
    /** @param bundle with renamedFrom on each part that has another name now */
    void keepIn(JsonNode bundle) {
        for (JsonNode flow : bundle.path("flows"))
            Named.find(plan.storedFlows, presentName(flow)).ifPresent(stored -> share(flow, stored));
        for (JsonNode json : bundle.path("classes"))
            plan.before.schema().find(presentName(json)).ifPresent(live -> {
                share(json, live);
                json.path("properties").forEach(property -> keepMark(json, property, live));
                keepRevoked(json, live);
            });
    }

    private static String presentName(JsonNode part) {
        return part.path("renamedFrom").stringValue(part.path("name").stringValue(""));
    }

    private static void share(JsonNode part, Shareable now) {
        JsonEdits.put(part, "/editors", now.editors().isEmpty() ? null : Json.of(now.editors()));
        JsonEdits.put(part, "/viewers", now.viewers().isEmpty() ? null : Json.of(now.viewers()));
    }

    private void keepMark(JsonNode ofClass, JsonNode property, DataClass live) {
        Property.Gdpr mark = Named.find(live.definition().properties(), presentName(property))
                .map(Property::gdpr)
                .orElse(null);
        Property.Gdpr earlier = new ShapeReader().read(Property.class, property).gdpr();
        if (mark == null || (earlier != null && earlier.compareTo(mark) >= 0)) return;
        property.asObject().put("gdpr", mark.toString());
        String className = ofClass.path("name").stringValue("");
        String name = property.path("name").stringValue("");
        if (earlier == null)
            plan.keptMarks.computeIfAbsent(className, _ -> new HashSet<>()).add(name);
        plan.report.kept.add(new ApplyResult.Kept(
                "property",
                className + "." + name,
                "%s.%s stays marked gdpr%s."
                        .formatted(
                                className,
                                name,
                                earlier == null ? ", and the project's agents don't see it" : " as " + mark)));
    }

    /** What the project's last apply granted and the class no longer does was revoked here, and is not the project's to undo. */
    private void keepRevoked(JsonNode json, DataClass live) {
        List<ObjectClass> listings = project.listingsOf(live.id());
        if (listings.isEmpty() || !(json.path("permissions") instanceof ArrayNode grants)) return;
        for (JsonNode grant : grants) {
            Grant listed = new ShapeReader().read(Grant.class, grant);
            List<Grant.Operation> staying = listed.operations().stream()
                    .filter(operation -> grants(live.definition(), listed, operation)
                            || !grants(listings.getFirst(), listed, operation))
                    .toList();
            if (staying.size() == listed.operations().size()) continue;
            grant.asObject()
                    .set(
                            "operations",
                            Json.of(staying.stream().map(Object::toString).toList()));
            plan.report.warnings.add(new Problem(
                    "",
                    "The role %s doesn't get back what has been revoked here of its grant on %s."
                            .formatted(listed.role(), live.name())));
        }
        grants.removeIf(grant -> grant.path("operations").isEmpty());
    }

    private static boolean grants(ObjectClass definition, Grant like, Grant.Operation operation) {
        return definition.permissions().stream()
                .anyMatch(grant -> grant.role().equals(like.role())
                        && grant.operations().contains(operation)
                        && (grant.direct() || !like.direct()));
    }

    /** The changes for a flow that goes back. Its agents lose the properties that were ticked before they were marked gdpr. */
    static SchemaChanges unticking(SchemaChanges changes, ChangePlan plan, ChangePlan.FlowChange flow) {
        CatalogSnapshot.FlowVersion last = plan.lastVersion(flow.stored());
        if (plan.project == null || plan.project.restores() == null || last == null) return changes;
        Map<String, Set<String>> marked = new HashMap<>(plan.keptMarks);
        // Of a class that the apply didn't list, only the flow's present version tells what has been agreed to.
        Set<String> ticked = last.document().findValues("properties").stream()
                .flatMap(JsonNode::valueStream)
                .map(Json::spliced)
                .collect(Collectors.toSet());
        for (DataClass dataClass : plan.classes.values())
            if (!plan.places.containsKey(dataClass))
                marked.put(
                        dataClass.name(),
                        dataClass.definition().properties().stream()
                                .filter(property -> property.gdpr() != null && !ticked.contains(property.name()))
                                .map(Property::name)
                                .collect(Collectors.toSet()));
        return new SchemaChanges(
                changes.models(),
                changes.classes(),
                changes.flows(),
                changes.properties(),
                changes.removed(),
                marked,
                true);
    }
}
