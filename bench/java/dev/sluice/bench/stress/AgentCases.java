package dev.sluice.bench.stress;

import static dev.sluice.bench.stress.Agents.action;
import static dev.sluice.bench.stress.Agents.serving;
import static dev.sluice.bench.stress.Agents.source;
import static dev.sluice.bench.stress.Case.MB;
import static dev.sluice.bench.stress.Case.text;
import static dev.sluice.bench.stress.Case.times;
import static dev.sluice.testing.Documents.json;

import dev.sluice.testing.Concurrently;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.OfficeFiles;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import java.util.HexFormat;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The limits of agents. */
record AgentCases(Caller caller, Agents agents) {
    private static final String OFFICE_FILE = "A Word, Excel or PowerPoint file whose text is read";

    private static final String JSON = "application/json";

    List<Case> all() {
        return List.of(
                new Case(
                        "Tools",
                        "Agents with 100 tools",
                        () -> agents.using(
                                times(100, "{type: 'variable', variable: 'v#'}"),
                                "variables: [%s],".formatted(times(100, "{name: 'v#', type: 'string'}")))),
                new Case("Time", "Agents with an hour, and a reply of 30 MB", () -> {
                    String reply = Json.text(json(
                            "{choices: [{finish_reason: 'stop', message: {role: 'assistant', content: '%s'}}]}",
                            text(30 * MB)));
                    String model = caller.model("{provider: 'openai-chat', model: 'fake', baseUrl: '%s/v1'}"
                            .formatted(serving(JSON, reply)));
                    return caller.running(action(model, "limits: {timeoutSeconds: 3600}", ""));
                }),
                new Case(
                        "Objects in one `search` or `query`; groups in an `aggregate`",
                        "Queries of 200 objects and 1,000 groups",
                        () -> agents.usingRead(
                                agents.classWith(1_000, 5_000),
                                "limits: {maxToolOutput: 10000000}, tools: [{type: 'dataSource', dataSource: 's', operations: ['query', 'aggregate'], properties: ['body']}]",
                                caller.calling(
                                        "{name: 'query_s', input: {limit: 200}}, {name: 'aggregate_s', input: {function: 'count', groupBy: 'body'}}"))),
                new Case("Rules", "Calls under 1,000 rules", () -> {
                    TestFlow flow = caller.flow(action(
                            caller.calling("{name: 'query_s', input: {}}"),
                            "tools: [{type: 'dataSource', dataSource: 's', operations: ['query'], properties: ['body']}]",
                            source(agents.classWith(1, 1))));
                    Concurrently.run(
                            10,
                            _ -> IntStream.range(0, 100)
                                    .mapToObj(_ -> caller.admin()
                                            .post(
                                                    "rules",
                                                    json(
                                                            "{flow: '%s', effect: 'tag', message: '%s'}",
                                                            flow.name(), text(2_000)))
                                            .ok())
                                    .toList());
                    return _ -> caller.run(flow);
                }),
                new Case("An approval", "Approvals with the longest message, comment and edit", () -> {
                    TestFlow flow = caller.flow(
                            "{variables: [{name: 'v', type: 'string'}], nodes: [{id: 'a', type: 'approval', message: '%s', edit: ['v']}]}"
                                    .formatted(text(20_000)));
                    return _ -> caller.post(flow.runs(), "{}")
                            .then(run -> caller.post(
                                            "approvals/"
                                                    + Waits.forApprovals(caller.admin(), run, 1)
                                                            .getFirst()
                                                            .path("id")
                                                            .asString(),
                                            "{approve: true, comment: '%s', values: {v: '%s'}}"
                                                    .formatted(text(2_000), text(999_000)))
                                    .then(_ -> caller.ended(run)));
                }),
                new Case("Files that it writes", "Agents that write 8 MB in 25 files", () -> writing()),
                new Case("Files that it persists", "Agents that persist those", () -> writing("persist_files_s", "{}")),
                new Case("Files that it opens", "Agents that open 10 MB of images", () -> {
                    byte[] image = Case.noise(3 * MB);
                    System.arraycopy(HexFormat.of().parseHex("89504e47"), 0, image, 0, 4);
                    return opening(agents.filesWith(3, ".png", image));
                }),
                new Case(OFFICE_FILE, "Agents that open a workbook that unpacks to 127 MB", () -> {
                    String rows = "<row><c><v>7</v></c>%s</row>"
                            .formatted("<!--%s-->".formatted(" ".repeat(990)))
                            .repeat(127 << 10);
                    return opening(
                            agents.filesWith(1, ".xlsx", OfficeFiles.xlsx(rows).bytes()));
                }),
                new Case(OFFICE_FILE, "Agents that open a Word file of 20,000 paragraphs", () -> {
                    String body = OfficeFiles.paragraph(text(90)).repeat(20_000);
                    return opening(
                            agents.filesWith(1, ".docx", OfficeFiles.docx(body).bytes()));
                }),
                new Case(
                        "Agents that it can start; tasks in one call; workers in all",
                        "24 workers each, with the longest tasks",
                        () -> {
                            var server = FakeModel.serving(Stream.concat(
                                            Stream.generate(() -> FakeTurn.calls(
                                                            "delegate_to",
                                                            "{agent: 'a0', tasks: [%s]}"
                                                                    .formatted(
                                                                            times(8, "'%s'".formatted(text(100_000))))))
                                                    .limit(3),
                                            Stream.of(FakeTurn.says("Done.")))
                                    .toArray(FakeTurn[]::new));
                            return caller.running(action(
                                    caller.model(
                                            "{provider: 'openai-chat', model: 'fake', contextWindow: 10000000, baseUrl: '%s/v1'}"
                                                    .formatted(server.url())),
                                    "tools: [{type: 'delegate', agents: [%s]}]"
                                            .formatted(times(
                                                    30,
                                                    "{name: 'a#', flow: '%s', action: 'main'}"
                                                            .formatted(agents.helper("tools: []")))),
                                    ""));
                        }),
                new Case(
                        "Runs that it triggers or schedules",
                        "Agents that trigger 10 runs",
                        () -> agents.using(
                                "{type: 'trigger', agents: [{name: 'next', flow: '%s', action: 'main'}]}"
                                        .formatted(agents.helper("tools: []")),
                                "",
                                times(10, "{name: 'trigger_agent', input: {agent: 'next', context: 'Number #.'}}"))),
                new Case(
                        "A worker's notes",
                        "Workers that leave 20 notes",
                        () -> agents.using(
                                "{type: 'delegate', agents: [{name: 'a', flow: '%s', action: 'main'}]}"
                                        .formatted(agents.helper(
                                                "tools: []",
                                                times(
                                                        20,
                                                        "{name: 'leave_note', input: {text: '%s'}}"
                                                                .formatted(text(2_000))))),
                                "",
                                "{name: 'delegate_to', input: {agent: 'a', tasks: ['One.', 'Two.']}}")),
                new Case("A goal", "Goals of 200 turns", () -> {
                    var verdicts = new FakeServer(FakeTurn.says("{\"met\": false, \"reason\": \"Not yet.\"}"));
                    String model = caller.model(
                            "{provider: 'openai-chat', model: 'fake', baseUrl: '%s/v1'}".formatted(verdicts.url()));
                    return caller.running(action(
                            model,
                            "goal: 'Finish.', maxTurns: 200, limits: {onLimit: 'complete', maxIterations: 1000}",
                            ""));
                }));
    }

