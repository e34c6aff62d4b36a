package dev.sluice.catalog.publish;

import static dev.sluice.server.jooq.Tables.FLOWS;
import static dev.sluice.server.jooq.Tables.FLOW_VERSIONS;
import static java.util.Objects.requireNonNull;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.catalog.ProjectHistory;
import dev.sluice.catalog.ProjectHistory.ProjectApply;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.ShapeWriter;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The project that a bundle names.
 *
 * @param history its earlier applies, the newest first
 * @param broughtModels the names of those that it has created, and that nothing else has changed since
 * @param restores the one of those that this goes back to
 * @param listedClasses as the bundle has them
 */
record ProjectChange(
        String name,
        List<ProjectApply> history,
        Set<String> broughtModels,
        @Nullable Integer restores,
        List<ObjectClass> listedClasses) {

    /** Someone who could put a flow into another team's project could keep that team from applying it. */
    static void requireMayUse(DSLContext sql, String name, User author, List<StoredFlow> allFlows) {
        List<StoredFlow> members = allFlows.stream()
                .filter(flow ->
                        flow.project() != null && Texts.fold(flow.project()).equals(Texts.fold(name)))
                .toList();
        if (members.isEmpty()) {
            requireMayInherit(ProjectHistory.of(sql, name), name, author);
            return;
        }
        if (members.stream().noneMatch(flow -> flow.isEditedBy(author)))
            throw Failure.permission("Only an editor of one of its flows may change the project %s.".formatted(name));
        if (!name.equals(members.getFirst().project()))
            throw Failure.validationAt(
                    "/project",
                    "There is already a project called %s."
                            .formatted(members.getFirst().project()));
    }

    /** The history outlives the flows, and has the definitions of classes and models. */
    private static void requireMayInherit(List<ProjectApply> history, String name, User author) {
        if (history.isEmpty()
                || author.isAdmin()
                || history.stream().anyMatch(apply -> apply.appliedBy().equals(author.name()))) return;
        throw Failure.permission(
                "There has been a project called %s. Only an admin, or someone who has applied it, may use the name again."
                        .formatted(name));
    }

    /** The apply that this goes back to, if it does. */
    Optional<ProjectApply> target() {
        return history.stream()
                .filter(apply -> restores != null && apply.number() == restores)
                .findFirst();
    }

    /** How its applies have listed the class with that id, the newest first. */
    List<ObjectClass> listingsOf(String classId) {
        return listings()
                .filter(listed -> listed.id().equals(classId))
                .map(ProjectHistory.ListedClass::read)
                .toList();
    }

    /** The newest listing of a class with just this name, these properties and these values of enums. */
    Optional<ProjectHistory.ListedClass> sameAs(ObjectClass given) {
        return listings()
                .filter(listed ->
                        listed.definition().path("name").stringValue("").equals(given.name()))
                .filter(listed -> outline(listed.read()).equals(outline(given)))
                .findFirst();
    }

    private Stream<ProjectHistory.ListedClass> listings() {
        return history.stream().flatMap(apply -> apply.listing().classes().stream());
    }

    private static Set<List<Object>> outline(ObjectClass definition) {
        return definition.properties().stream()
                .map(property -> List.<Object>of(property.name(), Set.copyOf(property.values())))
                .collect(Collectors.toSet());
    }

    /** Notes in the plan which flows join the project, and which are retired. */
    void planFlows(ChangePlan plan) {
        Set<UUID> listed = new HashSet<>();
        for (ChangePlan.FlowChange change : plan.listedFlows) {
            StoredFlow stored = change.stored();
            if (stored == null || !listed.add(stored.id()) || name.equals(stored.project())) continue;
            plan.requireEditor(stored, "flow", stored.name());
            if (stored.project() == null || stored.isRetired()) plan.joiningFlows.add(stored);
            else
                plan.conflicts.add(new Problem(
                        requireNonNull(change.place()),
                        "The flow %s belongs to the project %s. Leave it out, or first move it to %s."
                                .formatted(stored.name(), stored.project(), name)));
        }
        if (!plan.options.publish()) return;
        plan.storedFlows.stream()
                .filter(flow -> name.equals(flow.project()) && flow.version() != null && !listed.contains(flow.id()))
                .sorted(Comparator.comparing(StoredFlow::name))
                .forEach(flow -> {
                    if (!flow.isEditedBy(plan.author))
                        throw Failure.permission("This would retire %s, which only its editors may do."
                                .formatted(
                                        flow.isOpenTo(plan.author)
                                                ? "the flow " + flow.name()
                                                : "a flow of the project " + name));
                    plan.retiredFlows.add(flow);
                });
        if (plan.listedFlows.isEmpty() && !plan.retiredFlows.isEmpty() && !plan.options.force())
            plan.report.refuseUnlessForced(
                    List.of(new Problem(
                            "",
                            "This lists no flow, so it would retire all of the project %s.%s"
                                    .formatted(
                                            name,
                                            restores == null
                                                    ? " If the bundle is a folder, apply the whole folder, with its flows."
                                                    : ""))),
                    "If that is intended, you can retire them all the same.");
    }

    /** Whether that flow gets a definition again that it has had before. */
    boolean goesBack(DSLContext sql, ChangePlan.FlowChange change) {
        StoredFlow stored = change.stored();
        return restores != null
                || (stored != null
                        && sql.fetchExists(
                                FLOW_VERSIONS,
                                FLOW_VERSIONS.FLOW_ID.eq(stored.id()),
                                FLOW_VERSIONS.VERSION.lt(stored.lastVersion()),
                                FLOW_VERSIONS
                                        .DEFINITION
                                        .cast(String.class)
                                        .eq(Database.json(change.document()).data())));
    }

    /** Once the plan's flows and classes are written. */
    void save(DSLContext sql, ChangePlan plan) {
        List<String> listed =
                plan.listedFlows.stream().map(ChangePlan.FlowChange::name).toList();
        sql.update(FLOWS)
                .set(FLOWS.PROJECT, name)
                .where(FLOWS.NAME.eq(DSL.any(listed.toArray(String[]::new))), FLOWS.PROJECT.isDistinctFrom(name))
                .returning(FLOWS.NAME)
                .fetch()
                .forEach(row -> Audit.add(
                        sql, plan.author.name(), Audit.Action.PROJECT_CHANGED, name, "added " + row.getName()));
        if (!plan.options.publish()) return;

        var listing = new ProjectHistory.Listing(
                sql.select(FLOWS.ID, FLOWS.NAME, FLOWS.VERSION)
                        .from(FLOWS)
                        .where(FLOWS.PROJECT.eq(name), FLOWS.VERSION.isNotNull())
                        .orderBy(FLOWS.NAME)
                        .fetch(row -> new ProjectHistory.ListedFlow(row.value1(), row.value2(), row.value3())),
                listedClasses.stream()
                        .map(definition -> listed(definition, plan))
                        .toList(),
                plan.models.values().stream()
                        .filter(plan.places::containsKey)
                        .map(ShapeWriter::write)
                        .toList());
        List<ApplyResult.Changed> changes = ownChanges(sql, plan);
        if (changes.isEmpty()
                && restores == null
                && !history.isEmpty()
                && Json.same(Json.of(listing), Json.of(history.getFirst().listing()))) return;
        int number = history.isEmpty() ? 1 : history.getFirst().number() + 1;
        ProjectHistory.add(
                sql,
                name,
                new ProjectApply(number, plan.author.name(), Instant.now(), restores, Json.of(changes), listing));
        Audit.add(
                sql,
                plan.author.name(),
                Audit.Action.PROJECT_CHANGED,
                name,
                "apply " + number + (restores == null ? "" : ", back to " + restores));
    }

    /** Not those that only followed a rename, which whoever reads the history may have no right to know of. */
    private List<ApplyResult.Changed> ownChanges(DSLContext sql, ChangePlan plan) {
        Set<String> flows =
                sql.select(FLOWS.NAME).from(FLOWS).where(FLOWS.PROJECT.eq(name)).fetchSet(FLOWS.NAME);
        return new PlannedChanges(plan, false)
                .list().stream()
                        .filter(change -> switch (change.kind()) {
                            case FLOW -> flows.contains(change.name());
                            case CLASS ->
                                Named.find(listedClasses, change.name()).isPresent();
                            case MODEL -> true;
                        })
                        .toList();
    }

    private static ProjectHistory.ListedClass listed(ObjectClass definition, ChangePlan plan) {
        DataClass stored = requireNonNull(plan.classes.get(definition.name()));
        return new ProjectHistory.ListedClass(
                stored.id(),
                ShapeWriter.write(BundlePlanner.withoutRenames(ObjectClass.class, definition)),
                stored.propertyIds());
    }
}
