package dev.sluice.catalog.publish;

import dev.sluice.catalog.StoredFlow;
import dev.sluice.catalog.publish.ApplyResult.Changed;
import dev.sluice.catalog.publish.ApplyResult.Op;
import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.edit.Difference;
import dev.sluice.model.Model;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Lists the changes of a validated plan, as far as its author may see them. */
record PlannedChanges(ChangePlan plan, boolean withDifferences) {
    List<Changed> list() {
        List<Changed> changes = new ArrayList<>();
        Map<String, String> oldNames = new HashMap<>();
        plan.renames.models().forEach((from, to) -> oldNames.put(to, from));
        plan.models.forEach((name, model) -> {
            if (plan.changes(model))
                changes.add(of(plan.before.models().get(oldNames.getOrDefault(name, name)), model));
        });
        for (DataClass dataClass : plan.classes.values()) {
            DataClass was = plan.before.schema().same(dataClass).orElse(null);
            if (was == null || !was.definition().equals(dataClass.definition()) || plan.mends(dataClass))
                changes.add(of(was, dataClass));
        }

        Set<@Nullable StoredFlow> written = new HashSet<>();
        for (ChangePlan.FlowChange flow : plan.options.publish() ? plan.toPublish : plan.toDraft) {
            StoredFlow stored = flow.stored();
            written.add(stored);
            if (plan.options.publish() ? stored == null || stored.isOpenTo(plan.author) : flow.place() != null)
                changes.add(of(flow));
        }
        plan.joiningFlows.stream()
                .filter(flow -> !written.contains(flow))
                .forEach(flow -> changes.add(
                        new Changed(BundlePart.FLOW, flow.name(), Op.UPDATE, withDifferences ? joining(flow) : null)));
        plan.retiredFlows.forEach(flow -> changes.add(new Changed(BundlePart.FLOW, flow.name(), Op.RETIRE, null)));
        return changes;
    }

    Changed of(@Nullable Model was, Model now) {
        return new Changed(
                BundlePart.MODEL,
                now.name(),
                was == null ? Op.CREATE : Op.UPDATE,
                was != null && withDifferences && plan.author.builds()
                        ? DefinitionDifferences.between(was, now)
                        : null);
    }

    Changed of(@Nullable DataClass was, DataClass now) {
        return new Changed(
                BundlePart.CLASS,
                now.name(),
                was == null ? Op.CREATE : Op.UPDATE,
                was != null && withDifferences && was.isOpenTo(plan.author)
                        ? DefinitionDifferences.between(was, now)
                        : null);
    }

    private Changed of(ChangePlan.FlowChange now) {
        StoredFlow stored = now.stored();
        if (stored == null)
            return new Changed(BundlePart.FLOW, now.name(), plan.options.publish() ? Op.CREATE : Op.DRAFT, null);
        if (!plan.options.publish()) return of(stored, stored.draft(), now, Op.DRAFT);
        CatalogSnapshot.FlowVersion last = plan.lastVersion(stored);
        if (last == null) return new Changed(BundlePart.FLOW, now.name(), Op.CREATE, null);
        return of(stored, last.document(), now, stored.isRetired() ? Op.RESTORE : Op.UPDATE);
    }

    private Changed of(StoredFlow stored, JsonNode was, ChangePlan.FlowChange now, Op op) {
        return new Changed(
                BundlePart.FLOW,
                now.name(),
                op,
                withDifferences
                        ? Stream.concat(joining(stored).stream(), Difference.between(was, now.document()).stream())
                                .toList()
                        : null);
    }

    private List<Difference> joining(StoredFlow flow) {
        if (plan.project == null || !plan.joiningFlows.contains(flow)) return List.of();
        var setting =
                new Difference.Setting("/project", "Project", Json.of(flow.project()), Json.of(plan.project.name()));
        return List.of(new Difference(Difference.How.CHANGED, "flow", "", flow.name(), "", "", List.of(setting)));
    }
}
