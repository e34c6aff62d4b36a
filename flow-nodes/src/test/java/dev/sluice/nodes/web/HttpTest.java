package dev.sluice.nodes.web;

import static dev.sluice.server.jooq.Tables.JOURNAL;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.fails;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.sun.net.httpserver.HttpServer;
import dev.sluice.run.live.LiveRun;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Crash;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class HttpTest {
    private static final String SLY = "a/b?c=\"d\"&e=<é>";
    private final FakeServer mirror = new FakeServer((request, exchange) -> FakeServer.send(
            exchange,
            200,
            "application/json",
            Json.text(
                    Map.of("target", request.target(), "key", request.headers().getOrDefault("X-Key", List.of())))));

    private static TestFlow calling(String settings, Object... values) {
        return App.flow(json(
                "{params: [{name: 'text', type: 'json'}], variables: [{name: 'out', type: 'json'}], nodes: [{id: 'call', type: 'http', into: 'out', "
                        + settings + "}]}",
                values));
    }

    private static String with(Object text) {
        return Json.text(Map.of("text", text));
    }

    private static FakeServer redirectingTo(String url, int status) {
        return new FakeServer((_, exchange) -> {
            exchange.getResponseHeaders().set("Location", url);
            exchange.sendResponseHeaders(status, -1);
        });
    }

    private static String secret(String settings) {
        String name = Documents.unique("KEY");
        ADMIN.send("PUT", "secrets/" + name, "{value: 'sesame/open', " + settings + "}")
                .ok();
        return name;
    }

    @Test
    void aValueStaysOneValueInTheAddress() {
        TestFlow flow = calling(
                "url: '%s/a b/{{ text }}/c?x=1', query: {q: '{{ text }}', list: [1, 2], none: null}", mirror.url());
        String encoded = "a%2Fb%3Fc%3D%22d%22%26e%3D%3C%C3%A9%3E";
        assertThat(flow.result(with(SLY)).at("/out/body/target").stringValue())
                .isEqualTo("/a%20b/" + encoded + "/c?x=1&q=" + encoded + "&list=1&list=2");
        assertThat(flow.error(ADMIN, with(".."))).startsWith("validation:");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            application/json                  | {note: '{{ text }}'}                      | {"note":"a/b?c=\\"d\\"&e=<é>"}
            application/json                  | '{"a": "x {{ text }}", "b": {{ text }} }' | {"a": "x a/b?c=\\"d\\"&e=<é>", "b": "a/b?c=\\"d\\"&e=<é>" }
            application/x-www-form-urlencoded | {a: '{{ text }}', b: [1, 2]}              | a=a%2Fb%3Fc%3D%22d%22%26e%3D%3C%C3%A9%3E&b=1&b=2
            text/xml                          | '<a>{{ text }}</a>'                       | <a>a/b?c=&quot;d&quot;&amp;e=&lt;é&gt;</a>
            """)
    void aValueStaysOneValueInTheBody(String type, String body, String sent) {
        calling("method: 'POST', url: '%s', headers: {'Content-Type': '%s'}, body: %s", mirror.url(), type, body)
                .result(with(SLY));
        assertThat(mirror.received().getFirst().body()).isEqualTo(sent);
    }

    @Test
    void aLineBreakCannotAddAHeader() {
        assertThat(calling("url: '%s', headers: {'X-Note': '{{ text }}'}", mirror.url())
                        .error(ADMIN, with("a\r\nX-Key: b")))
                .startsWith("validation:");
        assertThat(mirror.received()).isEmpty();
    }

    @Test
    void listedStatusesAreTriedAgainAndAnErrorHasTheAnswer() {
        var shop = new FakeServer(FakeTurn.inTurn(fails(503, "Busy"), fails(404, "Gone")));
        JsonNode result = App.flow("""
                {variables: [{name: 'out', type: 'json'}], nodes: [{id: 't', type: 'try', nodes: [{id: 'call', type: 'http', url: '%s', retry: {attempts: 5}}],
                  catch: [{id: 's', type: 'setVariable', variable: 'out', value: ['{{ $error.code }}', '{{ $error.details.status }}', '{{ $error.details.body.error.message }}']}]}]}""", shop.url()).result();
        assertThat(result.path("out")).isEqualTo(json("['http', 404, 'Gone']"));
        assertThat(shop.received()).hasSize(2);
    }

    @Test
    void timeAndSizeAreCapped() {
        var drip = new FakeServer((_, exchange) -> {
            exchange.sendResponseHeaders(200, 0);
            for (int i = 0; i < 600; i++) {
                exchange.getResponseBody().write('.');
                exchange.getResponseBody().flush();
                Thread.sleep(100);
            }
        });
        var flood = new FakeServer((_, exchange) -> {
            exchange.sendResponseHeaders(200, 0);
            for (int mb = 0; mb < 100; mb++) exchange.getResponseBody().write(new byte[1 << 20]);
        });
        assertThat(calling("url: '%s', timeoutSeconds: 0.5", drip.url()).error())
                .startsWith("http:")
                .contains("timeout");
        assertThat(calling("url: '%s'", flood.url()).error())
                .startsWith("limit:")
                .contains("32 MB");
    }

    @Test
    void aServerThatIsNotAllowedIsNeverReachedByAnyNameOrRedirect() throws IOException {
        var reached = new AtomicInteger();
        HttpServer inner =
                HttpServer.create(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), 0), 0, "/", exchange -> {
                    reached.incrementAndGet();
                    FakeServer.send(exchange, 200, "text/plain", "private");
                    exchange.close();
                });
        inner.start();
        try {
            TestFlow flow = calling("url: '{{ text }}'");
            for (String host : List.of("127.0.0.1", "localhost", "2130706433", "[::ffff:127.0.0.1]")) {
                String url = "http://%s:%d/".formatted(host, inner.getAddress().getPort());
                assertThat(flow.error(ADMIN, with(url)))
                        .as(url)
                        .startsWith("permission:")
                        .contains("SLUICE_EGRESS_ALLOW");
                assertThat(flow.error(ADMIN, with(redirectingTo(url, 302).url())))
                        .startsWith("permission:");
            }
            assertThat(reached).hasValue(0);
        } finally {
            inner.stop(0);
        }
    }

    @Test
    void aRedirectIsFollowedAsABrowserWould() {
        for (int status : List.of(303, 307))
            calling(
                            "method: 'POST', url: '%s', body: 'x'",
                            redirectingTo(mirror.url(), status).url())
                    .result();
        assertThat(mirror.received())
                .extracting(FakeServer.Received::method, FakeServer.Received::body)
                .containsExactly(tuple("GET", ""), tuple("POST", "x"));
        assertThat(calling("url: '%s'", redirectingTo("", 302).url())
                        .result()
                        .at("/out/status")
                        .intValue())
                .isEqualTo(302);
    }

    @Test
    void aSecretIsSentButShowsNowhere() {
        String name = secret("hosts: []");
        JsonNode run = calling(
                        "url: '%s', headers: {'X-Key': {secret: '%s', prefix: 'Key '}}, query: {k: {secret: '%s'}}",
                        mirror.url(), name, name)
                .run();
        assertThat(mirror.received().getFirst().headers().getFirst("X-Key")).isEqualTo("Key sesame/open");
        assertThat(run.at("/result/out/body")).isEqualTo(json("{target: '?k=[secret]', key: ['Key [secret]']}"));
        assertThat(App.bean(Database.class)
                        .sql()
                        .fetch(
                                JOURNAL,
                                JOURNAL.RUN_ID.eq(UUID.fromString(run.path("id").stringValue()))))
                .allSatisfy(
                        row -> assertThat(new String(row.getEntries(), UTF_8)).doesNotContain("sesame"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            application/json                  | {a: [{b: {secret: 'KEY', prefix: '{{ 1 }} '}}], secret: {secret: 'KEY'}} | {"a":[{"b":"1 sesame/\\"open"}],"secret":"sesame/\\"open"}
            application/x-www-form-urlencoded | {a: {secret: 'KEY'}, b: {c: {secret: 'KEY'}}}                            | a=sesame%2F%22open&b%5Bc%5D=sesame%2F%22open
            text/plain                        | {secret: 'KEY'}                                                          | sesame/"open
            """)
    void aSecretInTheBodyIsSentButShowsNowhere(String type, String body, String sent) {
        String name = Documents.unique("KEY");
        ADMIN.send("PUT", "secrets/" + name, Json.object().put("value", "sesame/\"open"))
                .ok();
        var echo = new FakeServer((request, exchange) -> FakeServer.send(exchange, 200, "text/plain", request.body()));
        TestFlow flow = calling(
                "method: 'POST', url: '%s', headers: {'Content-Type': '%s'}, body: %s",
                echo.url(), type, body.replace("KEY", name));
        JsonNode run = flow.run();
        assertThat(echo.received().getFirst().body()).isEqualTo(sent);
        ADMIN.post("flows/" + flow.name() + "/tests", json("{name: 'Kept', fromRun: %s}", run.path("id")))
                .ok();
        assertThat(run + ADMIN.get("flows/" + flow.name() + "/export").text())
                .contains("[secret]", "[secret %s]".formatted(name))
                .doesNotContain("sesame");
        assertThat(FinishedRun.of(run).replay("1").path("same").booleanValue()).isTrue();
    }

    @Test
    void aSecretInTheBodyGoesOnlyToItsHostsAndNotAcrossARedirect() throws IOException {
        String post = "method: 'POST', url: '%s', body: {key: {secret: '%s'}}";
        assertThat(calling(post, mirror.url(), secret("hosts: ['shop.example']"))
                        .error())
                .contains("may not be sent to");
        try (var other = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            var moved = new FakeServer((_, exchange) -> {
                exchange.getResponseHeaders().set("Location", "http://127.0.0.1:" + other.getLocalPort());
                exchange.sendResponseHeaders(307, -1);
            });
            assertThat(calling(post, moved.url(), secret("hosts: []")).error()).contains("redirects to another server");
        }
        assertThat(mirror.received()).isEmpty();
    }

    @Test
    void dataInTheBodyThatLooksLikeASecretIsOnlyData() {
        String name = secret("hosts: []");
        calling(
                        "method: 'POST', url: '%s', body: {a: '{{ text }}', b: '[secret %s]', c: {secret: '%s', id: 1}, d: {secret: '%s'}}",
                        mirror.url(), name, name, name)
                .result(with(Map.of("secret", name)));
        assertThat(mirror.received().getFirst().json())
                .isEqualTo(json(
                        "{a: {secret: '%s'}, b: '[secret %s]', c: {secret: '%s', id: 1}, d: 'sesame/open'}",
                        name, name, name));
    }

    @Test
    void aBuilderCanPutOnlySecretsThatAreSharedWithThemInABody() {
        Client builder = App.user("builder");
        for (String node : List.of("type: 'http', body", "type: 'callMcp', name: 'shop', tool: 'pay', params")) {
            Function<String, Client.Answer> apply = name -> builder.apply(
                    "flows",
                    new TestFlow(Documents.unique("flow"))
                            .document(json(
                                    "{nodes: [{id: 'send', url: 'https://shop.example', %s: {a: [{secret: '%s'}]}}]}",
                                    node, name)));
            assertThat(apply.apply(secret("hosts: []")).text()).contains("No admin has shared a secret");
            apply.apply(secret("sharedWith: ['builder']")).ok();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "headers: {a: [{secret: 'KEY'}]}",
                "body: {a: {secret: '{{ 1 }}', prefix: 'x'}}",
                "body: '{\"a\": {\"secret\": \"KEY\"}}'"
            })
    void aSecretThatWouldBeSentAsItsNameIsRefused(String setting) {
        assertThat(App.refusal("{nodes: [{id: 'send', type: 'http', url: 'https://shop.example', %s}]}", setting))
                .singleElement()
                .asString()
                .contains("secret");
    }

    @Test
    void dataThatLooksLikeASecretIsOnlyData() {
        calling("url: '%s', headers: {'X-Key': '{{ text }}'}", mirror.url())
                .result(with(Map.of("secret", secret("hosts: []"))));
        assertThat(mirror.received().getFirst().headers().getFirst("X-Key")).startsWith("{\"secret\"");
    }

    @Test
    void aBuilderUsesOnlyTheSecretsThatAreSharedWithThem() {
        Client builder = App.user("builder");
        Function<String, Integer> saving = name -> builder.apply(
                        "flows",
                        new TestFlow(Documents.unique("flow"))
                                .document(json(
                                        "{nodes: [{id: 'c', type: 'http', url: '%s', query: {k: {secret: '%s'}}}]}",
                                        mirror.url(), name)))
                .status();
        assertThat(Stream.of("sharedWith: []", "sharedWith: ['@" + builder.name() + "']")
                        .map(HttpTest::secret)
                        .map(saving))
                .containsExactly(403, 200);
    }

    @Test
    void aPostInFlightIsNotSentAgainAfterACrash() {
        var bank = new FakeServer(FakeTurn.hangs());
        LiveRun run = Crash.start(calling("method: 'POST', url: '%s'", bank.url()), Json.object(), _ -> {});
        org.awaitility.Awaitility.await().until(() -> bank.received().size() == 1);
        run.lease().abandon();
        assertThat(Crash.resumed(run).at("/error/code").stringValue()).isEqualTo("outcome_unknown");
        assertThat(bank.received()).hasSize(1);
    }

    @Test
    void respondAnswersWhileTheRunGoesOnAndAThrowShowsItsStatus() {
        String path = Documents.unique("hook");
        String hook = "{name: '%s', triggers: [{type: 'http', path: '%s/%1$s', auth: {type: 'key'}}], nodes: [%s]}";
        App.flow(
                json(
                        hook,
                        "early",
                        path,
                        "{id: 'r', type: 'respond', status: 201, headers: {'X-Note': 'yes'}, body: {ok: true}}, {id: 'nap', type: 'sleep', seconds: 50}"),
                json(hook, "gone", path, "{id: 't', type: 'throw', code: 'gone', message: 'Sold out', status: 410}"));
        Client.Answer early = ADMIN.post("/hooks/" + path + "/early", null);
        assertThat(List.of(early.is(201).toString(), early.header("X-Note"), early.header("Content-Security-Policy")))
                .containsExactly("{\"ok\":true}", "yes", "sandbox");
        assertThat(ADMIN.post("runs/" + early.header("Sluice-Run-Id") + "/cancel", null)
                        .ok()
                        .path("status")
                        .stringValue())
                .isEqualTo("cancelled");
        assertThat(ADMIN.post("/hooks/" + path + "/gone", null).refused(410)).isEqualTo("Sold out");
    }
}
