package dev.sluice.bench;

import static dev.sluice.bench.Figures.median;
import static dev.sluice.bench.Figures.millis;
import static dev.sluice.bench.Figures.report;
import static dev.sluice.server.jooq.Tables.RUNS;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.OtherServer;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What runs cost the jar, in a process of its own. Every answer is checked, and the model takes no time. */
class RunBenchmark {
    private static final int CALLERS = 16;
    private static final int MANY = 1_000_000;
    private static final int FEW = 10_000;
    private static final int SOAK_MINUTES = 10;
    private static final int ROUNDS = 11;
    private static final int LONG_LOOP = 100;

    /** One request to the model: how long after its last reply it came, and how large it was. */
    private record Turn(int number, double millis, int bytes) {}

    private final DSLContext sql = App.bean(Database.class).sql();
    private final Queue<Turn> turns = new ConcurrentLinkedQueue<>();
    private final FakeModel model = FakeModel.that(this::answer);
    private final TestFlow flow =
            App.flow(json("""
            {name: 'echo', triggers: [{type: 'http', path: '%s-echo', auth: {type: 'key'}}], params: [{name: 'n', type: 'integer'}],
             variables: [{name: 'echo', type: 'string'}], nodes: [{id: 'set', type: 'setVariable', variable: 'echo', value: 'got {{ n }}'}]}""", model.name()), json("""
            {name: 'count', triggers: [{type: 'http', path: '%s-count', auth: {type: 'key'}}], params: [{name: 'to', type: 'integer'}], variables: [{name: 'reached', type: 'string'}],
             nodes: [{id: 'agent', type: 'agent', model: '%s', task: 'Count to {{ to }}', limits: {maxIterations: %s}, tools: [{type: 'action', action: 'next'}], outputs: {lastMessage: 'reached'}}]}""", model.name(), model.name(), LONG_LOOP), json("""
            {name: 'next', private: true, params: [{name: 'n', type: 'integer'}], variables: [{name: 'next', type: 'integer'}],
             nodes: [{id: 'add', type: 'setVariable', variable: 'next', value: '{{ Number(n) + 1 }}'}]}"""));
    private volatile long lastReply;
    private OtherServer server;

    /** Calls the tool with what it gave last, until that is the number in the task. */
    private void answer(FakeServer.Received request, HttpExchange exchange) throws IOException, InterruptedException {
        double waited = (System.nanoTime() - lastReply) / 1e6;
        model.server().received().clear();
        JsonNode body = request.json();
        List<String> results = FakeModel.said(body, "tool");
        int reached = results.isEmpty() ? 0 : digits(results.getLast());
        int goal = digits(FakeModel.said(body, "user").getFirst());
        if (goal == LONG_LOOP - 1) turns.add(new Turn(reached + 1, waited, request.bytes().length));
        FakeTurn reply = reached == goal
                ? FakeTurn.says(String.valueOf(reached))
                : FakeTurn.calls("next", "{n: %d}".formatted(reached));
        lastReply = System.nanoTime();
        reply.answer(request, exchange);
    }

    private static int digits(String text) {
        return Integer.parseInt(text.replaceAll("\\D", ""));
    }

    @BeforeEach
    void start() throws IOException {
        server = OtherServer.start(
                App.environment(
                        Map.of("SLUICE_DATABASE_URL", App.bean(Database.class).url())),
                // As ./sluice starts it.
                "-XX:MaxNewSize=%dm".formatted(32 * Runtime.getRuntime().availableProcessors()),
                "-jar",
                "target/sluice.jar");
    }

    @AfterEach
    void stop() {
        server.close();
    }

    private JsonNode hook(String name, String param, int value) {
        return server.admin()
                .post("/hooks/" + model.name() + "-" + name, Json.object().put(param, value))
                .ok();
    }

    private void echo(int n) {
        assertThat(hook("echo", "n", n).path("echo").stringValue()).isEqualTo("got " + n);
    }

    private void count(int to) {
        assertThat(hook("count", "to", to).path("reached").stringValue()).isEqualTo(String.valueOf(to));
    }

