package dev.sluice.catalog.publish;

import dev.sluice.catalog.FlowRows;
import dev.sluice.catalog.Sharing;
import dev.sluice.catalog.StoredDefinition;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.flow.Flow;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jooq.DSLContext;
import tools.jackson.databind.JsonNode;

/** Puts into a plan the changes that need no bundle: renaming, sharing or deleting one thing. */
record SingleChanges(ChangePlan plan) {
    void renameFlow(StoredFlow flow, String name) {
        plan.requireEditor(flow, "flow", flow.name());
        requireReadable(BundlePart.FLOW, flow.name());
        plan.requireRevision(flow);
        FlowRows.requireFree(
                name,
                plan.storedFlows.stream()
                        .filter(other -> !other.id().equals(flow.id()))
                        .map(StoredFlow::name));
        plan.renames.flows().put(flow.name(), Names.require(name));
    }

    /** The live version and the draft both get the roles, and each stays what it is otherwise. */
    void shareFlow(DSLContext sql, String name, Sharing sharing) {
        StoredFlow flow = Named.find(plan.storedFlows, name)
                .filter(found -> found.isOpenTo(plan.author))
                .orElseThrow(() -> Failure.notFound("flow", name));
        plan.requireEditor(flow, "flow", name);
        requireReadable(BundlePart.FLOW, name);
        List<UUID> owners = sharing.ownersFor(flow, plan.author, sql);
        if (!owners.equals(flow.owners())) plan.flowOwners.put(flow.id(), owners);
        JsonNode draft = sharing.into(flow.draft());
        if (!draft.equals(flow.draft())) plan.toDraft.add(new ChangePlan.FlowChange(null, flow, draft));
        Optional.ofNullable(plan.before.flows().get(name))
                .map(live -> ShapeWriter.write(live.flow()))
                .filter(live -> !sharing.into(live).equals(live))
                .ifPresent(live -> plan.toPublish.add(new ChangePlan.FlowChange(
                        null, flow, ShapeWriter.write(Shapes.read(Flow.class, sharing.into(live))))));
    }

    void shareClass(DSLContext sql, String name, Sharing sharing) {
        DataClass dataClass = editableClass(name);
        requireReadable(BundlePart.CLASS, name);
        plan.classes.put(
                name,
                new DataClass(
                        dataClass.id(),
                        Shapes.read(ObjectClass.class, sharing.into(ShapeWriter.write(dataClass.definition()))),
                        dataClass.propertyIds(),
                        sharing.ownersFor(dataClass, plan.author, sql)));
    }

    private DataClass editableClass(String name) {
        DataClass dataClass = plan.before.schema().openTo(plan.author, name);
        plan.requireEditor(dataClass, "class", name);
        return dataClass;
    }

    void deleteFlow(StoredFlow flow) {
        plan.requireEditor(flow, "flow", flow.name());
        plan.storedFlows.stream()
                .filter(stored -> stored.id().equals(flow.id()))
                .forEach(plan.deletedFlows::add);
    }

    void deleteClass(String name) {
        plan.classes.remove(editableClass(name).name());
    }

    void deleteModel(String name) {
        plan.author.requireAdmin("change models");
        if (plan.models.remove(name) == null) throw Failure.notFound("model", name);
    }

    /** What was read of it has blanks, which writing it back would make permanent. */
    private void requireReadable(BundlePart part, String name) {
        plan.before.unreadable(part, name).ifPresent(stored -> {
            throw StoredDefinition.refusal(stored);
        });
    }
}
