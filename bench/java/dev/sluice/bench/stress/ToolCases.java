package dev.sluice.bench.stress;

import static dev.sluice.bench.stress.Agents.action;
import static dev.sluice.bench.stress.Agents.serving;
import static dev.sluice.bench.stress.Agents.source;
import static dev.sluice.bench.stress.Case.MB;
import static dev.sluice.bench.stress.Case.text;
import static dev.sluice.bench.stress.Case.times;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.testing.Client;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** The limits of memory, skills, knowledge and outside tools. */
record ToolCases(Caller caller, Agents agents) {
    private static final String JSON = "application/json";

    /** With that many tools, of 4 kB each. */
    private static String mcpServer(int tools) {
        var shop = new FakeMcp();
        IntStream.range(0, tools).forEach(i -> shop.added.add("tool_%d', title: '%s".formatted(i, text(3_900))));
        return new FakeServer(shop).url();
    }

    private static byte[] zipOfSkills(String name, int files, int characters) {
        var bytes = new ByteArrayOutputStream();
        try (var zip = new ZipOutputStream(bytes)) {
            for (int file = 0; file < files; file++) {
                int skill = file / 100;
                zip.putNextEntry(
                        new ZipEntry("%s-%d/%s".formatted(name, skill, file % 100 == 0 ? "SKILL.md" : file + ".md")));
                zip.write("---\nname: %s-%d\ndescription: One.\n---\n%s"
                        .formatted(name, skill, text(characters - 50))
                        .getBytes(UTF_8));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    private Outcome each(int count, IntFunction<Outcome> work) {
        Outcome outcome = Outcome.done();
        for (int i = 0; i < count && outcome.equals(Outcome.done()); i++) outcome = work.apply(i);
        return outcome;
    }

    List<Case> all() {
        return List.of(
                new Case("Namespaces of a tool; entries in one", "10,000 entries in one of 20 namespaces", () -> {
                    IntFunction<Outcome> agent = agents.using(
                            "{type: 'memory', namespaces: [%s]}".formatted(times(20, "'n#'")),
                            "",
                            "{name: 'read_memory', input: {namespace: 'n0', key: 'k0_0'}}");
                    return number -> each(
                                    500,
                                    i -> caller.post(
                                                    "memories",
                                                    "{namespace: 'n0', key: 'k%d_%d', value: 'A value.'}"
                                                            .formatted(number, i))
                                            .outcome())
                            .then(() -> agent.apply(number));
                }),
                new Case(
                        "A key; a value",
                        "The longest keys and values",
                        () -> number -> caller.post(
                                        "memories",
                                        "{namespace: 'long', key: '%s', value: '%s'}"
                                                .formatted("k".repeat(198) + number, text(10_000)))
                                .outcome()),
                new Case("Skills of a tool", "Agents with 200 skills", () -> {
                    for (int i = 0; i < 200; i++)
                        caller.admin()
                                .send(
                                        "PUT",
                                        "skills/many-" + i,
                                        json("{description: '%s', instructions: '%s'}", text(1_024), text(200_000)))
                                .ok();
                    return agents.using(
                            "{type: 'skills', skills: ['many-*']}",
                            "",
                            "{name: 'load_skill', input: {name: 'many-1'}}");
                }),
                new Case("A skill", "Skills of 16 MB", () -> {
                    byte[] zip = zipOfSkills("large", 81, 200_000);
                    return _ -> caller.send("POST", "skills", zip, "application/zip")
                            .outcome();
                }),
                new Case("A zip file of skills", "Zip files of 5,000 files and 16 MB", () -> {
                    byte[] zip = zipOfSkills("zipped", 5_000, 3_250);
                    return _ -> caller.send("POST", "skills", zip, "application/zip")
                            .outcome();
                }),
                new Case("A change to instructions", "The longest changes to instructions", () -> {
                    String model = caller.calling(
                            "{name: 'propose_instructions', input: {old: 'Be brief.', new: '%s', reason: 'It is better.'}}"
                                    .formatted(text(10_000)));
                    List<TestFlow> flows = Stream.generate(() -> caller.flow(
                                    action(model, "system: 'Be brief.', tools: [{type: 'proposeInstructions'}]", "")))
                            .limit(20)
                            .toList();
                    return number -> caller.run(flows.get(number));
                }),
                new Case(
                        "An indexed file; a question",
                        "Questions while 10 million characters and 8 MB of HTML are indexed",
                        () -> {
                            String files =
                                    agents.filesWith(1, ".txt", text(10_000_000).getBytes(UTF_8));
                            caller.admin()
                                    .upload(
                                            files,
                                            "a.html",
                                            "<b>a</b>".repeat(MB).getBytes(UTF_8))
                                    .ok();
                            return _ -> each(10, _ -> {
                                LockSupport.parkNanos(Duration.ofSeconds(1).toNanos());
                                return caller.get(
                                        "classes/%s/passages?query=%s".formatted(files, Client.encoded(text(2_000))));
                            });
                        }),
                new Case("MCP servers", "200 MCP servers, and 50 for one tool", () -> {
                    String url = mcpServer(10);
                    for (int i = 0; i < 199; i++)
                        caller.admin()
                                .post("mcp-servers", json("{name: 'shop%d', url: '%s'}", i, url))
                                .ok();
                    return agents.using(
                            "{type: 'discover', servers: [%s]}".formatted(times(50, "'shop#'")),
                            "",
                            "{name: 'find_tools', input: {query: 'find order'}}");
                }),
                new Case("One server's tools", "Lists of 2,000 tools in 8 MB", () -> {
                    caller.admin()
                            .post("mcp-servers", json("{name: 'large', url: '%s'}", mcpServer(1_990)))
                            .ok();
                    return _ -> caller.get("mcp-servers/large/tools");
                }),
                new Case("A flow's list of one server's tools", "Lists of 5,000 allowed tools", () -> {
                    TestFlow flow = caller.flow(action(
                            caller.calling(),
                            "tools: [{type: 'mcp', name: 'shop', url: '%s'}]".formatted(mcpServer(1)),
                            ""));
                    String path = "flows/%s/mcp-tools".formatted(flow.name());
                    String server =
                            caller.admin().items(path).path(0).path("server").asString();
                    return _ -> caller.send(
                                    "PUT",
                                    path,
                                    Json.bytes(json("{server: '%s', allowed: [%s]}", server, times(5_000, "'tool_#'"))),
                                    JSON)
                            .outcome();
                }),
                new Case("An OpenAPI document", "OpenAPI documents of 64 MB", () -> {
                    byte[] document = Json.bytes(json(
                            "{openapi: '3.1.0', paths: {%s}}",
                            times(60_000, "'/p#': {get: {summary: '%s'}}".formatted(text(1_050)))));
                    return _ -> caller.send("POST", "openapi/operations", document, JSON)
                            .outcome();
                }),
                new Case("A fetched page; a search", "Pages of 8 MB", () -> {
                    String url =
                            serving("text/html", "<p>%s</p>".formatted(text(25)).repeat(MB / 4));
                    return caller.running(action(
                            caller.calling("{name: 'fetch_page', input: {url: '%s'}}".formatted(url)),
                            "system: 'Read %s .', tools: [{type: 'web'}]".formatted(url),
                            ""));
                }),
                new Case(
                        "An agent's code",
                        "The longest code, with 1,000 files",
                        () -> agents.usingRead(
                                agents.filesWith(1_000, ".txt", Case.noise(10_000)),
                                "tools: [{type: 'code', language: 'shell', dataSources: ['s']}]",
                                caller.calling("{name: 'run_code', input: {code: 'ls s | wc -l # %s'}}"
                                        .formatted(text(99_900))))),
                new Case(
                        "The sandbox",
                        "Programs that print 20 MB",
                        () -> shell("head -c 20000000 /dev/zero | tr -c x x")),
                new Case(
                        "A working folder",
                        "Working folders of 30 MB",
                        () -> shell("head -c 30000000 /dev/urandom >large")),
                new Case(
                        "A working folder",
                        "Working folders of 63 MB",
                        () -> shell("head -c 66000000 /dev/zero >large")),
                new Case("An image's prompt", "The longest prompts, for images of 20 MB", () -> {
                    String drawn = "{\"data\":[{\"b64_json\":\"iVBORw0KGgoA%s\"}]}".formatted("A".repeat(26 * MB));
                    String painter = caller.model("{provider: 'openai-chat', model: 'fake', baseUrl: '%s/v1'}"
                            .formatted(serving(JSON, drawn)));
                    return agents.using(
                            "{type: 'image', dataSource: 's', model: '%s'}".formatted(painter),
                            source(caller.objectClass("{file: true}")),
                            "{name: 'generate_image', input: {prompt: '%s', name: 'large'}}".formatted(text(32_000)));
                }),
                new Case("Targets", "Calls with 1,000 targets, in a task of 10 MB", () -> {
                    String url = serving(JSON, "{}");
                    TestFlow flow = caller.flow(
                            action(
                                            caller.calling("{name: 'notify', input: {to: [%s]}}"
                                                    .formatted(times(1_000, "'%s/#'".formatted(url)))),
                                            "tools: [{type: 'action', action: 'notify'}]",
                                            "params: [{name: 'task', type: 'string'}],")
                                    .replace("Do the work.", "{{ task }}"),
                            "{name: 'notify', description: 'Tells them.', params: [{name: 'to', type: 'string', list: true}], nodes: [{id: 'h', type: 'http', url: '{{ to[0] }}'}]}");
                    byte[] task = Caller.params("task", times(1_000, url + "/#") + " " + text(10 * MB));
                    return _ -> caller.run(flow.runs(), task);
                }));
    }

    private IntFunction<Outcome> shell(String code) {
        // Twice, as the second call starts from the folder that the first has left.
        String call = "{name: 'run_code', input: {code: '%s'}}".formatted(code);
        return agents.using("{type: 'code', language: 'shell'}", "", call, call);
    }
}
