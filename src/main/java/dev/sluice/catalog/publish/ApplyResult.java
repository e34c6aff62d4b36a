package dev.sluice.catalog.publish;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Problem;
import dev.sluice.value.SchemaName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** What a change did. What it listed and left as it was is not among its changes. */
@SchemaName("Applied")
public record ApplyResult(List<Changed> changes, List<Problem> warnings) {

    public record Changed(BundlePart kind, String name, Op op) {}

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

    public ApplyResult withApiAdvice() {
        return new ApplyResult(
                changes, warnings.stream().map(Problem::withApiAdvice).toList());
    }

    static ApplyResult of(ChangePlan plan, List<Problem> warnings) {
        List<Changed> changes = new ArrayList<>();
        plan.models.forEach((name, model) -> {
            boolean isNew = !plan.before.models().containsKey(name)
                    && !plan.renames.models().containsValue(name);
            if (plan.changes(model)) changes.add(new Changed(BundlePart.MODEL, name, isNew ? Op.CREATE : Op.UPDATE));
        });
        plan.classes.forEach((name, dataClass) -> {
            Optional<ObjectClass> was = plan.before.schema().same(dataClass).map(DataClass::definition);
            if (!was.equals(Optional.of(dataClass.definition())) || plan.mends(dataClass))
                changes.add(new Changed(BundlePart.CLASS, name, was.isEmpty() ? Op.CREATE : Op.UPDATE));
        });
        plan.toPublish.stream()
                .filter(flow -> flow.stored() == null || flow.stored().isOpenTo(plan.author))
                .forEach(flow -> changes.add(new Changed(
                        BundlePart.FLOW, flow.name(), plan.live(flow.stored()) == null ? Op.CREATE : Op.UPDATE)));
        plan.toDraft.stream()
                .filter(flow -> flow.place() != null && !plan.options.publish())
                .forEach(flow -> changes.add(new Changed(BundlePart.FLOW, flow.name(), Op.DRAFT)));
        return new ApplyResult(changes, warnings);
    }
}
