package dev.sluice.bench;

import static dev.sluice.bench.Figures.report;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.RunBytes.stored;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestChat;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import dev.sluice.value.memory.MemoryBudget;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** The memory and the stored bytes of runs, at a usual size and at ten times that. */
class GrowthBenchmark {
    private final Random random = new Random(1);

    /** Random letters, which compress less than any language. */
    private String text(int length) {
        return random.ints(length, 'a', 'z' + 1).mapToObj(Character::toString).collect(joining());
    }

    /** @param work gives the bytes that it has stored */
    private static void measure(String what, Supplier<Long> work) {
        long before = MemoryBudget.HEAP.used();
        long most = before;
        var stored = CompletableFuture.supplyAsync(work, Thread::startVirtualThread);
        for (; !stored.isDone(); LockSupport.parkNanos(20_000)) most = Math.max(most, MemoryBudget.HEAP.used());
        report(what + ": memory", (most - before) / 1024.0, "kB");
        report(what + ": stored", stored.join() / 1024.0, "kB");
    }

    private static void measure(String what, TestFlow flow, String params) {
        measure(what, () -> {
            JsonNode run = flow.run(ADMIN, params);
            assertThat(run.path("status").stringValue()).isEqualTo("succeeded");
            return stored("id", run.path("id").stringValue());
        });
    }

    private String classWith(int rows) {
        String name = App.objectClass("{properties: [{name: 'body', type: 'string'}]}");
        String csv = Stream.generate(() -> text(200)).limit(rows).collect(joining("\n", "body\n", ""));
        ADMIN.post("classes/" + name + "/import", csv.getBytes(UTF_8)).ok();
        return name;
    }

    @ParameterizedTest
    @ValueSource(ints = {5, 50})
    void agent(int calls) {
        FakeModel model = FakeModel.with(
                "{contextWindow: 1000000}",
                FakeTurn.given(results -> results.size() < calls
                        ? FakeTurn.calls("create_s", "{body: '%s'}".formatted(text(1_000)))
                        : FakeTurn.says("Done.")));
        measure("An agent with %d tool calls".formatted(calls), App.flow("""
                {dataSources: [{name: 's', class: '%s'}],
                 nodes: [{id: 'a', type: 'agent', model: '%s', task: 'Write.', limits: {maxIterations: 100},
                          tools: [{type: 'dataSource', dataSource: 's', operations: ['create']}]},
                         {id: 'p', type: 'persistObjects', dataSources: ['s']}]}""", classWith(1), model.name()), "{}");
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 200})
    void chat(int turns) {
        TestChat.Conversation conversation = TestChat.of(
                        FakeModel.with("{contextWindow: 1000000}", FakeTurn.given(_ -> FakeTurn.says(text(500)))))
                .begin(ADMIN);
        measure("A chat of %d turns".formatted(turns), () -> {
            for (int turn = 0; turn < turns; turn++)
                conversation.send(text(500)).ok();
            return stored("conversation", conversation.path().replaceFirst(".*/", ""));
        });
    }

    @ParameterizedTest
    @ValueSource(ints = {300, 3_000})
    void loop(int lines) {
        measure(
                "A loop that appends %d lines".formatted(lines),
                App.flow("""
                {params: [{name: 'lines', type: 'json'}], variables: [{name: 'out', type: 'string', default: ''}],
                 nodes: [{id: 'e', type: 'forEach', items: '{{ lines }}', as: 'line',
                          nodes: [{id: 's', type: 'setVariable', variable: 'out', value: '{{ out }}{{ line }}'}]}]}"""),
                Json.object()
                        .set(
                                "lines",
                                Json.of(Stream.generate(() -> text(33))
                                        .limit(lines)
                                        .toList()))
                        .toString());
    }

    @ParameterizedTest
    @ValueSource(ints = {1_000, 10_000})
    void read(int rows) {
        measure(
                "A read of %d rows".formatted(rows),
                App.flow(
                        "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 's'}]}",
                        classWith(rows)),
                "{}");
    }
}
