package dev.sluice.nodes;

import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.cli.SluiceCommand;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.OtherServer;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.util.FileSystemUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Each folder of src/test/releases has a backup that a release made, with the journals of runs that had ended and of some that
 * were under way, and what that release answered about it. {@code ./sluice keep-release <name>} adds one, and none is ever changed.
 */
class ReleasesTest {
    private static final Path RELEASES = Path.of("src/test/releases");
    private static final String KEY = "the-key-of-the-kept-releases";

    /** Nothing here waits on the clock for long or reaches a server, so that it goes on the same way in any year. */
    private static final String UNDER_WAY = """
            {format: 1, models: [
               {name: 'lead', provider: 'scripted', turns: [{calls: [{name: 'delegate_to', input: {agent: 'helper', tasks: ['Rest.']}}]}, {text: '{{ $results[0][0].answer }}'}]},
               {name: 'helper', provider: 'scripted', turns: [{calls: [{name: 'nap'}]}, {text: 'Rested.'}]},
               {name: 'judge', provider: 'scripted', turns: [{text: '{"met": true, "reason": "It has."}'}]}],
             flows: [{name: 'underWay', actions: [
               {name: 'chat', params: [{name: 'text', type: 'string'}], dataSources: [{name: 'history', class: '$Message'}],
                triggers: [{type: 'chat', name: 'underWay', param: 'text', messages: 'history', auth: {type: 'key'}}],
                nodes: [{id: 'agent', type: 'agent', model: 'lead', verifier: 'judge', task: '{{ text }}', conversation: {messages: 'history', sort: [{property: 'createdAt'}], append: true},
                  tools: [{type: 'delegate', agents: [{name: 'helper', flow: 'underWay', action: 'help'}]}]}]},
               {name: 'help', nodes: [{id: 'agent', type: 'agent', model: 'helper', task: 'Help.', tools: [{type: 'action', action: 'nap'}]}]},
               {name: 'nap', private: true, nodes: [{id: 'nap', type: 'sleep', seconds: 30}]},
               {name: 'ask', nodes: [{id: 'guard', type: 'try', nodes: [{id: 'ask', type: 'approval', message: 'May I?'}]}]}]}]}""";

    private final Path folder = OtherServer.newFolder();
    private final Map<String, String> settings = Map.of(
            "SLUICE_DATA_DIR",
            folder.toString(),
            "SLUICE_ADMIN_KEY",
            KEY,
            "SLUICE_SECRET_KEY",
            KEY,
            "SLUICE_KEEP_RUNS_DAYS",
            "0");

    @AfterEach
    void deleteFolder() {
        FileSystemUtils.deleteRecursively(folder.toFile());
    }

    static List<Path> releases() throws IOException {
        try (Stream<Path> all = Files.list(RELEASES)) {
            return all.sorted().toList();
        }
    }

    private void sluice(String command, Path backup) {
        assertThat(SluiceCommand.run(
                        List.of(command, backup.toString()),
                        settings,
                        InputStream.nullInputStream(),
                        System.out,
                        System.err))
                .isZero();
    }

    @ParameterizedTest
    @MethodSource("releases")
    void whatItStoredOpensWholeReplaysAndGoesOn(Path release) throws IOException {
        JsonNode kept = Json.parse(Files.readAllBytes(release.resolve("answers.json")));
        sluice("restore", release.resolve("backup.zip"));
        try (OtherServer server = OtherServer.alone(settings)) {
            Client admin = server.admin();
            kept.path("answers")
                    .forEachEntry(
                            (path, answer) -> assertStillHas(admin.get(path).ok(), answer, path));
            if (release.endsWith("0.1.0")) assertToldOfTheUpgrade(admin);
            for (JsonNode run : kept.path("ended"))
                assertThat(admin.post("runs/%s/replay".formatted(run.stringValue()), "{version: 1}")
                                .ok()
                                .path("difference"))
                        .isEqualTo(Json.NULL);
            for (JsonNode run : kept.path("ended")) {
                String step = admin.events(Json.object().set("id", run), "node.finished")
                        .getLast()
                        .path("path")
                        .stringValue();
                assertThat(admin.get("runs/%s/step?path=%s".formatted(run.stringValue(), step))
                                .ok()
                                .findValues("$user"))
                        .isNotEmpty();
            }
            assertThat(each(admin.post("flows/helpdesk/tests/run", "{}").ok().path("items"), "passed"))
                    .containsExactly("true");
            assertThat(admin.post("runs/%s/undo".formatted(kept.at("/ended/0").stringValue()), null)
                            .ok()
                            .path("undone")
                            .intValue())
                    .isOne();

            // After a week its question has run out, which lets the run go on as well.
            admin.items("approvals").forEach(asked -> Waits.answer(admin, asked, "{approve: true}"));
            kept.path("underWay")
                    .forEach(run -> admin.until("succeeded", Json.object().set("id", run)));
            JsonNode conversation =
                    admin.get(kept.path("conversation").stringValue()).ok();
            assertThat(each(conversation.path("messages"), "content"))
                    .containsExactly("/goal The helper has rested", "Rested.");
            assertThat(conversation.at("/goal/status").stringValue()).isEqualTo("met");
        }
    }

