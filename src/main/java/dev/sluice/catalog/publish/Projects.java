package dev.sluice.catalog.publish;

import static dev.sluice.server.jooq.Tables.FLOWS;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.catalog.Bundle;
import dev.sluice.catalog.Catalog;
import dev.sluice.catalog.Drafts;
import dev.sluice.catalog.FlowRows;
import dev.sluice.catalog.ProjectHistory;
import dev.sluice.catalog.ProjectHistory.ProjectApply;
import dev.sluice.catalog.StoredDefinition;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Names;
import dev.sluice.value.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Projects: which flows they have, what was applied to them, and going back to that. */
@Service
public class Projects {
    /** Its flows are those that the caller may open. */
    public record Project(String name, List<String> flows, List<String> retiredFlows) {}

    private final Database database;
    private final Catalog catalog;
    private final Drafts drafts;
    private final ChangeRunner runner;

    Projects(Database database, Catalog catalog, Drafts drafts, ChangeRunner runner) {
        this.database = database;
        this.catalog = catalog;
        this.drafts = drafts;
        this.runner = runner;
    }

    /** Those that have a flow which the caller may open. */
    public List<Project> list(User caller) {
        Map<String, Project> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
        for (StoredFlow flow : drafts.list(caller)) {
            if (flow.project() == null) continue;
            Project project = byName.computeIfAbsent(
                    flow.project(), name -> new Project(name, new ArrayList<>(), new ArrayList<>()));
            (flow.isRetired() ? project.retiredFlows() : project.flows()).add(flow.name());
        }
        return List.copyOf(byName.values());
    }

    /** @param project null takes the flow out of its project */
    public void move(User author, String flow, @Nullable String project) {
        if (project != null) Names.require(project);
        StoredFlow stored = drafts.editable(author, flow);
        database.transaction(sql -> {
            Database.lockCatalog(sql);
            if (project != null)
                ProjectChange.requireMayUse(
                        sql,
                        project,
                        author,
                        sql.fetch(FLOWS, FLOWS.PROJECT.isNotNull()).map(catalog::withCachedDraft));
            int moved = sql.update(FLOWS)
                    .set(FLOWS.PROJECT, project)
                    .where(FLOWS.ID.eq(stored.id()), FLOWS.PROJECT.isDistinctFrom(project))
                    .execute();
            if (moved > 0)
                Audit.add(
                        sql,
                        author.name(),
                        Audit.Action.PROJECT_CHANGED,
                        requireNonNullElse(project, requireNonNullElse(stored.project(), "")),
                        (project == null ? "removed " : "added ") + flow);
            return moved;
        });
    }

    /** The newest first. */
    public List<ProjectApply> history(User caller, String project) {
        return history(database.sql(), caller, project);
    }

    private static List<ProjectApply> history(DSLContext sql, User caller, String project) {
        var _ = FlowRows.ofProject(sql, caller, project);
        return ProjectHistory.of(sql, project);
    }

    /** The apply before the one that the project is at. So going back twice goes further back, and not forward again. */
    public static Optional<ProjectApply> previous(List<ProjectApply> history) {
        int below = Integer.MAX_VALUE;
        boolean isPresentPassed = false;
        for (ProjectApply apply : history) {
            if (apply.number() >= below) continue;
            if (isPresentPassed) return Optional.of(apply);
            if (apply.restores() != null) below = apply.restores() + 1;
            else isPresentPassed = true;
        }
        return Optional.empty();
    }

    /**
     * Applies again what an earlier apply listed. Gives the plan also if that is refused.
     *
     * @param number null for the {@link #previous} one
     */
    public ApplyResult goBack(User author, String project, @Nullable Integer number, Publisher.Options options) {
        return runner.run(author, options, (plan, sql) -> {
            List<ProjectApply> history = history(sql, author, project);
            ProjectApply target = number == null
                    ? previous(history)
                            .orElseThrow(() -> Failure.conflict(
                                    "The project %s has no earlier apply to go back to.".formatted(project)))
                    : history.stream()
                            .filter(apply -> apply.number() == number)
                            .findFirst()
                            .orElseThrow(() -> Failure.notFound("apply", number));
            new BundlePlanner(plan).addWhole(bundleOf(project, target.listing(), plan, sql), target.number(), sql);
        });
    }

    private JsonNode bundleOf(String project, ProjectHistory.Listing listing, ChangePlan plan, DSLContext sql) {
        ObjectNode bundle = Json.object().put("format", Bundle.FORMAT).put("project", project);
        bundle.putArray("models").addAll(listing.models());
        listing.classes().forEach(listed -> bundle.withArrayProperty("classes").add(listed.definition()));
        for (ProjectHistory.ListedFlow flow : listing.flows()) {
            if (plan.storedFlows.stream()
                    .anyMatch(stored -> stored.id().equals(flow.id()) && project.equals(stored.project())))
                bundle.withArrayProperty("flows")
                        .add(StoredDefinition.named(
                                catalog.version(sql, flow.id(), flow.version()).document(), flow.name()));
            else
                plan.report.warnings.add(new Problem(
                        "",
                        "The flow %s doesn't go back, as it has been deleted or has left the project."
                                .formatted(flow.name())));
        }
        return bundle;
    }
}
