package dev.sluice.nodes.agent.tool;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.run.journal.Entry;
import dev.sluice.run.journal.JournalReader;
import dev.sluice.run.journal.JournalRows;
import dev.sluice.run.ownership.Runner;
import dev.sluice.script.Program;
import dev.sluice.script.Sandbox;
import dev.sluice.server.Database;
import dev.sluice.server.Settings;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestChat;
import dev.sluice.value.Json;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.jooq.DSLContext;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class CodeToolTest {
    private final String sales = App.objectClass(
            "{properties: [{name: 'amount', type: 'integer'}, {name: 'buyer', type: 'string', gdpr: 'personal'}]}",
            "{amount: 40, buyer: 'Ada'}",
            "{amount: 2}");
    private final String files = App.objectClass("{file: true}");

    private static FakeTurn runs(String... codes) {
        return calls(Stream.of(codes)
                .flatMap(code ->
                        Stream.of("run_code", Json.object().put("code", code).toString()))
                .toArray(String[]::new));
    }

    /** Runs them one after another, saves the files, and gives each result. */
    private List<String> results(String settings, String... codes) {
        ADMIN.upload(files, "months.csv", "month,sold\nMay,3\nJune,5\n".getBytes(UTF_8))
                .ok();
        FakeModel model = FakeModel.that(runs(codes), says("Done."));
        JsonNode action = model.action(
                "{limits: {maxConsecutiveFailures: 9}, tools: [{type: 'code', dataSources: ['sales', 'files'], %s}]}"
                        .formatted(settings),
                """
                {dataSources: [{name: 'sales', class: '%s'}, {name: 'files', class: '%s'}],
                 nodes: [{id: 'r1', type: 'readObjects', dataSource: 'sales'}, {id: 'r2', type: 'readObjects', dataSource: 'files'}]}""".formatted(sales, files));
        action.asObject()
                .withArrayProperty("nodes")
                .add(json("{id: 'save', type: 'persistObjects', dataSources: ['files']}"));
        JsonNode run = App.flow(action).run();
        assertThat(run.path("error")).isEqualTo(Json.NULL);
        assertThat(FinishedRun.of(run).replay("1")).isEqualTo(json("{same: true, difference: null}"));
        return model.results();
    }

    /** Asks the machine and not {@link Sandbox}, or a fault of that would skip its own tests. */
    private static void needs(Program.Language language) {
        Assumptions.assumeTrue(
                succeeds("bwrap --unshare-all --unshare-user --disable-userns --ro-bind / / --proc /proc true"),
                "It needs bubblewrap 0.8 or later, and user namespaces.");
        Assumptions.assumeTrue(
                language == Program.Language.SHELL || Files.exists(App.PYTHON),
                "It needs Python with pandas and matplotlib in " + App.PYTHON);
        assertThat(App.bean(Sandbox.class).trouble(language)).isEmpty();
    }

    private static boolean succeeds(String command) {
        try {
            return new ProcessBuilder(command.split(" "))
                            .start()
                            .onExit()
                            .join()
                            .exitValue()
                    == 0;
        } catch (IOException _) {
            return false;
        }
    }

    private Client.Answer newest() {
        return ADMIN.get("classes/%s/objects/%s/content"
                .formatted(files, each(ADMIN.objects(files), "id").getLast()));
    }

    @Test
    void javaScriptIsGivenNoGarbledText() {
        ADMIN.upload(files, "old.txt", "Café".getBytes(ISO_8859_1)).ok();
        ADMIN.upload(files, "wide.txt", "Café".getBytes(UTF_16)).ok();
        List<String> results = results(
                "language: 'javascript'", "return readFile('files/wide.txt')", "return readFile('files/old.txt')");
        assertThat(results.getFirst()).contains("\"Café\"");
        assertThat(results.getLast()).contains("files/old.txt is not UTF-8 text");
    }

    @Test
    void javaScriptSeesNoPersonalPropertyAndReadsAndWritesFiles() {
        List<String> results = results(
                "language: 'javascript'",
                "return sales.map(sale => [sale.amount, sale.buyer ?? 'hidden'])",
                "console.log('rows', 2); writeFile('files/out.txt', 'draft')",
                "writeFile('files/out.txt', readFile('files/months.csv').toUpperCase())",
                "writeFile('files/page.html', '<p>')",
                "return nothing.here");

        assertThat(results)
                .zipSatisfy(
                        List.of(
                                "[[40,\"hidden\"],[2,\"hidden\"]]",
                                "rows 2",
                                "out.txt",
                                "a browser would run it",
                                "nothing"),
                        (result, part) -> assertThat(result).contains(part));
        assertThat(each(ADMIN.objects(files), "name")).containsExactly("months.csv", "out.txt");
        assertThat(newest().text()).startsWith("MONTH,SOLD");
    }

    @Test
    void pythonTurnsACsvIntoAChart() throws IOException {
        needs(Program.Language.PYTHON);

        List<String> results = results("language: 'python'", """
                import pandas
                months = pandas.read_csv('files/months.csv')
                months.plot.bar(x='month', y='sold').figure.savefig('files/chart.png')
                print(months.sold.sum(), sum(sale['amount'] for sale in sales), 'buyer' in sales[0])""");

        assertThat(results.getFirst()).contains("8 42 False", "chart.png", "image/png");
        assertThat(ImageIO.read(new ByteArrayInputStream(newest().response().body()))
                        .getWidth())
                .isEqualTo(640);
    }

    @Test
    void aProgramReachesNoNetworkNoFileOfTheServersAndNoneOfItsEnvironment() {
        needs(Program.Language.SHELL);

        List<String> results = results(
                "language: 'shell'",
                "echo >/dev/tcp/" + FakeServer.HOST.replace(':', '/'),
                "ls " + App.DATA,
                "ls " + Path.of("pom.xml").toAbsolutePath(),
                "touch /usr/new",
                "env; cat sales.json; ln -s /etc/hostname files/link.txt");

        assertThat(results)
                .zipSatisfy(
                        List.of("Connection refused", "No such file", "No such file", "Read-only", "amount"),
                        (result, part) -> assertThat(result).contains(part));
        assertThat(results.getLast()).doesNotContain("PLAYWRIGHT", "Ada", "link.txt");
    }

    @Test
    void timeMemoryProcessesFilesAndOutputAreCapped() {
        needs(Program.Language.SHELL);
        assertThat(results(
                        "language: 'shell', timeoutSeconds: 1",
                        "echo begun; sleep 60",
                        "for i in $(seq 70); do sleep 9 & done; wait",
                        "head -c 70M /dev/zero >big",
                        "seq 100000"))
                .zipSatisfy(
                        List.of(
                                "stopped after 1 s. Its output:\nbegun",
                                "more than 64 processes",
                                "exited with",
                                "bytes left out"),
                        (result, part) -> assertThat(result).contains(part));
        needs(Program.Language.PYTHON);
        assertThat(results("language: 'python'", "import time\nheld = b'x' * 1_200_000_000\ntime.sleep(9)")
                        .getFirst())
                .contains("more than 1024 MB");
    }

    @Test
    void theWorkingFolderLastsForItsConversationAndForNoOther() {
        needs(Program.Language.SHELL);
        FakeTurn counts = (request, exchange) -> (request.json()
                                .path("messages")
                                .valueStream()
                                .toList()
                                .getLast()
                                .path("role")
                                .stringValue()
                                .equals("tool")
                        ? says(Json.parse(FakeModel.said(request.json(), "tool").getLast())
                                .path("output")
                                .stringValue()
                                .strip())
                        : runs("echo >>turns; wc -l <turns"))
                .answer(request, exchange);
        TestChat chat = TestChat.of(FakeModel.that(counts), "{}", "{tools: [{type: 'code', language: 'shell'}]}", "{}");

        for (String options : List.of("{}", "{}", "{incognito: true}")) {
            TestChat.Conversation talk = chat.begin(ADMIN, options);
            talk.send("a").ok();
            talk.untilSaid("user: a", "assistant: 1");
            talk.send("b").ok();
            talk.untilSaid("user: a", "assistant: 1", "user: b", "assistant: 2");
        }
    }

    @Test
    void aServerThatHasLostTheRunLeavesTheWorkingFolderAlone() {
        needs(Program.Language.SHELL);
        var flowName = new AtomicReference<String>();
        FakeTurn losesTheRun = (request, exchange) -> {
            App.bean(Runner.class).active().stream()
                    .filter(run -> run.head().flow().equals(flowName.get()))
                    .forEach(run -> run.watch(_ -> {
                        DSLContext sql = App.bean(Database.class).sql();
                        JournalReader journal = JournalReader.of(sql, run.id());
                        Entry last = journal.decode(journal.end().getLast(), Entry.class);
                        // Another server claims the run just as the program starts.
                        if (last.step().endsWith(Entry.MARK))
                            new JournalRows(sql, run.id()).add(Entry.note(last.seq() + 1, Instant.now(), null, null));
                    }));
            runs("echo stale >note").answer(request, exchange);
        };
        FakeModel model = FakeModel.that(FakeTurn.inTurn(
                runs("echo kept >note"), says("a"), losesTheRun, says("b"), runs("cat note"), says("c")));
        TestChat chat = TestChat.of(model, "{}", "{tools: [{type: 'code', language: 'shell'}]}", "{}");
        flowName.set(chat.name());
        TestChat.Conversation talk = chat.begin(ADMIN);

        talk.send("1").ok();
        talk.send("2").ok();
        talk.untilSaid("user: 1", "assistant: a", "user: 2", "assistant: b");
        talk.send("3").ok();

        assertThat(ADMIN.events(chat.flow().allRuns().getLast(), "tool.finished")
                        .getFirst()
                        .at("/output/output")
                        .stringValue())
                .isEqualTo("kept\n");
    }

    @Test
    void withoutPythonNothingRunsAndItSaysWhy() {
        var sandbox = new Sandbox(Settings.from(App.environment(Map.of("SLUICE_PYTHON", "no-such-python"))));
        assertThatThrownBy(() -> sandbox.run(new Program(Program.Language.PYTHON, "print(1)", List.of(), Map.of()), 1))
                .hasMessageContaining("SLUICE_PYTHON");
    }

    @Test
    void anAgentsCodeCannotSignWithTheFlowsSecret() {
        String secret = unique("KEY");
        ADMIN.send("PUT", "secrets/" + secret, "{value: 'signs for the builder'}")
                .ok();
        String signing = "$hmac('sha256', '%s', 'a')".formatted(secret);
        FakeModel model = FakeModel.that(runs("return " + signing), says("Done."));
        model.flow(
                        "{tools: [{type: 'code', language: 'javascript'}]}",
                        "{nodes: [{id: 'l', type: 'log', message: \"{{ %s }}\"}]}".formatted(signing))
                .result();
        assertThat(model.results()).singleElement().asString().contains("An agent's code can't sign with a secret.");
    }
}
