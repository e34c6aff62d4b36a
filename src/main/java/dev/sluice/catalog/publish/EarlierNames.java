package dev.sluice.catalog.publish;

import dev.sluice.catalog.ProjectHistory.ListedClass;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.value.Named;
import dev.sluice.value.shape.ShapeReader;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Adds renamedFrom to a project's bundle where it has a flow, a class or a property under the name of an earlier apply. An old bundle can't
 * know of a later rename, and would get a new and empty one.
 */
record EarlierNames(ChangePlan plan, ProjectChange project) {
    void addTo(JsonNode bundle) {
        Set<String> flows = names(bundle.path("flows"));
        bundle.path("flows").forEach(flow -> addToFlow(flow, flows));
        Set<String> classes = names(bundle.path("classes"));
        bundle.path("classes").forEach(definition -> addToClass(definition, classes));
    }

    /** Those that a list has, or renames. */
    private static Set<String> names(JsonNode list) {
        return list.valueStream()
                .flatMap(one -> Stream.of(one.path("name"), one.path("renamedFrom")))
                .map(name -> name.stringValue(""))
                .collect(Collectors.toSet());
    }

    private void addToFlow(JsonNode flow, Set<String> listed) {
        String name = flow.path("name").stringValue("");
        if (Named.find(plan.storedFlows, name).isPresent()) return;
        project.history().stream()
                .flatMap(apply -> apply.listing().flows().stream())
                .filter(earlier -> earlier.name().equals(name))
                .flatMap(earlier ->
                        plan.storedFlows.stream().filter(stored -> stored.id().equals(earlier.id())))
                .filter(stored -> project.name().equals(stored.project()))
                .findFirst()
                .ifPresent(stored -> rename(flow, stored.name(), Named.names(plan.storedFlows), listed));
    }

    private void addToClass(JsonNode json, Set<String> listed) {
        ObjectClass given = new ShapeReader().read(ObjectClass.class, json);
        ListedClass earlier = project.sameAs(given).orElse(null);
        if (earlier == null) return;
        List<DataClass> classes = List.copyOf(plan.before.schema().classes());
        DataClass live = classes.stream()
                .filter(one -> one.id().equals(earlier.id()))
                .findFirst()
                .orElse(null);
        if (live == null) return;
        rename(json, live.name(), Named.names(classes), listed);

        Set<String> properties = names(json.path("properties"));
        for (JsonNode property : json.path("properties")) {
            String id = earlier.propertyIds().get(property.path("name").stringValue(""));
            live.propertyIds().forEach((name, liveId) -> {
                if (liveId.equals(id)) rename(property, name, live.propertyIds().keySet(), properties);
            });
        }
    }

    /** Not if it is clear already what it replaces, or if the bundle has a use for the present name. */
    private static void rename(JsonNode part, String presentName, Collection<String> existing, Set<String> listed) {
        if (!listed.contains(presentName)
                && !existing.contains(part.path("name").stringValue(""))
                && !existing.contains(part.path("renamedFrom").stringValue("")))
            part.asObject().put("renamedFrom", presentName);
    }
}
