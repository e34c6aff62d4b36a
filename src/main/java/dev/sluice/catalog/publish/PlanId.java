package dev.sluice.catalog.publish;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.DataClass;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.shape.ShapeWriter;
import java.security.MessageDigest;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;

/** A hash of what a change replaces, what it puts there and what it loses. Changes to other things leave it as it is. */
final class PlanId {
    private final MessageDigest digest = DigestUtils.getSha256Digest();

    private PlanId() {}

    static String of(ChangePlan plan) {
        var id = new PlanId();
        for (ApplyResult.Changed change : new PlannedChanges(plan, false).list()) {
            id.add(change);
            id.addDefinitions(change, plan);
        }
        plan.toPublish.stream()
                .sorted(Comparator.comparing(ChangePlan.FlowChange::name))
                .forEach(flow -> id.add(List.of(
                        flow.document(),
                        flow.stored() == null ? 0 : flow.stored().lastVersion())));
        if (!plan.options.publish()) plan.toDraft.forEach(flow -> id.add(flow.document()));
        plan.replacedDrafts.forEach(flow -> id.add(flow.draft()));
        plan.retiredFlows.forEach(flow -> id.add(flow.lastVersion()));
        id.add(new TreeMap<>(plan.tests));
        id.add(plan.report.tests.stream()
                .filter(test -> !test.passed())
                .map(test -> test.flow() + " " + test.name())
                .sorted()
                .toList());
        id.add(List.of(plan.report.losses, plan.report.accounts));
        return HexFormat.of().formatHex(id.digest.digest(), 0, 8);
    }

    private void addDefinitions(ApplyResult.Changed change, ChangePlan plan) {
        Stream<Optional<? extends Named>> definitions = switch (change.kind()) {
            case MODEL ->
                Stream.of(
                        Optional.ofNullable(plan.before.models().get(change.name())),
                        Optional.ofNullable(plan.models.get(change.name())));
            case CLASS -> {
                DataClass now = requireNonNull(plan.classes.get(change.name()));
                yield Stream.of(
                        plan.before.schema().same(now).map(DataClass::definition), Optional.of(now.definition()));
            }
            case FLOW -> Stream.empty();
        };
        definitions.flatMap(Optional::stream).forEach(definition -> add(ShapeWriter.write(definition)));
    }

    private void add(Object part) {
        digest.update(Json.bytes(part));
    }
}