    /** Each caller makes its next run as soon as it has the answer to its last. */
    private static double perSecond(int runs, IntConsumer run) {
        var taken = new AtomicInteger();
        Runnable caller = () -> {
            for (int n; (n = taken.getAndIncrement()) < runs; ) run.accept(n);
        };
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            return runs
                    * 1_000
                    / millis(() -> Stream.generate(() -> CompletableFuture.runAsync(caller, threads))
                            .limit(CALLERS)
                            .toList()
                            .forEach(CompletableFuture::join));
        }
    }

    @Test
    void manyRuns() throws IOException {
        Instant start = Instant.now();
        for (int minute = 1; minute <= SOAK_MINUTES || sql.fetchCount(RUNS) < MANY; minute++) {
            while (Duration.between(start, Instant.now()).toMinutes() < minute)
                perSecond(2_000, n -> {
                    if (n % 50 == 0) count(3);
                    else echo(n);
                });
            report(
                    "Memory after %d minutes and %d runs".formatted(minute, sql.fetchCount(RUNS)),
                    residentMegabytes(),
                    "MB");
        }
        measure();
        // The small store comes second, so that the server is as warm for it as for the large one.
        sql.execute("create table newest as select id from runs order by id desc limit " + FEW);
        sql.execute("delete from journal where not exists (select from newest where id = run_id)");
        sql.execute("delete from runs where not exists (select from newest where newest.id = runs.id)");
        sql.execute("drop table newest");
        sql.execute("vacuum full analyze runs, journal");
        measure();
    }

    private double residentMegabytes() throws IOException {
        Process ps = new ProcessBuilder(
                        "ps",
                        "-o",
                        "rss=",
                        "-p",
                        String.valueOf(server.process().pid()))
                .start();
        return digits(new String(ps.getInputStream().readAllBytes(), UTF_8)) / 1_024.0;
    }

    /** Gives how many runs it has. */
    private static int firstPage(Client reader, String filter) {
        return reader.get("runs?limit=50" + filter).ok().path("items").size();
    }

    private void measure() {
        sql.execute("checkpoint");
        String stored = String.format(Locale.ROOT, ", from %,d stored runs", sql.fetchCount(RUNS));
        for (String filter : List.of("", "&flow=" + flow.name(), "&status=failed"))
            report(
                    "The run list, limit=50" + filter + stored,
                    median(
                            300,
                            _ -> assertThat(firstPage(server.admin(), filter))
                                    .isEqualTo(filter.contains("failed") ? 0 : 50)),
                    "ms");
        Client outsider = App.user("builder").at(server.admin().address());
        report(
                "The run list of someone who may see none" + stored,
                median(5, _ -> assertThat(firstPage(outsider, "")).isZero()),
                "ms");
        // Short rounds in turn, as a vacuum or a busy host can slow any one of them by a third.
        double[] agents = new double[ROUNDS];
        double[] hooks = new double[ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
            agents[round] = perSecond(1_000, _ -> count(3));
            hooks[round] = perSecond(5_000, this::echo);
        }
        reportRounds("An agent with three tool calls" + stored, agents);
        reportRounds("A hook that sets a field" + stored, hooks);
    }

    private static void reportRounds(String what, double[] rates) {
        Arrays.sort(rates);
        report(
                String.format(Locale.ROOT, "%s (%,.0f to %,.0f)", what, rates[0], rates[ROUNDS - 1]),
                rates[ROUNDS / 2],
                "runs/s");
    }

    @Test
    void longLoop() {
        for (int round = 0; round < 2; round++) {
            // The first round only warms up.
            turns.clear();
            for (int run = 0; run < 50; run++) count(LONG_LOOP - 1);
        }
        for (int number : List.of(2, 25, 50, LONG_LOOP)) {
            List<Turn> such = turns.stream()
                    .filter(turn -> turn.number() == number)
                    .sorted(Comparator.comparingDouble(Turn::millis))
                    .toList();
            Turn median = such.get(such.size() / 2);
            report(
                    String.format(Locale.ROOT, "Iteration %d, whose request has %,d bytes", number, median.bytes()),
                    median.millis(),
                    "ms");
        }
    }
}
