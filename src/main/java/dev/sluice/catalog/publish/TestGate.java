package dev.sluice.catalog.publish;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.sluice.access.Audit;
import dev.sluice.catalog.StoredFlow;
import dev.sluice.catalog.tests.KeptTest;
import dev.sluice.catalog.tests.KeptTests;
import dev.sluice.catalog.tests.TestRunner;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.flow.Dependencies;
import dev.sluice.flow.Flow;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Problem;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.ShapeWriter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Checks one change against the tests that it could break. They run while nothing is locked. The change is then planned again under the
 * lock, and a result counts only if all that went into it is still the same.
 */
final class TestGate {

    /** Ends an attempt that has tests without results, so that those can run. */
    static final class TestsPending extends RuntimeException {
        private static final long serialVersionUID = 1L;

        private TestsPending() {
            super(null, null, false, false);
        }
    }

    /** @param inputs what was published of the flow and of all that it uses. The rest comes from the change itself */
    private record TestRun(String flow, KeptTest test, List<Object> inputs) {}

    /**
     * @param why null if it passed
     * @param problem null if the change is not why it fails
     * @param blocks false where the recording only spells an old name, or is newer than the flow
     */
    private record Outcome(@Nullable String why, @Nullable Problem problem, boolean blocks) {
        static final Outcome PASSED = new Outcome(null, null, false);
    }

    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{M}\\p{N}_]+");

    private final TestRunner testRunner;
    private final Map<TestRun, Outcome> results = new HashMap<>();
    private final Map<TestRun, Supplier<Outcome>> due = new LinkedHashMap<>();

    TestGate(TestRunner testRunner) {
        this.testRunner = testRunner;
    }

    void runDue() {
        due.forEach((testRun, run) -> results.put(testRun, run.get()));
        due.clear();
    }

    /** For a plan that has been validated. Notes the results in its report, or throws {@link TestsPending}. */
    void check(ChangePlan plan, DSLContext sql) {
        List<TestRun> testRuns = testRuns(plan, sql);
        if (!due.isEmpty()) throw new TestsPending();

        List<Problem> blocking = new ArrayList<>();
        for (TestRun run : testRuns) {
            Outcome outcome = requireNonNull(results.get(run));
            if (Named.find(plan.storedFlows, run.flow()).stream().allMatch(flow -> flow.isEditedBy(plan.author)))
                plan.report.tests.add(new ApplyResult.TestResult(
                        run.flow(), run.test().name(), outcome.why() == null, outcome.why()));
            Problem problem = outcome.problem();
            if (problem == null) continue;
            if (outcome.blocks()) blocking.add(problem);
            if (!outcome.blocks() || plan.options.force()) plan.report.warnings.add(problem);
        }
        if (blocking.isEmpty()) return;
        if (!plan.options.force())
            plan.report.refuseUnlessForced(
                    blocking, "If that is intended, record each test again, or publish all the same.");
        else
            Audit.add(
                    sql,
                    plan.author.name(),
                    Audit.Action.TESTS_OVERRIDDEN,
                    Texts.count(blocking.size(), "test"),
                    blocking.stream().map(Problem::message).collect(joining(" ")));
    }

    private List<TestRun> testRuns(ChangePlan plan, DSLContext sql) {
        // Sharing, renaming or deleting one thing lists nothing, and leaves what the other flows do as it is.
        if (!plan.options.publish() || (plan.places.isEmpty() && plan.listedFlows.isEmpty())) return List.of();

        CatalogSnapshot after = plan.after();
        List<TestRun> testRuns = new ArrayList<>();
        Set<UUID> others = new HashSet<>(KeptTests.flowsWithTests(sql));
        for (ChangePlan.FlowChange change : plan.toPublish) {
            if (change.place() == null) continue;
            CatalogSnapshot.FlowVersion version = requireNonNull(after.flows().get(change.name()));
            others.remove(version.flowId());
            List<Object> inputs = inputs(plan.before, plan.live(change.stored()), after, version);
            var tests = new TestChanges(sql, plan, change);
            List<KeptTest> afterwards = tests.afterwards();

            Predicate<KeptTest> blocking = tests.blocking(afterwards);
            for (KeptTest test : afterwards)
                testRuns.add(schedule(
                        new TestRun(change.name(), test, inputs),
                        () -> failure(test, after, version)
                                .map(why -> new Outcome(
                                        why,
                                        new Problem(requireNonNull(change.place()), fails(change.name(), test, why)),
                                        blocking.test(test)))
                                .orElse(Outcome.PASSED)));
        }
        for (StoredFlow stored : plan.storedFlows) {
            if (others.contains(stored.id()) && !plan.retiredFlows.contains(stored))
                testRuns.addAll(ofDependent(plan, stored, after, sql));
        }
        return testRuns;
    }

    /** Of a flow that stays as it is, while something that it uses may not. A test that failed before the change doesn't count. */
    private List<TestRun> ofDependent(ChangePlan plan, StoredFlow stored, CatalogSnapshot after, DSLContext sql) {
        CatalogSnapshot before = plan.before;
        CatalogSnapshot.FlowVersion was = plan.live(stored);
        if (was == null || before.outage(was).isPresent()) return List.of();
        CatalogSnapshot.FlowVersion now = requireNonNull(after.flows().get(stored.name()));
        var used = Dependencies.of(was.flow(), before);
        var uses = Dependencies.of(now.flow(), after);
        if (used.definitionsIn(before).equals(uses.definitionsIn(after))) return List.of();

        boolean goesBack = plan.project != null
                && plan.project.restores() != null
                && plan.project.name().equals(stored.project());
        boolean blocks = !goesBack && !isOnlyRenamed(plan, used.definitionsIn(before), uses.definitionsIn(after));
        List<Object> inputs = inputs(before, was, after, now);
        List<KeptTest> tests = plan.listedFlows.stream()
                .filter(change -> stored.equals(change.stored()))
                .findFirst()
                .map(change -> new TestChanges(sql, plan, change).afterwards())
                .orElseGet(() -> KeptTests.live(sql, stored.id()));
        return tests.stream()
                .map(test -> schedule(
                        new TestRun(stored.name(), test, inputs),
                        () -> failure(test, after, now)
                                .map(why -> {
                                    if (failure(test, before, was).isPresent())
                                        return new Outcome("It fails without this change too. " + why, null, false);
                                    String words = stored.isEditedBy(plan.author)
                                            ? fails(stored.name(), test, why)
                                            : "%s fails one of its tests.".formatted(stored.name());
                                    return new Outcome(why, new Problem("", "With this change, " + words), blocks);
                                })
                                .orElse(Outcome.PASSED)))
                .toList();
    }

    /** Whether the definitions are the same but for the names that the change renames. A flow that it doesn't list only follows those. */
    private static boolean isOnlyRenamed(ChangePlan plan, List<Object> before, List<Object> after) {
        Set<String> names = new HashSet<>();
        Stream.concat(
                        Stream.of(plan.renames.models(), plan.renames.classes(), plan.renames.flows()),
                        plan.renames.properties().values().stream())
                .forEach(renamed -> renamed.forEach((from, to) -> names.addAll(List.of(from, to))));
        if (names.isEmpty() || before.size() != after.size()) return false;
        Set<String> known = before.stream().map(one -> withoutNames(one, names)).collect(toSet());
        return after.stream()
                .filter(one -> !(one instanceof Flow flow)
                        || plan.listedFlows.stream()
                                .anyMatch(listed -> listed.name().equals(flow.name())))
                .allMatch(one -> known.contains(withoutNames(one, names)));
    }

    private static String withoutNames(Object definition, Set<String> names) {
        JsonNode json = ShapeWriter.write(definition);
        // They are no part of a call, and may be getting their ids.
        json.path("actions").forEach(action -> action.asObject().remove("triggers"));
        return WORD.matcher(Json.text(json)).replaceAll(word -> names.contains(word.group()) ? "_" : word.group());
    }

    private static List<Object> inputs(
            CatalogSnapshot before,
            CatalogSnapshot.@Nullable FlowVersion was,
            CatalogSnapshot after,
            CatalogSnapshot.FlowVersion now) {
        List<Object> inputs = new ArrayList<>(Dependencies.of(now.flow(), after).definitionsIn(before));
        if (was != null)
            inputs.addAll(
                    List.of(was.flow(), Dependencies.of(was.flow(), before).definitionsIn(before)));
        return inputs;
    }

    private TestRun schedule(TestRun testRun, Supplier<Outcome> run) {
        if (!results.containsKey(testRun)) due.put(testRun, run);
        return testRun;
    }

    private Optional<String> failure(KeptTest test, CatalogSnapshot snapshot, CatalogSnapshot.FlowVersion version) {
        try {
            return testRunner.failure(test, snapshot, version);
        } catch (Failure damaged) {
            return Optional.of(damaged.getMessage());
        }
    }

    private static String fails(String flow, KeptTest test, String why) {
        return "%s fails its test %s. %s".formatted(flow, Json.quoted(test.name()), why);
    }
}
