package dev.sluice.catalog.publish;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.UsableResources;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.model.Model;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Problems;
import dev.sluice.value.Typed;
import dev.sluice.value.shape.Places;
import dev.sluice.value.shape.ShapeWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Checks a plan as a whole: what it lists must be right (422), and what it leaves must still fit (409). */
record PlanValidator(ChangePlan plan, UsableResources usable) {

    /** Gives whether the plan is sound enough to be tested and tried, which it may be though it is refused. */
    boolean run() {
        plan.models.values().forEach(this::checkModel);
        var impact = new ImpactAnalysis(plan);
        Predicate<DataClass> isAffected = dataClass -> plan.places.containsKey(dataClass)
                || (plan.options.publish()
                        && plan.before
                                .unreadable(BundlePart.CLASS, dataClass.name())
                                .isEmpty()
                        && impact.reaches(dataClass.definition()));
        followRenamesInClasses(isAffected);
        new PersonalReferences(plan).mark();
        Schema schema = plan.schema();
        Set<DataClass> unchanged = Set.copyOf(plan.before.schema().classes());
        plan.classes.values().stream()
                .filter(isAffected.or(dataClass -> !unchanged.contains(dataClass)))
                .forEach(dataClass -> checkClass(dataClass, schema));

        new FlowChangeValidator(plan, usable).run(impact);

        plan.report.isValidated = true;
        plan.report.warnings.addAll(plan.warnings.list());
        plan.report.refuse(Failure.VALIDATION, plan.problems.list());
        if (!plan.problems.list().stream().allMatch(problem -> problem.code() == Problem.Code.MISSING)) return false;
        plan.report.refuse(Failure.CONFLICT, plan.conflicts);
        return plan.conflicts.stream().allMatch(conflict -> conflict.code() == Problem.Code.NEEDS_FORCE);
    }

    private void checkModel(Model model) {
        String place = plan.places.get(model);
        if (place == null) return;
        model.check(place, plan.before.env(), plan.problems);
        Map<String, String> secrets = new LinkedHashMap<>();
        if (model.apiKeySecret() != null) secrets.put(place + "/apiKeySecret", model.apiKeySecret());
        model.headers()
                .secrets()
                .forEach((header, secret) -> secrets.put(Json.pointer(place + "/headers", header), secret));
        // Only a warning, so that a bundle can be applied to a new installation before its secrets are set.
        secrets.forEach((at, secret) -> {
            if (plan.author.isAdmin() && Named.find(usable.secrets(), secret).isEmpty())
                plan.warnings.add(at, "The secret %s has not been set yet.".formatted(secret));
        });
    }

    private void followRenamesInClasses(Predicate<DataClass> isAffected) {
        Schema schema = plan.schema();
        plan.classes.replaceAll((_, dataClass) -> {
            if (!isAffected.test(dataClass)) return dataClass;
            JsonNode json = ShapeWriter.write(dataClass.definition());
            for (JsonNode property : json.path("properties")) {
                String renamed =
                        plan.renames.classes().get(property.path("class").stringValue(""));
                if (renamed != null) property.asObject().put("class", renamed);
            }
            for (JsonNode grant : json.path("permissions")) {
                if (grant.has("properties"))
                    grant.asObject()
                            .set(
                                    "properties",
                                    Json.map(
                                            grant.get("properties"),
                                            key -> key,
                                            name -> renamed(name.stringValue(), dataClass)));
                if (grant.has("where"))
                    grant.asObject().set("where", plan.renames.followConditions(grant.get("where"), dataClass, schema));
            }
            return plan.revised(dataClass, json);
        });
    }

    /** A name that a property has now means that property, also if another had it before. */
    private JsonNode renamed(String name, DataClass dataClass) {
        return Json.of(
                dataClass.propertyIds().containsKey(name)
                        ? name
                        : plan.renames.of(dataClass).getOrDefault(name, name));
    }

    private void checkClass(DataClass dataClass, Schema schema) {
        String place = plan.places.get(dataClass);
        var problems = place == null ? new Problems() : plan.problems;
        dataClass.definition().check(requireNonNullElse(place, ""), schema, problems);
        if (place != null) requireEditorOfTargets(dataClass, schema);
        if (place != null) dataClass.database().ifPresent(database -> checkDatabase(dataClass, database, place));
        if (place == null)
            problems.list()
                    .forEach(problem -> plan.breaks(
                            "class",
                            dataClass.name(),
                            dataClass,
                            new Places(ObjectClass.class, ShapeWriter.write(dataClass.definition())),
                            problem));
    }

    /** A class reaches whatever the database's account can, so only those it is shared with may make one reach further. */
    private void checkDatabase(DataClass dataClass, String database, String place) {
        if (usable.databasesFor(plan.author).contains(database)) return;
        // Only a warning, so that a bundle can be applied to a new installation before its databases are connected.
        if (plan.author.isAdmin()) {
            plan.warnings.add(
                    place + "/table/database", "The database %s has not been connected yet.".formatted(database));
            return;
        }
        ObjectClass now = dataClass.definition();
        boolean reachesNoFurther = plan.before
                .schema()
                .same(dataClass)
                .map(DataClass::definition)
                .filter(was -> Objects.equals(was.table(), now.table()))
                .filter(was -> now.properties().stream()
                        .allMatch(property -> was.properties().stream()
                                .anyMatch(old -> old.columnName().equals(property.columnName())
                                        && (property.readOnly() || !old.readOnly()))))
                .isPresent();
        if (!reachesNoFurther)
            throw Failure.permission(
                    "Only an admin, or someone with whom the database %s is shared, may choose the table and the columns of %s."
                            .formatted(database, now.name()));
    }

    /**
     * A reference keeps its target from being deleted, and a grant's condition follows one whatever the caller may read. So adding
     * either is for those who edit the classes that it leads to.
     */
    private void requireEditorOfTargets(DataClass dataClass, Schema schema) {
        ObjectClass was =
                plan.before.schema().same(dataClass).map(DataClass::definition).orElse(null);
        Stream<Typed> references = dataClass.definition().properties().stream()
                .filter(property -> was == null || !was.properties().contains(property))
                .map(Typed.class::cast);
        Stream<Typed> hops = dataClass.definition().permissions().stream()
                .filter(grant -> was == null || !was.permissions().contains(grant))
                .flatMap(grant -> grant.hops(dataClass, schema));
        Stream.concat(references, hops)
                .flatMap(reference -> schema.find(reference.objectClass()).stream())
                .filter(target -> !target.id().equals(dataClass.id()) && !target.isEditedBy(plan.author))
                .findFirst()
                .ifPresent(target -> {
                    throw Failure.permission("Only an editor of the class %s may make %s refer to it."
                            .formatted(target.name(), dataClass.name()));
                });
    }
}
