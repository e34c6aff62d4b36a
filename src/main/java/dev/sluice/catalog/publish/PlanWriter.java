package dev.sluice.catalog.publish;

import static dev.sluice.server.jooq.Tables.CLASSES;
import static dev.sluice.server.jooq.Tables.FLOWS;
import static dev.sluice.server.jooq.Tables.FLOW_VERSIONS;
import static dev.sluice.server.jooq.Tables.MODELS;
import static dev.sluice.server.jooq.Tables.USERS;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.sluice.access.Audit;
import dev.sluice.catalog.FlowRows;
import dev.sluice.catalog.FormerNames;
import dev.sluice.catalog.Sharing;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.postgres.LostValues;
import dev.sluice.data.postgres.Migration;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Flow;
import dev.sluice.flow.trigger.HighRisk;
import dev.sluice.flow.trigger.Trigger;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.ClassesRecord;
import dev.sluice.server.jooq.tables.records.ModelsRecord;
import dev.sluice.value.Authority;
import dev.sluice.value.Failure;
import dev.sluice.value.Problem;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.jooq.DSLContext;
import org.jooq.JSON;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Writes a plan that has been validated. */
record PlanWriter(DSLContext sql, ChangePlan plan, List<PublishListener> listeners) {

    void run() {
        saveModels();
        saveClasses();
        plan.retiredFlows.forEach(this::retire);
        plan.deletedFlows.forEach(flow -> {
            listeners.forEach(listener -> listener.deleting(sql, flow.id()));
            sql.deleteFrom(FLOWS).where(FLOWS.ID.eq(flow.id())).execute();
            audit(Audit.Action.FLOW_DELETED, flow.name(), "");
        });
        plan.replacedDrafts.forEach(flow -> FlowRows.keepReplaced(sql, plan.author, flow));
        plan.storedFlows.stream()
                .filter(flow -> flow.lastVersion() > 0 && plan.renames.flows().containsKey(flow.name()))
                .forEach(flow -> FormerNames.add(sql, flow));
        plan.toDraft.forEach(this::saveDraft);
        plan.toPublish.forEach(this::publish);
        plan.listedFlows.forEach(
                change -> new TestChanges(sql, plan, change).save().ifPresent(plan.report.warnings::add));
        if (plan.project != null) plan.project.save(sql, plan);
        plan.flowOwners.forEach((flow, owners) -> audit(
                Audit.Action.FLOW_SHARED,
                sql.update(FLOWS)
                        .set(FLOWS.OWNERS, owners.toArray(UUID[]::new))
                        .where(FLOWS.ID.eq(flow))
                        .returning(FLOWS.NAME)
                        .fetchSingle()
                        .getName(),
                describe(owners)));
    }

    private void retire(StoredFlow flow) {
        sql.update(FLOWS)
                .set(FLOWS.RETIRED_VERSION, FLOWS.VERSION)
                .setNull(FLOWS.VERSION)
                .where(FLOWS.ID.eq(flow.id()))
                .execute();
        listeners.forEach(listener -> listener.retired(sql, flow.id()));
        audit(Audit.Action.FLOW_RETIRED, flow.name(), "version " + flow.version());
        noteLostTriggers(flow, List.of());
    }

    private void noteLostTriggers(@Nullable StoredFlow flow, List<Trigger> staying) {
        CatalogSnapshot.FlowVersion live = plan.live(flow);
        if (live == null) return;
        Shapes.all(Trigger.class, live.flow())
                .filter(old -> staying.stream()
                        .noneMatch(now -> now.title().equals(old.title())
                                || (!old.hasCallers() && Objects.equals(now.id(), old.id()))))
                .forEach(old -> plan.report.losses.add(new ApplyResult.Loss(
                        old.hasCallers() ? "endpoint" : "automation",
                        old.title(),
                        null,
                        "%s no longer starts the flow %s."
                                .formatted(old.title(), live.flow().name()))));
    }

    private void audit(Audit.Action action, String name, String detail) {
        Audit.add(sql, plan.author.name(), action, name, detail);
    }

    private String describe(List<UUID> owners) {
        return Audit.listing(
                "owners",
                sql.select(USERS.NAME)
                        .from(USERS)
                        .where(USERS.ID.in(owners))
                        .orderBy(USERS.NAME)
                        .fetch(USERS.NAME));
    }

    private void saveModels() {

        sql.deleteFrom(MODELS)
                .where(MODELS.NAME.notIn(plan.models.keySet()))
                .returning(MODELS.NAME)
                .fetch()
                .forEach(gone -> audit(
                        Audit.Action.MODEL_DELETED,
                        gone.getName(),
                        plan.renames.models().containsKey(gone.getName()) ? "renamed" : ""));
        if (!plan.renames.models().isEmpty())
            listeners.forEach(listener -> listener.renamed(sql, plan.renames.models()));
        plan.models.forEach((name, model) -> {
            if (!plan.changes(model)) return;
            audit(
                    Audit.Action.MODEL_CHANGED,
                    name,
                    model.isScripted()
                            ? model.caption()
                            : model.caption() + " at "
                                    + Authority.of(model.in(plan.before.env()).url(""))
                                            .host());
            JSON definition = Database.json(ShapeWriter.write(model));
            // A project changes no model but its own, and any other change takes the model from it.
            var row = new ModelsRecord(name, definition, plan.project == null ? null : plan.project.name());
            sql.insertInto(MODELS).set(row).onDuplicateKeyUpdate().set(row).execute();
        });
    }

