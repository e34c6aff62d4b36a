package dev.sluice.rehearsal;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.RefundAgent;
import dev.sluice.testing.Store;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

/** What holds of any flow, in every store. A failure names its seed. */
class RandomFlowsTest {
    private static final FakeServer ELSEWHERE = RefundAgent.newBank();

    private static Stream<Arguments> seeds() {
        long each = Long.getLong("sluice.seeds", 3);
        return Stream.of(Store.values())
                .flatMap(store -> LongStream.range(0, each)
                        .mapToObj(seed ->
                                Arguments.of(store, List.of(Store.values()).indexOf(store) * each + seed)));
    }

    private static TestFlow flow(long seed, boolean races, String objectClass) {
        return App.flow(new RandomFlow(seed, races, ELSEWHERE.url()).action(objectClass));
    }

    /** Without ids and stamps, which differ between two classes. */
    private static List<String> state(String objectClass) {
        JsonNode objects = ADMIN.objects(objectClass);
        Map<JsonNode, JsonNode> keys = objects.valueStream()
                .collect(Collectors.toMap(object -> object.path("id"), object -> object.path("key")));
        return objects.valueStream()
                .map(object -> "%s n=%s parent=%s"
                        .formatted(object.path("key"), object.path("n"), keys.get(object.path("parent"))))
                .sorted()
                .toList();
    }

    private static void assertReplaysTheSame(JsonNode run) {
        assertThat(FinishedRun.of(run).replay("1")).isEqualTo(json("{same: true, difference: null}"));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void rehearsingAndCommittingEqualsARealRun(Store store, long seed) {
        String real = RandomFlow.objectClass(store);
        String rehearsed = RandomFlow.objectClass(store);
        List<String> start = state(real);
        JsonNode run = flow(seed, false, real).run();
        FinishedRun rehearsal = FinishedRun.rehearsalOf(flow(seed, false, rehearsed));
        assertThat(List.of(
                        run.path("status").stringValue(),
                        rehearsal.run().path("status").stringValue()))
                .as(run::toString)
                .containsOnly("succeeded");
        assertThat(state(rehearsed)).isEqualTo(start);
        rehearsal.post("commit").ok();
        assertThat(state(rehearsed)).isEqualTo(state(real));
        assertReplaysTheSame(run);
        assertReplaysTheSame(rehearsal.run());
        rehearsal.post("undo").ok();
        assertThat(state(rehearsed)).isEqualTo(start);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void aRunWhoseBranchesRaceReplaysTheSameAndIsUndoneToTheStart(Store store, long seed) {
        String objectClass = RandomFlow.objectClass(store);
        Supplier<Set<JsonNode>> objects = () -> ADMIN.objects(objectClass)
                .valueStream()
                .<JsonNode>map(object -> object.asObject().without(List.of("updatedAt", "updatedBy")))
                .collect(Collectors.toSet());
        Set<JsonNode> start = objects.get();
        JsonNode run = flow(seed, true, objectClass).run();
        assertThat(FinishedRun.of(run).post("undo").ok().path("conflicts")).isEmpty();
        assertThat(objects.get()).isEqualTo(start);
        IntStream.range(0, 3).forEach(_ -> assertReplaysTheSame(run));
    }

    /** Lanes are used by one branch each, so the data doesn't depend on the order in which branches go on. */
    @ParameterizedTest
    @MethodSource("seeds")
    void aRunThatFailsAgainAndAgainAndIsContinuedEqualsOneThatNeverFailed(Store store, long seed) {
        var answered = new AtomicInteger();
        var asked = new AtomicInteger();
        var flaky = new FakeServer((_, exchange) -> {
            boolean fails = asked.incrementAndGet() % 3 != 0 && asked.get() < 12;
            if (!fails) answered.incrementAndGet();
            FakeServer.send(exchange, fails ? 422 : 200, "text/plain", "");
        });
        FakeServer steady = RefundAgent.newBank();
        String real = RandomFlow.objectClass(store);
        String continued = RandomFlow.objectClass(store);
        List<String> start = state(continued);
        App.flow(new RandomFlow(seed, false, steady.url())
                        .callingOftenOutsideTry()
                        .action(real))
                .result();

        JsonNode run = App.flow(new RandomFlow(seed, false, flaky.url())
                        .callingOftenOutsideTry()
                        .action(continued))
                .run();
        assertThat(run.path("status").stringValue()).isEqualTo("failed");
        while (run.at("/error/code").stringValue("").equals("http"))
            run = FinishedRun.of(run).post("continue").ok();

        assertThat(run.path("status").stringValue()).as(run::toString).isEqualTo("succeeded");
        assertThat(state(continued)).isEqualTo(state(real));
        assertThat(answered).hasValue(steady.received().size());
        assertThat(FinishedRun.of(run).post("undo").ok().path("conflicts")).isEmpty();
        assertThat(state(continued)).isEqualTo(start);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void runningFromAnyStepAndCommittingEqualsTheRun(Store store, long seed) {
        String objectClass = RandomFlow.objectClass(store);
        var past = FinishedRun.of(flow(seed, false, objectClass).run());
        List<String> end = state(objectClass);
        List<JsonNode> steps = ADMIN.events(past.run(), "node.started");
        past.post("undo").ok();
        new Random(seed).ints(2, 0, steps.size()).mapToObj(steps::get).forEach(step -> {
            ADMIN.get("runs/%s/step?path=%s"
                            .formatted(past.id(), step.path("path").stringValue()))
                    .ok()
                    .required("others")
                    .required("$user");
            var again = FinishedRun.of(ADMIN.post(
                            "runs/%s/from-step".formatted(past.id()),
                            Json.copy(step).retain("node", "path"))
                    .ok());
            again.post("commit").ok();
            assertThat(state(objectClass)).as(step::toString).isEqualTo(end);
            again.post("undo").ok();
        });
    }
}
