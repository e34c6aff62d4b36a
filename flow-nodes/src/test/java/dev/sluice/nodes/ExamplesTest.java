package dev.sluice.nodes;

import static dev.sluice.testing.App.ADMIN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.Crash;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class ExamplesTest {
    private static final FakeMcp MCP = new FakeMcp();
    private static final FakeServer SHOP = new FakeServer((request, exchange) -> {
        switch (request.target()) {
            case "/mcp" -> MCP.answer(request, exchange);
            case "/hours.html" ->
                FakeServer.send(exchange, 200, "text/html", "<h1>Opening hours</h1>Every day from 9.");
            case "/v1/images/generations" ->
                FakeServer.send(exchange, 200, "application/json", "{\"data\":[{\"b64_json\":\"iVBORw0KGgo=\"}]}");
            case String target
            when target.startsWith("/spreadsheets/1kXq7/values/") ->
                FakeServer.send(
                        exchange,
                        200,
                        "application/json",
                        Documents.json("{values: [['Number', 'State'], ['A16', 'open'], ['A17', 'shipped']]}")
                                .toString());
            default -> FakeServer.send(exchange, 200, "application/json", "{\"state\":\"shipped\"}");
        }
    });

    @BeforeAll
    static void connectTheShop() {
        ADMIN.send("PUT", "secrets/SHOP_KEY", "{value: 'shop-key'}").ok();
        ADMIN.send(
                        "PUT",
                        "connections/sheets",
                        Documents.json(
                                "{type: 'key', app: 'google_sheets', key: 'sheets-key', baseUrl: '%s'}", SHOP.url()))
                .ok();
        ADMIN.post("mcp-servers", Json.object().put("name", "shop").put("url", SHOP.url() + "/mcp"))
                .ok();
    }

    /** Applies it under names of its own, with its objects. */
    private static JsonNode install(Example example) {
        return install(example.text().replace("https://shop.example", SHOP.url()));
    }

    private static JsonNode install(String text) {
        JsonNode installed = Documents.withOwnNames(text, Json.parse(text).path("bundle"));
        assertThat(ADMIN.post("apply", installed.path("bundle")).ok().path("warnings"))
                .isEmpty();
        installed
                .path("objects")
                .forEachEntry((name, objects) -> objects.forEach(object ->
                        ADMIN.post("classes/" + name + "/objects", object).ok()));
        return installed;
    }

    private static TestFlow flow(JsonNode example) {
        return new TestFlow(example.at("/bundle/flows/0/name").stringValue());
    }

    private static JsonNode ended(JsonNode example) {
        return ADMIN.until(
                "succeeded|failed",
                flow(example)
                        .run(
                                ADMIN,
                                example.path("params").missingAs(Json.object()).toString()));
    }

    private static void assertEndsAsShown(JsonNode run, JsonNode example) {
        String part = example.has("error") ? "error" : "result";
        assertThat(Json.text(run.path(part))).as(run::toString).isEqualTo(Json.text(example.path(part)));
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.nodes.Example#ofNodesAndTools")
    void endsAsItsPageSays(Example example) {
        JsonNode installed = install(example);
        assertThat(installed.path("bundle").findValuesAsString("type"))
                .contains(example.kind().name());
        JsonNode run = ended(installed);
        assertEndsAsShown(run, installed);
        assertReplaysTheSame(run);
        assertLastStepCanBeReadAndRunAgain(run);
    }

    private static void assertLastStepCanBeReadAndRunAgain(JsonNode run) {
        JsonNode last = ADMIN.events(run, "node.finished").getLast();
        String path = "runs/" + run.path("id").stringValue();
        JsonNode step = ADMIN.get(path + "/step?path=" + last.path("path").stringValue())
                .ok();
        assertThat(step.findValues("$user")).isNotEmpty();
        JsonNode again = ADMIN.post(
                        path + "/from-step",
                        Json.copy(last).retain("node", "path").put("only", true))
                .ok();
        // A rehearsal waits for no callback, so it may get past what failed the run.
        assertThat(ADMIN.until("succeeded|failed", again).path("error")).isIn(run.path("error"), Json.NULL);
    }

    /** In each poll, the shop has the answers that the example lists, by path and query or by path alone. */
    @ParameterizedTest
    @MethodSource("dev.sluice.nodes.Example#ofTriggers")
    void pollsAsItsPageSays(Example example) {
        JsonNode polls = Json.parse(example.text()).required("polls");
        var answers = new AtomicReference<>(polls.required(0).path("answers"));
        var shop = new FakeServer((request, exchange) -> {
            JsonNode answer = answers.get()
                    .path(request.target())
                    .missingAs(answers.get().path(request.target().replaceFirst("\\?.*", "")));
            if (answer.isMissingNode()) FakeServer.send(exchange, 404, "text/plain", "");
            else
                FakeServer.send(
                        exchange, 200, answer.isString() ? "text/plain" : "application/json", Json.spliced(answer));
        });
        TestFlow flow = flow(install(example.text()
                .replace("https://shop.example", shop.url())
                .replace("\"robot\"", Json.text(App.account()))));
        assertThat(flow.automation().path("type").stringValue())
                .isEqualTo(example.kind().name());

        List<JsonNode> expected = new ArrayList<>();
        Clocks.untilPolled(flow);
        for (int i = 0; i < polls.size(); i++) {
            answers.set(polls.get(i).path("answers"));
            if (i > 0) Clocks.poll(flow);
            polls.get(i).required("results").forEach(expected::add);
            assertThat(flow.automation().path("trouble").stringValue(null))
                    .as("after %s", shop.received())
                    .isNull();
            assertThat(flow.allRuns())
                    .map(run -> Json.text(ADMIN.until("succeeded|failed", run).path("result")))
                    .isEqualTo(expected.stream().map(Json::text).toList());
        }
        flow.make("paused").ok();
        flow.allRuns().forEach(ExamplesTest::assertReplaysTheSame);
    }

    private static void assertReplaysTheSame(JsonNode run) {
        assertThat(FinishedRun.of(run).replay("1")).isEqualTo(Documents.json("{same: true, difference: null}"));
    }

    @ParameterizedTest
    @MethodSource("dev.sluice.nodes.Example#ofNodesAndTools")
    void endsTheSameAfterACrashAtAnyCommit(Example example) {
        JsonNode whole = install(example);
        JsonNode params = whole.path("params").missingAs(Json.object());
        Crash.Outcome expected = Crash.Outcome.of(ended(whole), whole.path("bundle"));
        int unknownOutcomes = 0;
        for (int commit = 1; ; commit++) {
            JsonNode installed = install(example);
            JsonNode run = Crash.afterCommit(commit, flow(installed), params).orElse(null);
            if (run == null) break;
            assertReplaysTheSame(run);
            // The flow gets that as an error, and an agent as a tool's result.
            if (ADMIN.items("runs/" + run.path("id").stringValue() + "/events")
                    .toString()
                    .contains("may or may not have taken effect")) {
                unknownOutcomes++;
                continue;
            }
            assertEndsAsShown(run, installed);
            assertThat(Crash.Outcome.of(run, installed.path("bundle")))
                    .as("after commit %d", commit)
                    .isEqualTo(expected);
        }
        assertThat(unknownOutcomes)
                .as("Crashes in the middle of an effect that can't be repeated")
                .isEqualTo(whole.path("unrepeatableEffects").intValue(0));
    }
}