    private void saveClasses() {
        Map<String, DataClass> listed = new LinkedHashMap<>();
        plan.classes.values().stream()
                .filter(plan.places::containsKey)
                .forEach(dataClass -> listed.put(requireNonNull(plan.places.get(dataClass)), dataClass));
        var migration = new Migration(
                sql,
                plan.storedSchema(),
                plan.schema(),
                plan.options.drop().contains(Publisher.Drop.VALUES),
                plan.options.dryRun() || !plan.report.refusals.isEmpty());
        try {
            migration.run(listed).forEach(migrated -> plan.classes.put(migrated.name(), migrated));
            if (plan.options.dryRun())
                migration.losses().stream()
                        .map(LostValues::problem)
                        .forEach(loss ->
                                plan.report.warnings.add(new Problem(loss.path(), loss.message(), loss.code(), "")));
        } catch (Failure refused) {
            if (!refused.code().equals(Failure.CONFLICT)) throw refused;
            plan.report.refusals.add(refused);
        }
        migration
                .losses()
                .forEach(lost -> plan.report.losses.add(new ApplyResult.Loss(
                        "values", lost.name(), lost.count(), lost.problem().message())));
        sql.deleteFrom(CLASSES)
                .where(CLASSES.ID.notIn(
                        plan.classes.values().stream().map(DataClass::id).toList()))
                .execute();
        Map<String, DataClass> gone = new HashMap<>();
        plan.before.schema().classes().forEach(dataClass -> gone.put(dataClass.id(), dataClass));
        for (DataClass dataClass : plan.classes.values()) {
            DataClass was = gone.remove(dataClass.id());
            if (plan.before.schema().find(dataClass.name()).equals(Optional.of(dataClass))) continue;
            var row = new ClassesRecord(
                    dataClass.id(),
                    Database.json(ShapeWriter.write(dataClass.definition())),
                    Database.json(dataClass.propertyIds()),
                    dataClass.owners().toArray(UUID[]::new));
            sql.insertInto(CLASSES).set(row).onDuplicateKeyUpdate().set(row).execute();
            if (was != null) FormerNames.add(sql, was, dataClass, plan.renames.of(dataClass));
            noteChange(was, dataClass);
        }
        gone.values().forEach(dataClass -> audit(Audit.Action.CLASS_DELETED, dataClass.name(), ""));
    }

    private void noteChange(@Nullable DataClass was, DataClass dataClass) {
        Sharing.audit(
                sql,
                plan.author,
                Audit.Action.CLASS_SHARED,
                dataClass.name(),
                was,
                dataClass.editors(),
                dataClass.viewers());
        if (was != null && !was.owners().equals(dataClass.owners()))
            audit(Audit.Action.CLASS_SHARED, dataClass.name(), describe(dataClass.owners()));
        Function<DataClass, JsonNode> unshared =
                one -> ShapeWriter.write(one.definition()).asObject().without(List.of("editors", "viewers"));
        if (was == null || !unshared.apply(was).equals(unshared.apply(dataClass)))
            audit(
                    Audit.Action.CLASS_CHANGED,
                    dataClass.name(),
                    Audit.listing(
                            "grants",
                            dataClass.definition().permissions().stream()
                                    .map(grant -> grant.role() + " " + grant.operations())
                                    .toList()));
    }

    private void saveDraft(ChangePlan.FlowChange change) {
        StoredFlow stored = change.stored();
        if (stored == null) FlowRows.insert(sql, plan.author, change.document());
        else if (change.place() == null) FlowRows.follow(sql, plan.author, stored, change.document());
        else FlowRows.update(sql, plan.author, stored, change.document());
    }

    private void publish(ChangePlan.FlowChange change) {
        // One that only follows the change may have a part whose plug-in is missing.
        Flow flow = change.place() == null ? change.read() : Shapes.read(Flow.class, change.document());
        var row = requireNonNull(sql.update(FLOWS)
                .set(
                        FLOWS.VERSION,
                        change.stored() == null ? 1 : change.stored().lastVersion() + 1)
                .setNull(FLOWS.RETIRED_VERSION)
                .set(FLOWS.EDITORS, flow.editors().toArray(String[]::new))
                .set(FLOWS.VIEWERS, flow.viewers().toArray(String[]::new))
                .where(FLOWS.NAME.eq(flow.name()))
                .returning(FLOWS.ID, FLOWS.VERSION)
                .fetchOne());
        sql.insertInto(
                        FLOW_VERSIONS,
                        FLOW_VERSIONS.FLOW_ID,
                        FLOW_VERSIONS.VERSION,
                        FLOW_VERSIONS.DEFINITION,
                        FLOW_VERSIONS.PUBLISHED_BY)
                .values(row.getId(), row.getVersion(), Database.json(change.document()), plan.author.name())
                .execute();
        audit(
                Audit.Action.FLOW_PUBLISHED,
                flow.name(),
                "version " + row.getVersion()
                        + Shapes.all(HighRisk.class, flow)
                                .map(allowed -> "; allows the high-risk tool " + allowed.name())
                                .distinct()
                                .collect(joining()));
        if (change.stored() == null || change.stored().version() != null)
            Sharing.audit(
                    sql,
                    plan.author,
                    Audit.Action.FLOW_SHARED,
                    flow.name(),
                    change.stored(),
                    flow.editors(),
                    flow.viewers());
        if (change.place() != null)
            noteLostTriggers(change.stored(), Shapes.all(Trigger.class, flow).toList());
        CatalogSnapshot.FlowVersion before = plan.lastVersion(change.stored());
        listeners.forEach(listener -> listener.published(
                sql, before, new CatalogSnapshot.FlowVersion(row.getId(), row.getVersion(), flow), plan.renames));
    }
}