    private IntFunction<Outcome> writing(String... more) {
        return caller.running(action(
                caller.model("{provider: 'openai-chat', model: 'fake', contextWindow: 10000000, baseUrl: '%s/v1'}"
                        .formatted(FakeModel.serving(
                                        FakeTurn.calls(Stream.concat(
                                                        IntStream.range(0, 25)
                                                                .boxed()
                                                                .flatMap(i -> Stream.of(
                                                                        "create_file_s",
                                                                        "{name: '%d.txt', content: '%s'}"
                                                                                .formatted(i, text(330_000)))),
                                                        Stream.of(more))
                                                .toArray(String[]::new)),
                                        FakeTurn.says("Done."))
                                .url())),
                "tools: [{type: 'files', dataSource: 's', operations: ['create', 'persist'], properties: []}]",
                source(caller.objectClass("{file: true}"))));
    }

    private IntFunction<Outcome> opening(String files) {
        String[] calls = caller.admin()
                .objects(files)
                .valueStream()
                .flatMap(file -> Stream.of(
                        "read_file_s", "{id: '%s'}".formatted(file.path("id").asString())))
                .toArray(String[]::new);
        var server = FakeModel.serving(FakeTurn.calls(calls), FakeTurn.says("Done."));
        return agents.usingRead(
                files,
                "tools: [{type: 'files', dataSource: 's', operations: ['read'], properties: []}]",
                caller.model("{provider: 'openai-chat', model: 'fake', baseUrl: '%s/v1'}".formatted(server.url())));
    }
}
