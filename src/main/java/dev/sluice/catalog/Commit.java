package dev.sluice.catalog;

import static dev.sluice.store.jooq.Tables.CLASSES;
import static dev.sluice.store.jooq.Tables.FLOWS;
import static dev.sluice.store.jooq.Tables.FLOW_VERSIONS;
import static dev.sluice.store.jooq.Tables.MODELS;
import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.Migration;
import dev.sluice.flow.Flow;
import dev.sluice.flow.Library;
import dev.sluice.store.Database;
import dev.sluice.store.jooq.tables.records.ClassesRecord;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jooq.DSLContext;
import org.jooq.JSON;
import org.jooq.impl.DSL;

/** Writes a plan that has passed its review. */
record Commit(DSLContext sql, Plan plan, List<PublishListener> listeners) {

    void run() {
        saveModels();
        saveClasses();
        plan.deletedFlows.forEach(flow -> {
            listeners.forEach(listener -> listener.deleting(sql, flow.id()));
            sql.deleteFrom(FLOWS).where(FLOWS.ID.eq(flow.id())).execute();
        });
        plan.toDraft.forEach(this::saveDraft);
        plan.toPublish.forEach(this::publish);
    }

    private void saveModels() {
        if (plan.models.equals(plan.before.models())) return;
        sql.deleteFrom(MODELS).where(MODELS.NAME.notIn(plan.models.keySet())).execute();
        plan.models.forEach((name, model) -> {
            if (model.equals(plan.before.models().get(name))) return;
            JSON definition = Database.json(ShapeWriter.write(model));
            sql.insertInto(MODELS)
                    .set(MODELS.NAME, name)
                    .set(MODELS.DEFINITION, definition)
                    .onDuplicateKeyUpdate()
                    .set(MODELS.DEFINITION, definition)
                    .execute();
        });
    }

    private void saveClasses() {
        Map<String, ClassTable> listed = new LinkedHashMap<>();
        plan.classes.values().stream()
                .filter(plan.places::containsKey)
                .forEach(table -> listed.put(requireNonNull(plan.places.get(table)), table));
        new Migration(sql, plan.before.schema(), plan.schema(), plan.options.drop())
                .run(listed)
                .forEach(migrated -> plan.classes.put(migrated.name(), migrated));
        sql.deleteFrom(CLASSES)
                .where(CLASSES.ID.notIn(
                        plan.classes.values().stream().map(ClassTable::id).toList()))
                .execute();
        for (ClassTable table : plan.classes.values()) {
            if (plan.before.schema().find(table.name()).equals(Optional.of(table))) continue;
            var row = new ClassesRecord(
                    table.id(),
                    Database.json(ShapeWriter.write(table.definition())),
                    Database.json(table.columns()),
                    table.creator());
            sql.insertInto(CLASSES).set(row).onDuplicateKeyUpdate().set(row).execute();
        }
    }

    private void saveDraft(Plan.FlowChange change) {
        StoredFlow stored = change.stored();
        if (stored == null) Drafts.insert(sql, plan.author, change.document());
        else Drafts.update(sql, stored, change.document());
    }

    private void publish(Plan.FlowChange change) {
        Flow flow = Shapes.read(Flow.class, change.document());
        var row = requireNonNull(sql.update(FLOWS)
                .set(FLOWS.VERSION, DSL.coalesce(FLOWS.VERSION, 0).plus(1))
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
        Library.Version before = change.stored() == null
                ? null
                : plan.before.flows().get(change.stored().name());
        listeners.forEach(listener -> listener.published(
                sql, before, new Library.Version(row.getId(), row.getVersion(), flow), plan.renames));
    }
}
