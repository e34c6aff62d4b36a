package dev.sluice.plugin;

import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.microsoft.playwright.assertions.PlaywrightAssertions;
import dev.sluice.Sluice;
import dev.sluice.catalog.Bundle;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.OtherServer;
import dev.sluice.testing.Screen;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import dev.sluice.value.JsonEdits;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The example plug-in, the tour's node and a faulty plug-in, in a real server with a database of its own. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PluginServerTest {
    private static final String REPORT = "flows/issues/actions/report/runs";
    private static final String FAULTY = """
            @Kind(name = "crash", icon = "no-such-icon", help = "Throws.")
            record Crash(String where) implements NodeType {
                Crash { if (where.equals("constructor")) throw new IllegalStateException("not there"); }
                public String where() { if (where.equals("accessor")) throw new IllegalStateException("not there"); return where; }
                public String run(Frame frame) {
                    switch (where) {
                        case "run" -> Library.call();
                        case "step" -> frame.step("s", scope -> Library.call());
                        case "branch" -> frame.fork(2, List.of(() -> {}, Library::call));
                        case "effect" -> frame.call("c", String.class, new Broken("broken"));
                        case "name" -> frame.call("c", String.class, new Broken("query"));
                        case "twice" -> { for (int i = 0; i < 2; i++) frame.catching().step("s", scope -> {}); }
                        case "rounds" -> { for (int i = 0; i < 2; i++) frame.at(i).step("s", scope -> {}); }
                        case "dotted" -> frame.step("node.started", scope -> {});
                        case "opaque" -> frame.step("s", Library.class, scope -> new Library());
                        case "scope" -> frame.step("s", Runnable.class, scope -> () -> {});
                        case "late" -> {
                            Scope[] kept = new Scope[1];
                            frame.step("s", scope -> kept[0] = scope);
                            kept[0].set("v", Json.NULL, ValueType.Spelling.EXACT);
                        }
                        case "exception" -> throw new IllegalStateException("out of order");
                        default -> {}
                    }
                    return null;
                }
                public String summary() { throw new UnsupportedOperationException("no summary"); }
            }
            record Broken(String name) implements Effect.ReadOnly<String> {
                public String perform(EffectContext context) { Library.call(); return ""; }
            }
            @Kind(name = "crash", icon = "zap", help = "Throws.")
            record CrashTool(String where) implements Tool {
                public List<ToolFunction> functions(Frame frame, ToolSession session) {
                    if (where.equals("functions")) Library.call();
                    if (where.equals("null")) return null;
                    return List.of(ToolFunction.of("read_issue", "", List.of(ToolArgument.whole("number", 1, 9, "", true)),
                            (call, input) -> { Library.call(); return ""; }));
                }
                public Card card(FlowContext context) { throw new AssertionError("no card"); }
            }
            class Library { static void call() { new Forgotten(); } }
            class Forgotten {}
            """;

    private final Path folder = PluginJars.newFolder();
    private final Path exampleJar = folder.resolve("github-issues.jar");
    private final FakeGitHub github = new FakeGitHub();
    private Map<String, String> environment;
    private OtherServer server;
    private Client admin;

    @BeforeAll
    void startWithThePlugins() throws IOException {
        PluginJars.write(exampleJar, PluginJars.example());
        PluginJars.write(folder.resolve("shout.jar"), PluginJars.tour());
        Map<String, byte[]> faulty = PluginJars.classes("acme", FAULTY);
        faulty.remove("acme/Forgotten.class");
        PluginJars.write(folder.resolve("faulty.jar"), faulty);
        Files.writeString(folder.resolve("half-copied.jar"), "PK");

        Database shared = App.bean(Database.class);
        shared.sql().execute("create database plugins");
        environment = App.environment(Map.of(
                "SLUICE_DATABASE_URL", shared.url().replaceFirst("/\\w+\\?", "/plugins?"),
                "SLUICE_PLUGINS_DIR", folder.toString()));
        environment.remove("SLUICE_PUBLIC_URL");
        start();

        admin.send("PUT", "users/admin/password", Json.object().put("password", Screen.PASSWORD))
                .ok();
        admin.send("PUT", "secrets/GITHUB_TOKEN", Json.object().put("value", FakeGitHub.TOKEN))
                .ok();
        admin.post("users", "{name: 'github', roles: ['github'], service: true}")
                .ok();
        github.open("From before");
        String bundle = Files.readString(PluginJars.EXAMPLE.resolve("bundle.json"))
                .replace("https://api.github.com", github.server.url())
                .replace("\"everySeconds\": 60", "\"everySeconds\": 5");
        admin.post("apply", Json.parse(bundle)).ok();
        publish(
                "loud",
                "{variables: [{name: 'loud', type: 'string'}], nodes: [{id: 's', type: 'shout', text: 'hello', into: 'loud'}]}");
    }

    private void start() throws IOException {
        server = OtherServer.alone(environment);
        admin = server.admin();
    }

    private void kill() {
        server.process().destroyForcibly().onExit().join();
    }

    @AfterAll
    void stop() {
        github.close();
        if (server != null) kill();
    }

    private Client.Answer publish(String flow, String action, Object... values) {
        return admin.post("apply", Bundle.of("flows", new TestFlow(flow).document(json(action, values))));
    }

    private JsonNode run(String flow) {
        return admin.post(new TestFlow(flow).runs(), "{}").ok();
    }

    private static String path(JsonNode run) {
        return "runs/" + run.path("id").stringValue();
    }

    /** Those of the issues that the trigger has started a run for. */
    private List<String> watchedTitles() {
        return admin.items("runs?flow=issues")
                .valueStream()
                .filter(run -> run.path("action").stringValue().equals("watch"))
                .flatMap(run -> admin.events(run, "log").stream())
                .map(JsonNode::toString)
                .toList();
    }

    private Screen signedIn() {
        var screen = new Screen();
        screen.page.navigate(admin.address() + "/login");
        screen.page.locator("input[name=username]").fill("admin");
        screen.page.locator("input[name=password]").fill(Screen.PASSWORD);
        screen.keys("Enter");
        PlaywrightAssertions.assertThat(screen.page.locator("h1")).hasText("Flows");
        return screen;
    }

    @Test
    void theToursNodeRunsAsAPlugin() {
        assertThat(run("loud").at("/result/loud").stringValue()).isEqualTo("HELLO");
    }

    @Test
    void theToursEffectToolAndTriggerRunAsPlugins() {
        var shop = new FakeServer(
                (request, exchange) -> FakeServer.send(exchange, 200, "application/json", "[{\"id\": 7}]"));
        admin.post(
                        "apply",
                        json(
                                "{format: 1, models: [{name: 'tourScript', provider: 'scripted', turns: [{calls: [{name: 'post', input: {text: 'Hi'}}]}, {text: 'Done'}]}]}"))
                .ok();
        publish("tour", """
                {runBy: ['github'], triggers: [{type: 'newEntries', url: '%1$s/feed', runAs: 'github'}], params: [{name: 'id', type: 'integer'}], nodes: [
                  {id: 'n', type: 'notify', url: '%1$s/node', text: 'Entry {{ id }}'},
                  {id: 'a', type: 'agent', model: 'tourScript', task: 'Go', tools: [{type: 'notify', url: '%1$s/tool'}]}]}""", shop.url()).ok();

        await().atMost(Duration.ofSeconds(30))
                .untilAsserted(() -> assertThat(shop.received())
                        .map(FakeServer.Received::target)
                        .containsExactly("/feed?after=0", "/node", "/tool"));
        assertThat(shop.received().get(1).body()).contains("Entry 7");
    }

    @Test
    void adminsSeeWhatEachAddsAndWhyOneIsBroken() {
        JsonNode plugins = admin.items("plugins");

        assertThat(each(plugins, "file"))
                .containsExactly("faulty.jar", "github-issues.jar", "half-copied.jar", "shout.jar");
        assertThat(each(plugins.at("/1/adds"), "page"))
                .containsExactly("createIssue", "issues-tool", "newIssue-trigger");
        assertThat(each(plugins.at("/1/adds"), "kind")).containsExactly("node", "tool", "trigger");
        assertThat(plugins.at("/2/problem").stringValue()).contains("not a jar");
        assertThat(each(admin.items("notifications"), "title")).contains("The plug-in half-copied.jar did not load");
        assertThat(admin.get("reference/newIssue-trigger").text())
                .contains(
                        "# New issue trigger",
                        "`github-issues.jar`",
                        "| `repository.token` |",
                        "| `everySeconds` |",
                        "## Example");
        admin.get("reference/nothing").is(404);
        assertThat(admin.get("openapi.json").text()).contains("createIssue", "newIssue");
    }

    @Test
    void theExamplesOnItsReferencePagesAreSound() throws IOException {
        for (byte[] file : PluginJars.filesIn(PluginJars.EXAMPLE.resolve("src/main/resources"))
                .values())
            admin.post("apply?publish=false", Json.parse(file).path("bundle")).ok();
        assertThat(admin.get("flows/example/draft").ok().path("problems")).isEmpty();
    }

    @Test
    void itsOwnChecksApplyOnSave() {
        assertThat(publish(
                                "wrong",
                                "{nodes: [{id: 'n', type: 'createIssue', title: 'x', repository: {name: 'shop', token: 'GITHUB_TOKEN'}}]}")
                        .refused(422))
                .contains("repository/name: Write it as owner/repository.");
        assertThat(publish("wrong", "{nodes: [{id: 'n', type: 'createIssue', title: 'x'}]}")
                        .refused(422))
                .contains("token is required")
                .doesNotContain("repository is required");
    }

    @Test
    void itsEffectIsSentOnceHeldBackInARehearsalAndReplayed() throws IOException {
        JsonNode rehearsal = admin.post(REPORT + "?rehearse=true", "{params: {problem: 'Rehearsed'}}")
                .ok();
        assertThat(rehearsal.at("/result/number").intValue()).isZero();
        assertThat(admin.events(rehearsal, "call.held"))
                .singleElement()
                .asString()
                .contains("createIssue", "Rehearsed")
                .doesNotContain("readOnly", "repeatable");

        JsonNode run = admin.post(REPORT, "{params: {problem: 'Real'}}").ok();
        assertThat(run.at("/result/number").intValue()).as(run::toString).isPositive();
        assertThat(admin.items(path(run) + "/events").toString()).doesNotContain(FakeGitHub.TOKEN);
        assertThat(admin.post(path(run) + "/replay", "{version: 'draft'}")
                        .ok()
                        .path("same")
                        .booleanValue())
                .isTrue();

        admin.post("flows/issues/tests", json("{name: 'kept', fromRun: %s}", run.get("id")))
                .is(201);
        assertThat(each(admin.post("flows/issues/tests/run", null).ok().path("items"), "passed"))
                .containsExactly("true");
        JsonNode export = admin.get("flows/issues/export").ok();
        JsonEdits.put(export, "/flows/0/actions/0/nodes/0/title", Json.of("Another title"));
        assertThat(testFlows(export)).contains("FAIL  issues: kept", "Another title", "half-copied.jar did not load");
        assertThat(github.posted()).containsOnlyOnce("Real").doesNotContain("Rehearsed", "Another title");
    }

    /** What the command prints. */
    private String testFlows(JsonNode bundle) throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Path file = Files.write(PluginJars.newFolder().resolve("bundle.json"), Json.bytes(bundle));
        var command = new ProcessBuilder(
                java,
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                Sluice.class.getName(),
                "test-flows",
                file.toString());
        command.environment().put("SLUICE_PLUGINS_DIR", folder.toString());
        return new String(
                command.redirectErrorStream(true).start().getInputStream().readAllBytes(), UTF_8);
    }

    @Test
    void anAgentCallsItsToolEvenInARehearsalIfTheEffectOnlyReads() {
        JsonNode run =
                admin.post("flows/issues/actions/ask/runs?rehearse=true", "{}").ok();

        assertThat(admin.events(run, "tool.finished"))
                .singleElement()
                .asString()
                .contains("From before");
    }

    @ParameterizedTest
    @CsvSource({
        "run, NoClassDefFoundError",
        "step, NoClassDefFoundError",
        "branch, NoClassDefFoundError",
        "effect, NoClassDefFoundError",
        "exception, out of order",
        "twice, two steps called s",
        "dotted, A step's name must be",
        "opaque, is a acme.Library",
        "scope, can't be stored as JSON",
        "late, only inside its own step"
    })
    void whatItsNodeThrowsFailsThatRunAndNamesThePlugin(String where, String cause) {
        publish("crashes", "{nodes: [{id: 'n', type: 'crash', where: '%s'}]}", where)
                .ok();

        JsonNode error = run("crashes").path("error");

        assertThat(error.path("message").stringValue("")).contains("The plug-in faulty.jar failed", cause);
        assertThat(error.path("code").stringValue()).isEqualTo("plugin");
        assertThat(error.path("node").stringValue()).isEqualTo("n");
    }

    @ParameterizedTest
    @CsvSource({"functions", "null", "use"})
    void soDoesWhatItsToolThrows(String where) {
        publish(
                        "crashes",
                        "{nodes: [{id: 'a', type: 'agent', model: 'issuesScript', task: 'Go', tools: [{type: 'crash', where: '%s'}]}]}",
                        where)
                .ok();

        assertThat(run("crashes").at("/error/message").stringValue("")).contains("The plug-in faulty.jar failed");
    }

    @Test
    void anEffectCanNotTakeANameThatTheJournalUses() {
        publish("crashes", "{nodes: [{id: 'n', type: 'crash', where: 'name'}]}").ok();

        assertThat(run("crashes").at("/error/message").stringValue()).contains("can't be called query");
    }

    @Test
    void aNodeMayUseANameInEachRoundAndReturnNull() {
        publish("crashes", "{nodes: [{id: 'n', type: 'crash', where: 'rounds'}]}")
                .ok();

        assertThat(run("crashes").path("status").stringValue()).isEqualTo("succeeded");
    }

    @ParameterizedTest
    @CsvSource({"constructor", "accessor"})
    void aRecordThatThrowsAsItIsReadIsAProblemOfThatNode(String where) {
        assertThat(publish("crashes", "{nodes: [{id: 'n', type: 'crash', where: '%s'}]}", where)
                        .refused(422))
                .contains("The plug-in faulty.jar failed", "not there");
    }

    @Test
    void theScreensShowItsPanelItsReferenceAndItsFaults() {
        publish(
                        "cards",
                        "{nodes: [{id: 'n', type: 'crash', where: 'nowhere'}, {id: 'a', type: 'agent', model: 'issuesScript', task: 'Go', tools: [{type: 'crash', where: 'nowhere'}]}]}")
                .ok();
        try (Screen screen = signedIn()) {
            screen.page.navigate(admin.address() + "/flows/issues?action=report&node=open");
            screen.press("Repository");
            PlaywrightAssertions.assertThat(screen.field("Name")).hasValue("acme/shop");
            PlaywrightAssertions.assertThat(screen.page.locator("[data-drag='node:createIssue']"))
                    .hasCount(1);
            screen.shoot("plugin-node");
            screen.press("Reference: Create issue");
            screen.sees("repository.server");
            screen.fits("dialog-reference");
            screen.button("Close").last().dblclick();

            screen.follow("/flows/cards");
            PlaywrightAssertions.assertThat(screen.node("n")).containsText("The plug-in faulty.jar failed");
            screen.sees("no card");
            screen.keep("plugin-faults");

            screen.follow("/settings?tab=plugins");
            screen.sees("It is not a jar");
            screen.shoot("settings-plugins");
            screen.fits("settings-plugins");
            screen.press("Reference of the Create issue node");
            screen.sees("repository.token");

            screen.shoot("plugin-reference");
        }
    }

    /** It comes last, as it restarts the server. */
    @Test
    @Order(Integer.MAX_VALUE)
    void withoutAWorkingJarOnlyItsFlowsAreOutAndNothingIsLost() throws IOException {
        await().atMost(Duration.ofSeconds(30))
                .until(() -> github.server.received().stream()
                                .filter(request -> request.target().contains("?"))
                                .count()
                        > 1);
        publish("asks", """
                {nodes: [{id: 'ask', type: 'approval', message: 'Open it?'},
                  {id: 'open', type: 'createIssue', title: 'Approved', repository: {name: 'acme/shop', token: 'GITHUB_TOKEN', server: '%s'}}]}""", github.server.url()).ok();
        List<JsonNode> waiting = List.of("", "?version=draft", "?version=draft").stream()
                .map(query -> admin.until(
                        "waiting",
                        admin.post(new TestFlow("asks").runs() + query, "{}").is(202)))
                .toList();
        admin.apply("classes", json("{name: 'Note', permissions: [{role: 'github', operations: ['read']}]}"))
                .ok();
        publish("onNote", """
                {runBy: ['github'], triggers: [{type: 'dataChange', class: 'Note', on: ['create'], runAs: 'github'}],
                 nodes: [{id: 'open', type: 'createIssue', title: 'Queued', repository: {name: 'acme/shop', token: 'GITHUB_TOKEN', server: '%s'}}]}""", github.server.url()).ok();
        String onNote = "automations/"
                + admin.items("automations?flow=onNote").at("/0/id").stringValue();
        admin.send("PATCH", onNote, "{state: 'paused'}").ok();
        admin.post("classes/Note/objects", "{}").ok();
        JsonNode queued = admin.items("runs?flow=onNote").get(0);
        JsonNode export = admin.get("export").ok().path("flows");
        JsonNode draft = admin.get("flows/issues/draft").ok().path("flow");
        JsonNode inFlight = admin.send("POST", REPORT, "{params: {problem: 'Hangs'}}", "Prefer", "respond-async")
                .is(202);
        await().until(() -> github.posted().contains(FakeGitHub.HANGS));
        kill();

        byte[] jar = Files.readAllBytes(exampleJar);
        Files.delete(exampleJar);
        github.open("While it was away");
        start();

        assertThat(admin.post(REPORT, "{}").refused(409))
                .contains("The flow issues is out of service", "\"createIssue\"", "put its jar back");
        assertThat(run("loud").path("status").stringValue()).isEqualTo("succeeded");
        assertThat(admin.get("export").ok().path("flows")).isEqualTo(export);
        assertThat(each(admin.items("automations?flow=issues"), "trouble"))
                .singleElement()
                .asString()
                .contains("out of service");
        admin.send("PATCH", onNote, "{state: 'idle'}").ok();
        admin.apply(
                        "classes",
                        json(
                                "{name: 'Memo', renamedFrom: 'Note', permissions: [{role: 'github', operations: ['read']}]}"))
                .ok();
        Waits.approve(admin, waiting.get(0));
        Waits.approve(admin, waiting.get(1));
        admin.post(path(waiting.get(2)) + "/cancel", null).ok();
        admin.until("cancelled|failed", waiting.get(2));
        try (Screen screen = signedIn()) {
            screen.page.navigate(admin.address() + "/flows/issues?action=report&node=open");
            screen.sees("Its settings are kept as they are.");
            screen.keep("plugin-missing");
            screen.page.locator("[data-drag='node:log']").click();
            await().until(() -> admin.get("flows/issues/draft")
                            .ok()
                            .at("/flow/actions/0/nodes")
                            .size()
                    == 2);
            screen.page.navigate(admin.address() + "/automations");
            screen.sees("Can't run");
            screen.sees("Open the plug-ins");
        }
        JsonNode edited = admin.get("flows/issues/draft").ok().path("flow");
        JsonEdits.put(edited, "/actions/0/nodes/1", null);
        assertThat(edited).isEqualTo(draft);
        kill();

        PluginJars.write(exampleJar, PluginJars.withManifest(PluginJars.example(), "Sluice-Api-Version: 99"));
        start();

        assertThat(admin.post(REPORT, "{}").refused(409))
                .contains(
                        "\"createIssue\" comes from the plug-in github-issues.jar",
                        "version 99",
                        "Put a working jar back");
        assertThat(run("loud").path("status").stringValue()).isEqualTo("succeeded");
        assertThat(github.posted()).doesNotContain("Approved");
        kill();

        Files.write(exampleJar, jar);
        start();

        assertThat(admin.until("failed", inFlight).at("/error/code").stringValue())
                .isEqualTo("outcome_unknown");
        admin.until("succeeded", queued);
        admin.post("classes/Memo/objects", "{}").ok();
        assertThat(admin.items("runs?flow=onNote")).hasSize(2).allSatisfy(run -> admin.until("succeeded", run));
        admin.until("succeeded", waiting.get(0));
        admin.until("succeeded", waiting.get(1));
        assertThat(github.posted())
                .containsOnlyOnce(FakeGitHub.HANGS)
                .filteredOn("Approved"::equals)
                .hasSize(2);
        await().atMost(Duration.ofMinutes(2))
                .untilAsserted(() -> assertThat(watchedTitles())
                        .filteredOn(line -> line.contains("While it was away"))
                        .hasSize(1));
        assertThat(watchedTitles()).noneMatch(line -> line.contains("From before"));
    }
}
