package dev.sluice.nodes.mcp;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.each;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeOAuth;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class McpTest {
    private final FakeMcp shop = new FakeMcp();
    private final FakeServer server = new FakeServer(shop);

    private TestFlow agent(FakeModel model, String settings) {
        return model.flow(
                "{tools: [%s]}"
                        .formatted(json("{type: 'mcp', name: 'shop', url: '%s'}", server.url())
                                .asObject()
                                .setAll(json(settings).asObject())),
                "{}");
    }

    private static TestFlow calling(String settings, Object... values) {
        return App.flow(
                "{runBy: ['staff'], variables: [{name: 'got', type: 'json'}], nodes: [%s]}",
                json(settings, values)
                        .asObject()
                        .put("id", "call")
                        .put("type", "callMcp")
                        .put("into", "got"));
    }

    @Test
    void anAgentHasTheTickedToolsInOneSessionAndAnErrorIsAFailedCall() {
        FakeModel model = FakeModel.that(
                calls("shop_find_order", "{number: '7'}", "shop_find_order", "{number: 8}", "shop_refund", "{}"),
                says("Done."));

        JsonNode run = agent(model, "{only: ['find_order', 'gone']}").run();

        assertThat(model.toolNames()).containsExactly("shop_find_order");
        assertThat(model.results())
                .hasSize(3)
                .startsWith("\"Order 7 is shipped.\"", "Tool shop_find_order failed: Order 8 is unknown.")
                .last()
                .asString()
                .contains("no tool of that name");
        assertThat(each(Json.of(ADMIN.events(run, "warning")), "message"))
                .containsExactly("The MCP server shop has no tool gone.");
        assertThat(server.received())
                .filteredOn(request -> request.body().contains("\"initialize\""))
                .hasSize(1);
        Awaitility.await().until(shop.sessions::isEmpty);
    }

    @Test
    void aSchemaReachesTheModelWithoutReferencesAndACredentialNotAtAll() {
        String secret = unique("KEY");
        ADMIN.send("PUT", "secrets/" + secret, "{value: 'key-of-the-mcp-test'}").ok();
        FakeModel model = FakeModel.that(calls("shop_who-am-i"), says("Done."));

        agent(model, "{headers: {Authorization: {secret: '%s', prefix: 'Bearer '}}}".formatted(secret))
                .result();

        JsonNode refund = model.requests().getFirst().at("/tools/1/function/parameters/properties");
        assertThat(refund.at("/item/properties/parts/items/type").stringValue()).isEqualTo("object");
        assertThat(refund.path("tags")).isEqualTo(json("{type: 'array', items: {}}"));
        assertThat(model.results()).singleElement().asString().contains("Bearer [secret]", "image/png was left out");
    }

    @Test
    void approvalGuardsOnlyTheNamedToolsAndRulesSeeNumbersThatCameAsText() {
        FakeModel model = FakeModel.that(
                calls("shop_find_order", "{number: 7}"),
                calls("shop_refund", "{amount: '900'}"),
                calls("shop_refund", "{amount: 12.10}"),
                says("Done."));
        JsonNode run = ADMIN.post(
                        agent(
                                        model,
                                        "{approval: 'person', approvalFor: ['refund'], rules: [{when: '{{ $call.input.amount === 900 }}', effect: 'block'}]}")
                                .runs(),
                        "{}")
                .is(202);

        assertThat(each(Json.of(shop.calls), "name")).containsExactly("find_order");
        // The server forgets the session while the run waits.
        shop.sessions.clear();
        Waits.approve(ADMIN, run);
        ADMIN.until("succeeded", run);

        assertThat(each(Json.of(shop.calls), "arguments/amount")).containsExactly("", "12.10");
    }

    @Test
    void aRehearsalListsItsCallsAndSendsNone() {
        FinishedRun rehearsal = FinishedRun.rehearsalOf(
                agent(FakeModel.that(calls("shop_refund", "{amount: 5}"), says("Done.")), "{}"));

        assertThat(each(rehearsal.preview().path("calls"), "request/tool")).containsExactly("refund");
        assertThat(shop.calls).isEmpty();
        assertThat(rehearsal.replay("1").path("same").booleanValue()).isTrue();
    }

    @Test
    void discoveryLoadsOnlyWhatIsFoundAndThatIsGuardedLikeAnyTool() {
        String name = FakeMcp.connect(server.url(), "{}");
        FakeModel model = FakeModel.that(
                calls("find_tools", "{query: 'pay back money'}"),
                calls(name + "_refund", "{amount: 5}"),
                says("Done."));

        model.flow(
                        "{tools: [{type: 'discover', servers: ['%s'], rules: [{when: '{{ $call.name.endsWith(\"refund\") }}', effect: 'block', message: 'No refunds.'}]}]}"
                                .formatted(name),
                        "{}")
                .result();

        assertThat(model.toolNames()).containsExactly("find_tools");
        assertThat(each(model.requests().getLast().path("tools"), "function/name"))
                .containsExactly("find_tools", name + "_refund");
        assertThat(model.results().getLast()).contains("No refunds.");
    }

    @Test
    void aFlowsOwnUrlIsGuardedAndAConnectedServerIsOnlyForThoseItIsSharedWith() {
        assertThat(calling("{name: 'inner', url: '%s/mcp/x', tool: 'any'}", App.ADDRESS)
                        .error())
                .contains("SLUICE_EGRESS_ALLOW");

        String name = FakeMcp.connect(server.url(), "{sharedWith: ['shopkeepers']}");
        Function<String, JsonNode> flow = account -> json(
                "{name: '%s', actions: [{name: 'main', nodes: [{id: 'call', type: 'callMcp', name: '%s', account: '%s', tool: 'refund'}]}]}",
                unique("flow"), name, account);
        Client keeper = App.user("builder", "shopkeepers");
        assertThat(App.user("builder").apply("flows", flow.apply("caller")).refused(403))
                .contains("No admin has shared an MCP server");
        assertThat(keeper.apply("flows", flow.apply("@admin")).refused(403)).contains("may pin");
        keeper.apply("flows", flow.apply("@" + keeper.name())).ok();
        assertThat(each(keeper.items("mcp-servers/" + name + "/tools"), "name"))
                .containsExactly("find_order", "refund", "who-am-i");
    }

    @Test
    void aSlowServerTimesOut() {
        var slow = new FakeServer((request, exchange) -> {
            if (request.body().contains("tools/call")) Thread.sleep(Duration.ofMinutes(1));
            shop.answer(request, exchange);
        });
        assertThat(calling("{name: 'shop', url: '%s', tool: 'refund', timeoutSeconds: 1}", slow.url())
                        .error())
                .contains("timeout");
    }

    @Test
    void aServerWithoutAHandshakeIsSpokenToInTheNewRevision() {
        TestFlow served = App.flow(
                "{name: 'echo', triggers: [{type: 'mcp'}], params: [{name: 'n', type: 'decimal'}], returns: ['n']}");
        var modern = new FakeServer((request, exchange) -> {
            if (request.body().contains("\"initialize\"")) {
                FakeServer.send(
                        exchange,
                        400,
                        "application/json",
                        json("{jsonrpc: '2.0', id: null, error: {code: -32022, message: 'Unsupported protocol version'}}")
                                .toString());
                return;
            }
            String[] headers = request.headers().keySet().stream()
                    .filter(name -> name.matches("(?i)mcp-.*|accept"))
                    .flatMap(name -> Stream.of(name, request.headers().getFirst(name)))
                    .toArray(String[]::new);
            Client.Answer answer = ADMIN.send("POST", "/mcp/" + served.name(), request.json(), headers);
            FakeServer.send(exchange, answer.status(), answer.header("Content-Type"), answer.text());
        });
        FakeModel model = FakeModel.that(calls("new_echo", "{n: 1.25}"), says("Done."));

        model.flow("{tools: [{type: 'mcp', name: 'new', url: '%s'}]}".formatted(modern.url()), "{}")
                .result();

        assertThat(model.results()).containsExactly("{\"n\":1.25}");
    }

    @Test
    void anAgentUsesTheReferenceServerOverHttpAndAsAProgram() throws IOException {
        Process everything = new ProcessBuilder(App.NODE, "src/test/clients/everything.ts")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            String program = unique("program");
            ADMIN.post("mcp-servers", json("{name: '%s', program: 'everything'}", program))
                    .ok();
            for (String name : List.of(
                    FakeMcp.connect(
                            "http://127.0.0.1:" + everything.inputReader().readLine(), "{}"),
                    program)) {
                FakeModel model = FakeModel.that(
                        calls(
                                name + "_get-sum",
                                "{a: 40, b: 2}",
                                name + "_get-structured-content",
                                "{location: 'Chicago'}",
                                name + "_echo",
                                "{message: 5}"),
                        says("Done."));
                model.flow("{tools: [{type: 'mcp', name: '%s'}]}".formatted(name), "{}")
                        .result();
                assertThat(model.results())
                        .satisfiesExactly(
                                sum -> assertThat(sum).contains("42"),
                                weather -> assertThat(Json.parse(weather).has("temperature"))
                                        .isTrue(),
                                wrong -> assertThat(wrong).contains("failed"));
            }
            assertThat(calling("{name: '%s', tool: 'get-env'}", program)
                            .result()
                            .toString())
                    .contains("SHOP_TOKEN", "[secret]")
                    .doesNotContain("PLAYWRIGHT");
            assertThat(ADMIN.post("mcp-servers", "{name: 'other', program: 'sh'}")
                            .refused(422))
                    .contains("SLUICE_MCP_PROGRAMS has no program");
        } finally {
            everything.destroy();
        }
    }

    @Test
    void eachCallerNeedsTheirOwnAccountWhoseTokenIsRenewedOnceForAllRuns() throws InterruptedException {
        var provider = new FakeOAuth();
        String name = FakeMcp.connect(provider.url(), "{credentials: {type: 'oauth'}}");
        TestFlow flow = calling("{name: '%s', tool: 'who-am-i'}", name);
        Client ada = App.user("staff");
        assertThat(flow.error(ada, "{}")).contains("https://sluice.example/connect/" + name);

        provider.signIn(ada, name, false);
        provider.accessTokens.clear();
        assertThat(IntStream.range(0, 4)
                        .mapToObj(_ -> CompletableFuture.supplyAsync(
                                () -> flow.result(ada, "{}").toString(), Thread::startVirtualThread))
                        .toList()
                        .stream()
                        .map(CompletableFuture::join))
                .allMatch(result -> result.contains("Bearer [secret]"));
        assertThat(provider.refreshes).hasValue(1);
        assertThat(ada.items("me/secrets")).isEmpty();
        assertThat(flow.error(App.user("staff"), "{}")).contains("has not connected");
        assertThat(calling("{name: '%s', account: '@%s', tool: 'find_order', params: {number: 7}}", name, ada.name())
                        .result()
                        .toString())
                .contains("shipped");

        provider.accessTokens.clear();
        provider.refreshTokens.clear();
        assertThat(flow.error(ada, "{}")).contains("has not connected");
    }

    @Test
    void theTeamsAccountServesEveryoneUntilTheServerGetsAnotherAddress() throws InterruptedException {
        var provider = new FakeOAuth();
        String name = FakeMcp.connect(provider.url(), "{credentials: {type: 'oauth'}}");
        TestFlow flow = calling("{name: '%s', account: 'team', tool: 'find_order', params: {number: 7}}", name);
        provider.signIn(ADMIN, name, true);
        assertThat(flow.result(App.user("staff"), "{}").toString()).contains("shipped");

        ADMIN.post("mcp-servers", json("{name: '%s', url: '%s', credentials: {type: 'oauth'}}", name, server.url()))
                .ok();

        assertThat(flow.error()).contains("The team's account");
        assertThat(server.received()).isEmpty();
    }

    @Test
    void approvalIsNeverLostToAMisspellingOrToDiscovery() {
        FakeModel model = FakeModel.that(says("Done."));
        assertThat(agent(model, "{approval: 'person', approvalFor: ['refnud']}").error())
                .contains("approvalFor names refnud");
        assertThat(App.refusal(model.action(
                                "{tools: [{type: 'mcp', name: 'shop', approval: 'person'}, {type: 'discover', servers: ['shop']}]}",
                                "{}")
                        .toString()))
                .singleElement()
                .asString()
                .contains("would get around");
    }

    @Test
    void anAnswerThatIsNotOfTheProtocolFailsAtOnce() {
        var odd = new FakeServer((request, exchange) -> {
            if (request.body().contains("tools/call"))
                FakeServer.send(exchange, 200, "application/json", "{\"error\":\"bad key\"}");
            else shop.answer(request, exchange);
        });
        assertThat(calling("{name: 'shop', url: '%s', tool: 'refund'}", odd.url())
                        .error())
                .contains("The MCP server shop")
                .doesNotContain("timeout");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aSecretInTheParamsIsSentOnlyToItsHosts(boolean isConnected) {
        var shop = new FakeMcp();
        String url = new FakeServer(shop).url();
        String server = isConnected
                ? "name: '%s'".formatted(FakeMcp.connect(url, "{}"))
                : "name: 'shop', url: '%s'".formatted(url);
        String name = unique("KEY");
        TestFlow flow = App.flow(
                "{nodes: [{id: 'pay', type: 'callMcp', %s, tool: 'refund', params: {tags: [{secret: '%s', prefix: 'Key '}]}}]}",
                server, name);
        ADMIN.send("PUT", "secrets/" + name, "{value: 'sesame', hosts: ['shop.example']}")
                .ok();
        assertThat(flow.error()).contains("may not be sent to");
        ADMIN.send("PUT", "secrets/" + name, "{value: 'sesame', hosts: ['127.0.0.1']}")
                .ok();
        FinishedRun run = FinishedRun.of(flow.run());
        assertThat(each(Json.of(shop.calls), "arguments/tags/0")).containsExactly("Key sesame");
        assertThat(ADMIN.get("runs/" + run.id() + "/events").text()).doesNotContain("sesame");
        assertThat(run.replay("1").path("same").booleanValue()).isTrue();
    }
}
