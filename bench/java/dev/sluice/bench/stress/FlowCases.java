package dev.sluice.bench.stress;

import static dev.sluice.bench.stress.Case.MB;
import static dev.sluice.bench.stress.Case.text;
import static dev.sluice.bench.stress.Case.times;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.catalog.Bundle;
import dev.sluice.plugin.PluginJars;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.TestBatch;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import tools.jackson.databind.JsonNode;

/** The limits of flows, rehearsals and tests. */
record FlowCases(Caller caller) {
    private static final String OUT = "variables: [{name: 'out', type: 'json'}]";

    /** A folder with a trigger that finds as much as a poll may. */
    static Path plugins(Path data) throws IOException {
        Path folder = Files.createDirectories(data.resolve("plugins"));
        PluginJars.write(folder.resolve("flood.jar"), PluginJars.classes("flood", """
                @Kind(name = "flood", icon = "inbox", help = "Finds 1,000 events of 16 MB in all, once.")
                public record Flood() implements PollingTrigger {
                    public Result poll(Context context) {
                        if (context.state().isString()) return new Result(List.of(), context.state());
                        List<JsonNode> events = new ArrayList<>();
                        for (int i = 0; i < 1_000; i++) events.add(Json.object().put("text", "x".repeat(16_000)));
                        return new Result(events, Json.of("s".repeat(65_000)));
                    }
                }"""));
        return folder;
    }

    private IntFunction<Outcome> setting(String value, byte[] body) {
        return caller.running(
                body,
                "{params: [{name: 'given', type: 'json'}], %s, nodes: [{id: 's', type: 'setVariable', variable: 'out', value: %s}]}"
                        .formatted(OUT, value));
    }

    private IntFunction<Outcome> coding(String code) {
        return caller.running(
                "{%s, nodes: [{id: 'c', type: 'runCode', into: 'out', code: %s}]}".formatted(OUT, Json.text(code)));
    }

    private IntFunction<Outcome> fetching(String type, String answer) {
        byte[] bytes = answer.getBytes(UTF_8);
        var server = new FakeServer((request, exchange) -> {
            exchange.getResponseHeaders().set("Content-Type", type);
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(bytes);
            caller.answered().put(request.target().substring(1), Instant.now());
        });
        return caller.running("{%s, nodes: [{id: 'h', type: 'http', url: '%s/{{ $run.id }}', into: 'out'}]}"
                .formatted(OUT, server.url()));
    }

    private JsonNode recorded(TestFlow flow) {
        return flow.run(caller.admin(), "{}");
    }

    /** Its runs read that many characters from outside, which their recordings hold. */
    private TestFlow fetcher(int characters) {
        String answer = text(characters);
        return caller.flow("{nodes: [{id: 'h', type: 'http', url: '%s'}]}"
                .formatted(
                        new FakeServer((_, exchange) -> FakeServer.send(exchange, 200, "text/plain", answer)).url()));
    }

    private Outcome polled(String account) {
        var flow = new TestFlow(unique("flow"));
        String action =
                "{runBy: ['%s'], params: [{name: 'text', type: 'string'}], triggers: [{type: 'flood', runAs: '%s', everySeconds: 5}]}"
                        .formatted(account, account);
        // The others' polls have begun, so publishing can be refused too.
        return caller.send(
                        "POST",
                        "apply",
                        Json.bytes(Bundle.of("flows", Caller.document(flow, action))),
                        "application/json")
                .then(_ -> deleteWhenPolled(flow));
    }

    private Outcome deleteWhenPolled(TestFlow flow) {
        Awaitility.await()
                .atMost(Duration.ofMinutes(5))
                .pollInterval(Duration.ofSeconds(2))
                .pollInSameThread()
                .until(() -> caller.patiently("runs?limit=1&status=succeeded&flow=" + flow.name())
                                        .path("items")
                                        .size()
                                == 1
                        && caller.patiently("runs?limit=1&status=queued&flow=" + flow.name())
                                .path("items")
                                .isEmpty());
        return caller.send("DELETE", "flows/" + flow.name(), new byte[0], "").outcome();
    }