    private static void assertToldOfTheUpgrade(Client admin) {
        Map<String, String> told = admin.items("notifications")
                .valueStream()
                .collect(Collectors.toMap(
                        one -> one.path("title").stringValue(),
                        one -> one.path("text").stringValue(),
                        String::concat));
        assertThat(told).containsKey("Sluice has been upgraded to 0.2.0");
        assertThat(told.get("0.2.0: Agents are reminded of unsaved changes"))
                .contains("helpdesk")
                .doesNotContain("underWay");
        assertThat(told)
                .containsKey("0.2.0: Flow and MCP tools offer only what they offer today")
                .doesNotContainKeys(
                        "0.2.0: Memory is personal by default", "0.2.0: A token for another audience is refused");
    }

    /** A later release may add to an object, and change nothing in it. */
    private static void assertStillHas(JsonNode now, JsonNode then, String place) {
        if (then.isArray()) {
            assertThat(now.size()).as(place).isEqualTo(then.size());
            for (int i = 0; i < then.size(); i++) assertStillHas(now.path(i), then.get(i), place + "/" + i);
        } else if (then.isObject())
            then.forEachEntry((key, value) -> assertStillHas(now.path(key), value, place + "/" + key));
        else assertThat(Json.text(now)).as(place).isEqualTo(Json.text(then));
    }

    @Test
    @EnabledIfSystemProperty(named = "sluice.release", matches = ".+")
    void keepThisOne() throws IOException {
        Path release =
                Files.createDirectory(Files.createDirectories(RELEASES).resolve(System.getProperty("sluice.release")));
        ObjectNode kept = Json.object();
        try (OtherServer server = OtherServer.alone(settings)) {
            Client admin = server.admin();
            admin.post("apply", json(UNDER_WAY)).ok();
            List<String> ended = runExamples(admin);
            admin.post("flows/helpdesk/tests", json("{name: 'Kept', fromRun: '%s'}", ended.getFirst()))
                    .ok();
            admin.post("users", "{name: 'reader', roles: ['viewer'], attributes: {team: 'north'}}")
                    .ok();
            admin.send("PUT", "secrets/SHOP_KEY", "{value: 'not-a-real-key'}").ok();
            admin.send("PUT", "allowances/role/viewer", "{maxCost: 5}").ok();
            admin.post("rules", "{tool: 'refund', effect: 'tag'}").ok();
            List<String> paths = new ArrayList<>(
                    List.of("export", "users", "secrets", "allowances", "rules", "memories", "skills/shop-refunds"));
            each(admin.get("export").ok().path("classes"), "name")
                    .forEach(name -> paths.add("classes/" + name + "/objects"));
            ended.forEach(run -> paths.addAll(List.of("runs/" + run, "runs/" + run + "/events?limit=1000")));
            paths.forEach(path ->
                    kept.withObjectProperty("answers").set(path, admin.get(path).ok()));

            String conversation = "conversations/"
                    + admin.post("chats/underWay/conversations", "{}")
                            .ok()
                            .path("id")
                            .stringValue();
            admin.post("flows/underWay/actions/ask/runs", "{}").is(202);
            Thread.startVirtualThread(
                    () -> admin.post(conversation + "/messages", "{text: '/goal The helper has rested'}"));
            JsonNode runs = Awaitility.await()
                    .until(
                            () -> admin.items("runs?flow=underWay"),
                            all -> all.size() == 3
                                    && admin.events(all.path(0), "node.started").size() == 2);
            kept.put("conversation", conversation)
                    .set("ended", Json.of(ended))
                    .set("underWay", Json.of(each(runs, "id")));
            sluice("backup", release.resolve("backup.zip"));
        }
        Files.writeString(release.resolve("answers.json"), Json.text(kept) + "\n");
    }

    /** The help desk, and each node's and tool's example that reaches no other server. */
    private static List<String> runExamples(Client admin) {
        admin.post("examples/helpdesk", null).ok();
        List<JsonNode> runs = new ArrayList<>(
                List.of(admin.post("flows/helpdesk/actions/triage/runs", "{}").ok()));
        Example.ofNodesAndTools()
                .filter(example ->
                        !example.text().matches("(?s).*(shop.example|\"sendEmail\"|\"discover\"|Mcp|\"mcp\").*"))
                .forEach(example -> {
                    JsonNode own = Documents.withOwnNames(
                            example.text(), Json.parse(example.text()).path("bundle"));
                    admin.post("apply", own.path("bundle")).ok();
                    own.path("objects")
                            .forEachEntry((name, objects) ->
                                    objects.forEach(object -> admin.post("classes/" + name + "/objects", object)
                                            .ok()));
                    runs.add(admin.until(
                            "succeeded|failed",
                            new TestFlow(own.at("/bundle/flows/0/name").stringValue())
                                    .run(
                                            admin,
                                            own.path("params")
                                                    .missingAs(Json.object())
                                                    .toString())));
                });
        return each(Json.of(runs), "id");
    }
}
