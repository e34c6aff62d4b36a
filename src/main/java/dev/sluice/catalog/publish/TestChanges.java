package dev.sluice.catalog.publish;

import dev.sluice.access.Audit;
import dev.sluice.catalog.FlowRows;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.catalog.tests.KeptTest;
import dev.sluice.catalog.tests.KeptTests;
import dev.sluice.value.Json;
import dev.sluice.value.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import org.jooq.DSLContext;

/** What a change does to the tests of one flow that it lists. A bundle's tests are added to the flow's, and delete none unless told to. */
record TestChanges(DSLContext sql, ChangePlan plan, ChangePlan.FlowChange change) {

    /** Those that the flow has once the change is published. */
    List<KeptTest> afterwards() {
        Map<String, KeptTest> byName = new TreeMap<>();
        if (!drops()) had().forEach(test -> byName.put(test.name(), test));
        listed().orElse(List.of()).forEach(test -> byName.put(test.name(), test));
        return List.copyOf(byName.values());
    }

    /** Gives a warning if the flow has tests that the bundle's list lacks. */
    Optional<Problem> save() {
        UUID flow = FlowRows.idOf(sql, change.name());
        if (publishesDraft()) KeptTests.publish(sql, flow);
        List<KeptTest> tests = listed().orElse(null);
        if (tests == null) return Optional.empty();

        List<String> names = tests.stream().map(KeptTest::name).toList();
        List<String> unlisted = had().stream()
                .map(KeptTest::name)
                .filter(name -> !names.contains(name))
                .toList();
        boolean deletes = drops() && !unlisted.isEmpty();
        if (deletes) {
            KeptTests.delete(sql, flow, unlisted);
            unlisted.forEach(name -> plan.report.losses.add(new ApplyResult.Loss(
                    "test", name, null, "The flow %s loses its test %s.".formatted(change.name(), Json.quoted(name)))));
        }
        if (KeptTests.merge(sql, flow, tests, !plan.options.publish()) || deletes)
            Audit.add(
                    sql, plan.author.name(), Audit.Action.TESTS_APPLIED, change.name(), Audit.listing("tests", names));

        if (unlisted.isEmpty()) return Optional.empty();
        return Optional.of(new Problem(
                change.place() + "/tests",
                deletes
                        ? "This deletes the tests that it doesn't list: %s.".formatted(String.join(", ", unlisted))
                        : "The flow keeps the tests that this doesn't list: %s.".formatted(String.join(", ", unlisted)),
                Problem.Code.UNLISTED_TESTS,
                deletes ? "" : "To delete them, publish it with drop=true."));
    }

    /** A test that was recorded for a newer version can't hold up going back to an older one. */
    Predicate<KeptTest> blocking(List<KeptTest> tests) {
        List<KeptTest> own = listed().orElse(List.of());
        // Whether it goes back is asked last, as that compares all of the flow's versions under the catalog's lock.
        if (plan.project == null || own.containsAll(tests) || !plan.project.goesBack(sql, change)) return _ -> true;
        return own::contains;
    }

    private Optional<List<KeptTest>> listed() {
        return Optional.ofNullable(plan.tests.get(change.place()));
    }

    private List<KeptTest> had() {
        StoredFlow stored = change.stored();
        if (stored == null) return List.of();
        return publishesDraft() ? KeptTests.ofDraft(sql, stored.id()) : KeptTests.live(sql, stored.id());
    }

    private boolean publishesDraft() {
        return plan.publishedDrafts.contains(change.place());
    }

    private boolean drops() {
        return plan.options.publish() && plan.options.drop().contains(Publisher.Drop.TESTS) && listed().isPresent();
    }
}