    List<Case> all() {
        return List.of(
                new Case(
                        "Nodes in an action; triggers in a flow",
                        "Runs of 5,000 nodes, in a flow with 1,000 triggers",
                        () -> caller.running("{nodes: [%s], triggers: [%s]}"
                                .formatted(
                                        times(5_000, "{id: 'n#', type: 'log', message: 'A line.'}"),
                                        times(1_000, "{type: 'http', path: 'many#', auth: {type: 'key'}}")))),
                new Case("A [poll](triggers.md#polling)", "Polls of 1,000 events and 16 MB", () -> {
                    String account = unique("robot");
                    caller.admin()
                            .post("users", json("{name: '%s', roles: ['%s'], service: true}", account, account))
                            .ok();
                    return _ -> polled(account);
                }),
                new Case(
                        "Calls inside calls; runs that start runs",
                        "Calls 32 deep with 1 MB each",
                        () -> caller.running(
                                Caller.params("given", text(MB)),
                                IntStream.range(0, 32)
                                        .mapToObj(i ->
                                                "{name: '%s', params: [{name: 'given', type: 'string'}], nodes: [%s]}"
                                                        .formatted(
                                                                i == 0 ? "main" : "a" + i,
                                                                i == 31
                                                                        ? "{id: 'z', type: 'sleep', seconds: 1}"
                                                                        : "{id: 'n%d', type: 'runAction', action: 'a%d', params: {given: '{{ given }}.'}}"
                                                                                .formatted(i, i + 1)))
                                        .toArray(String[]::new))),
                new Case(
                        "Branches at work in a run",
                        "2,000 branches",
                        () -> caller.running(
                                Caller.params("all", Collections.nCopies(1_000, 0)),
                                "{params: [{name: 'all', type: 'json'}], nodes: [{id: 'e', type: 'forEach', items: '{{ all }}', concurrency: 1000, nodes: [{id: 'p', type: 'parallel', branches: [[{id: 'a', type: 'sleep', seconds: 0.2}], [{id: 'b', type: 'sleep', seconds: 0.2}]]}]}]}")),
                new Case(
                        "What one step produces; a run's journal",
                        "A step of 120 MB",
                        () -> setting(
                                "[%s]".formatted(times(120, "'{{ given }}'")), Caller.params("given", "x".repeat(MB)))),
                new Case(
                        "What one step produces; a run's journal",
                        "A result of 120 MB",
                        () -> caller.running(
                                Caller.params("given", "x".repeat(MB)),
                                "{params: [{name: 'given', type: 'json'}], %s, returns: ['out'], nodes: [{id: 's', type: 'setVariable', variable: 'out', value: [%s]}]}"
                                        .formatted(OUT, times(120, "'{{ given }}'")))),
                new Case(
                        "What one step produces; a run's journal",
                        "A journal of 500 MB",
                        () -> caller.running(
                                Caller.params("given", "x".repeat(MB)),
                                "{params: [{name: 'given', type: 'json'}], variables: [%s], nodes: [%s]}"
                                        .formatted(
                                                times(10, "{name: 'v#', type: 'json'}"),
                                                times(
                                                        10,
                                                        "{id: 's#', type: 'setVariable', variable: 'v#', value: [%s]}"
                                                                .formatted(times(50, "'{{ given }}'")))))),
                new Case("A key of `oneAtATime`", "The longest key, for one object", () -> {
                    TestFlow flow = caller.flow("{oneAtATime: '%s', nodes: [{id: 's', type: 'sleep', seconds: 0.05}]}"
                            .formatted("k".repeat(1_000)));
                    return _ -> caller.post(flow.runs(), "{}").then(caller::ended);
                }),
                new Case(
                        "A binding",
                        "Texts of 16 million characters",
                        () -> setting(
                                "'%s'".formatted("{{ given }}".repeat(16)),
                                Caller.params("given", text(999_999) + "€"))),
                new Case(
                        "`runCode`",
                        "Code of 200,000 characters",
                        () -> coding("return [%s].length".formatted(times(99_000, "1")))),
                new Case(
                        "What `$decimal` calculates with; an exponent",
                        "The largest powers",
                        () -> coding("return ($decimal(9) ** 1000).toString()")),
                new Case(
                        "A value to or from JavaScript",
                        "32 MB of text from JavaScript",
                        () -> coding("return 'é'.repeat(15_999_000)")),
                new Case(
                        "A value to or from JavaScript",
                        "15 MB of text to JavaScript",
                        () -> setting("'{{ given.trim().length }}'", Caller.params("given", text(15 * MB)))),
                new Case("An HTTP answer", "Answers of 32 MB of text", () -> fetching("text/plain", text(32 * MB))),
                new Case(
                        "An HTTP answer",
                        "Answers of 32 MB of small objects",
                        () -> fetching("application/json", "[" + times(1_800_000, "{\"x\":1.5,\"y\":2.5}") + "]")),
                new Case("An email", "Mails with 25 MB to 100 people", () -> {
                    String files = caller.objectClass("{file: true}");
                    caller.admin().upload(files, "a.bin", Case.noise(25 * MB)).ok();
                    return caller.running("""
                            {dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 's'},
                             {id: 'm', type: 'sendEmail', to: '%s', subject: 'Large', body: 'It is attached.', attachments: 's'}]}""".formatted(files, times(100, "same@mail.example")));
                }),
                new Case("Replaced drafts that a flow keeps", "Lists of 20 replaced drafts", () -> {
                    var flow = new TestFlow(unique("flow"));
                    for (int i = 0; i < 22; i++)
                        caller.admin()
                                .post(
                                        "apply?publish=false",
                                        Bundle.of(
                                                "flows",
                                                Caller.document(
                                                        flow,
                                                        "{nodes: [%s]}"
                                                                .formatted(times(
                                                                        50,
                                                                        "{id: 'n#', type: 'log', message: '%s'}"
                                                                                .formatted(text(10_000 + i)))))))
                                .ok();
                    return _ -> caller.get("flows/%s/replaced-drafts".formatted(flow.name()));
                }),
                new Case("Steps that a replay takes and its run didn't", "Replays with 100,000 new steps", () -> {
                    TestFlow flow = caller.flow("{nodes: [{id: 'l', type: 'sleep', seconds: 0}]}");
                    String id = recorded(flow).path("id").asString();
                    caller.admin()
                            .apply(
                                    "flows",
                                    Caller.document(
                                            flow,
                                            "{%s, nodes: [{id: 'w', type: 'while', condition: true, maxIterations: 1000000, nodes: [{id: 's', type: 'setVariable', variable: 'out', value: 1}]}]}"
                                                    .formatted(OUT)))
                            .ok();
                    return _ -> caller.post("runs/%s/replay".formatted(id), "{version: 2}")
                            .outcome();
                }),
                new Case("Tests of a flow", "Runs of 16 MB of tests", () -> {
                    TestFlow flow = fetcher(4_000_000);
                    String id = recorded(flow).path("id").asString();
                    for (int i = 0; i < 4; i++)
                        caller.admin()
                                .post(
                                        "flows/%s/tests".formatted(flow.name()),
                                        json("{name: 'Test %d', fromRun: '%s'}", i, id))
                                .ok();
                    return _ -> caller.post("flows/%s/tests/run".formatted(flow.name()), "{}")
                            .outcome();
                }),
                new Case("A batch", "Batches of 100,000 rows of 1 kB", () -> {
                    String start = TestBatch.startOf(caller.flow("{params: [{name: 'text', type: 'string'}]}"))
                            + "/sheet?atOnce=32";
                    byte[] sheet = ("text" + ("\n" + text(1_000)).repeat(100_000)).getBytes(UTF_8);
                    return _ -> caller.send("POST", start, sheet, "text/csv").then(begun -> {
                        String batch = "batches/" + begun.path("id").asString();
                        LockSupport.parkNanos(Duration.ofSeconds(5).toNanos());
                        return caller.post(batch + "/cancel", "{}").then(_ -> caller.get(batch + "/export"));
                    });
                }),
                new Case("An evaluation", "Evaluations of 1,000 rehearsals", () -> {
                    TestFlow flow = caller.flow("{}");
                    String path = "flows/%s/evaluations".formatted(flow.name());
                    String evaluation = "{action: 'main', variants: [%s], cases: [%s]}"
                            .formatted(times(10, "{version: 1}"), times(100, "{name: 'Case #'}"));
                    return _ -> caller.post(path, evaluation).then(begun -> {
                        LockSupport.parkNanos(Duration.ofSeconds(5).toNanos());
                        return caller.post(path + "/" + begun.path("id").asString() + "/cancel", "{}")
                                .outcome();
                    });
                }));
    }
}
