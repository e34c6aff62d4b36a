package dev.sluice.catalog.publish;

import dev.sluice.catalog.FormerNames;
import dev.sluice.catalog.ProjectHistory.ListedClass;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.ShapeReader;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import tools.jackson.databind.JsonNode;

/**
 * Adds renamedFrom to a project's bundle where it has a flow, a class or a property under the name of an earlier apply. An old bundle can't
 * know of a later rename, and would get a new and empty one. Refuses if something else has taken such a name.
 */
record EarlierNames(DSLContext sql, ChangePlan plan, ProjectChange project) {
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
        String name = nameOf(flow);
        boolean isOwn = Named.find(plan.storedFlows, name)
                .filter(stored -> project.name().equals(stored.project()))
                .isPresent();
        if (isOwn && project.restores() == null) return;
        project.target().map(List::of).orElse(project.history()).stream()
                .flatMap(apply -> apply.listing().flows().stream())
                .filter(earlier -> earlier.name().equals(name))
                .flatMap(earlier ->
                        plan.storedFlows.stream().filter(stored -> stored.id().equals(earlier.id())))
                .filter(stored -> project.name().equals(stored.project()) && stored.isOpenTo(plan.author))
                .findFirst()
                .ifPresent(stored -> rename("flow ", flow, stored.name(), Named.names(plan.storedFlows), listed));
    }

    private void addToClass(JsonNode json, Set<String> listed) {
        ObjectClass given = new ShapeReader().read(ObjectClass.class, json);
        ListedClass earlier = project.target()
                .flatMap(apply -> apply.listing().classes().stream()
                        .filter(one -> nameOf(one.definition()).equals(given.name()))
                        .findFirst())
                .or(() -> project.sameAs(given))
                .orElse(null);
        if (earlier == null) return;
        List<DataClass> classes = List.copyOf(plan.before.schema().classes());
        DataClass live = classes.stream()
                .filter(one -> one.id().equals(earlier.id()))
                .findFirst()
                .orElse(null);
        if (live == null) {
            Named.find(classes, given.name())
                    .filter(namesake -> project.listingsOf(namesake.id()).stream()
                            .noneMatch(one -> one.name().equals(given.name())))
                    .ifPresent(_ -> refuseToReplace("class ", given.name()));
            return;
        }
        if (project.restores() != null && !live.isOpenTo(plan.author)) plan.requireEditor(live, "class", given.name());
        if (!live.isOpenTo(plan.author)) return;
        rename("class ", json, live.name(), Named.names(classes), listed);
        if (live.name().equals(given.name())
                || live.name().equals(json.path("renamedFrom").stringValue("")))
            addToProperties(json.path("properties"), earlier, live);
    }

    private void addToProperties(JsonNode properties, ListedClass earlier, DataClass live) {
        String kind = "property " + live.name() + ".";
        Set<String> listed = names(properties);
        Map<String, String> presentNames = FormerNames.propertiesByAnyId(sql, live);
        for (JsonNode property : properties) {
            String name = nameOf(property);
            String present = presentNames.get(earlier.propertyIds().get(name));
            if (present != null)
                rename(kind, property, present, live.propertyIds().keySet(), listed);
            else if (live.propertyIds().containsKey(name) && !hasListed(name, presentNames))
                refuseToReplace(kind, name);
        }
    }

    /** Whether the project has itself listed, under that name, the property that has it now. */
    private boolean hasListed(String name, Map<String, String> presentNames) {
        return project.history().stream()
                .flatMap(apply -> apply.listing().classes().stream())
                .filter(listed ->
                        name.equals(presentNames.get(listed.propertyIds().get(name))))
                .anyMatch(listed -> Named.find(listed.read().properties(), name).isPresent());
    }

    private void rename(
            String kind, JsonNode part, String presentName, Collection<String> existing, Set<String> listed) {
        String name = nameOf(part);
        if (name.equals(presentName)
                || existing.contains(part.path("renamedFrom").stringValue(""))) return;
        Optional<String> namesake = existing.stream()
                .filter(other -> !other.equals(presentName) && Texts.fold(other).equals(Texts.fold(name)))
                .findFirst();
        // A bundle that has a use for the present name is no old one, and one that may drop is taken at its word.
        if (project.restores() == null
                && (listed.contains(presentName)
                        || (namesake.isPresent() && plan.options.drop().contains(Publisher.Drop.VALUES)))) return;
        if (namesake.isPresent())
            throw Failure.conflict(
                    "The %s%s can't get its earlier name again, as there is now another %s%s. Rename that one first."
                            .formatted(kind, presentName, kind, namesake.get()));
        if (listed.contains(presentName))
            throw Failure.conflict("The %s%s has the name that another had at that apply. Rename it to %s first."
                    .formatted(kind, presentName, name));
        part.asObject().put("renamedFrom", presentName);
    }

    /** A bundle that someone applies says itself what it replaces. */
    private void refuseToReplace(String kind, String name) {
        if (project.restores() != null)
            throw Failure.conflict(
                    "The %s%s of that apply has been deleted, and now another has its name. Rename that one first."
                            .formatted(kind, name));
    }

    private static String nameOf(JsonNode part) {
        return part.path("name").stringValue("");
    }
}
