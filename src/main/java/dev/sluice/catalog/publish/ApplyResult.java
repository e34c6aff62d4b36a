package dev.sluice.catalog.publish;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.data.classes.DataClass;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.edit.Difference;
import dev.sluice.model.Model;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Problem;
import dev.sluice.value.SchemaName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a change did, or in a dry run would do. What it listed and left as it was is not among its changes.
 *
 * @param leftOut the changes to live models and classes that a bundle of drafts doesn't make
 */
@SchemaName("Applied")
public record ApplyResult(
        List<Changed> changes,
        List<Problem> warnings,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Changed> leftOut,
        @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<NewAccount> accounts) {
    /** @param differences only in a dry run, for what is there already and is open to the author */
    public record Changed(
            BundlePart kind,
            String name,
            Op op,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            List<Difference> differences) {
        static Changed of(@Nullable Model was, Model now, ChangePlan plan) {
            return new Changed(
                    BundlePart.MODEL,
                    now.name(),
                    was == null ? Op.CREATE : Op.UPDATE,
                    was != null && plan.options.dryRun() && plan.author.builds()
                            ? DefinitionDifferences.between(was, now)
                            : null);
        }

        static Changed of(@Nullable DataClass was, DataClass now, ChangePlan plan) {
            return new Changed(
                    BundlePart.CLASS,
                    now.name(),
                    was == null ? Op.CREATE : Op.UPDATE,
                    was != null && plan.options.dryRun() && was.isOpenTo(plan.author)
                            ? DefinitionDifferences.between(was, now)
                            : null);
        }

        /** @param was what it replaces: the live version, or the draft */
        private static Changed of(@Nullable JsonNode was, ChangePlan.FlowChange now, Op op, ChangePlan plan) {
            return new Changed(
                    BundlePart.FLOW,
                    now.name(),
                    op,
                    was != null && plan.options.dryRun() ? Difference.between(was, now.document()) : null);
        }
    }

    /** @param withheld the roles that would let it run an action, but that are in use here already */
    public record NewAccount(
            String name,
            List<String> roles,

            @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable
            List<String> withheld) {}

    public enum Op {
        CREATE,
        UPDATE,
        /** Only the flow's draft was saved. */
        DRAFT;

        @JsonValue
        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public ApplyResult withWarnings(List<Problem> others) {
        return new ApplyResult(changes, others, leftOut, accounts);
    }

    public ApplyResult withApiAdvice() {
        return withWarnings(warnings.stream().map(Problem::withApiAdvice).toList());
    }

    static ApplyResult of(ChangePlan plan, List<Problem> warnings) {
        List<Changed> changes = new ArrayList<>();
        Map<String, String> oldNames = new HashMap<>();
        plan.renames.models().forEach((from, to) -> oldNames.put(to, from));
        plan.models.forEach((name, model) -> {
            if (plan.changes(model))
                changes.add(Changed.of(plan.before.models().get(oldNames.getOrDefault(name, name)), model, plan));
        });
        for (DataClass dataClass : plan.classes.values()) {
            DataClass was = plan.before.schema().same(dataClass).orElse(null);
            if (was == null || !was.definition().equals(dataClass.definition()) || plan.mends(dataClass))
                changes.add(Changed.of(was, dataClass, plan));
        }
        for (ChangePlan.FlowChange flow : plan.toPublish) {
            CatalogSnapshot.FlowVersion live = plan.live(flow.stored());
            if (flow.stored() == null || flow.stored().isOpenTo(plan.author))
                changes.add(Changed.of(
                        live == null ? null : live.document(), flow, live == null ? Op.CREATE : Op.UPDATE, plan));
        }
        for (ChangePlan.FlowChange flow : plan.toDraft) {
            if (flow.place() != null && !plan.options.publish())
                changes.add(
                        Changed.of(flow.stored() == null ? null : flow.stored().draft(), flow, Op.DRAFT, plan));
        }
        return new ApplyResult(
                changes,
                warnings,
                plan.leftOut.isEmpty() ? null : plan.leftOut,
                plan.accounts.isEmpty() ? null : plan.accounts);
    }
}
