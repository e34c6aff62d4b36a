package dev.sluice.trigger;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.App.NOBODY;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static dev.sluice.testing.Jwt.claims;
import static dev.sluice.testing.Jwt.token;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.RSASSASigner;
import com.nimbusds.jose.jwk.JWKSet;
import com.nimbusds.jose.jwk.RSAKey;
import com.nimbusds.jose.jwk.gen.RSAKeyGenerator;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Clocks;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class HookCallersTest {
    private static final String WORDS = "shared words";
    private static final String ECHO =
            "{params: [{name: 'n', type: 'integer'}], variables: [{name: 'who', type: 'json', default: '{{ $user }}'}], returns: ['n', 'who']}";

    private final String robot = App.account();
    private final String secret = unique("SECRET");
    private final String path = "/hooks/" + unique("hook");

    private TestFlow hook(String auth, String action, String... settings) {
        ADMIN.send("PUT", "secrets/" + secret, Json.object().put("value", WORDS))
                .ok();
        return App.triggered(
                robot,
                "{type: 'http', path: '%s', auth: %s%s}"
                        .formatted(
                                path.substring("/hooks/".length()),
                                auth.replace("SECRET", secret),
                                Stream.of(settings)
                                        .map(setting -> ", " + setting)
                                        .collect(joining())),
                action);
    }

    private static String hex(String signed) {
        return new HmacUtils(HmacAlgorithms.HMAC_SHA_256, WORDS).hmacHex(signed);
    }

    private Client.Answer callWith(String token) {
        return new Client("", token).post(path, "{}");
    }

    @Test
    void aPublicOneRunsAsItsAccountWithinItsRateLimit() {
        TestFlow flow = hook("{type: 'public', perMinute: 2}", ECHO);
        assertThat(NOBODY.post(path, "{}").ok().at("/who/name").stringValue()).isEqualTo(robot);
        NOBODY.post(path, "{}").ok();
        Client.Answer third = NOBODY.send("POST", path, "{}", "X-Forwarded-For", "203.0.113.9");
        assertThat(third.refused(429)).contains("2 calls a minute");
        assertThat(Integer.parseInt(third.header("Retry-After"))).isBetween(1, 30);
        assertThat(flow.allRuns()).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"github", "stripe", "slack"})
    void aSignedOneTakesOnlyWhatWasSigned(String scheme) {
        TestFlow flow = hook("{type: 'hmac', scheme: '%s', secret: 'SECRET'}".formatted(scheme), ECHO);
        BiFunction<String, Long, String[]> headers = (body, at) -> switch (scheme) {
            case "github" -> new String[] {"X-Hub-Signature-256", "sha256=" + hex(body)};
            case "stripe" ->
                new String[] {
                    "Stripe-Signature",
                    "t=%d,v1=%s,v1=%s,v0=00".formatted(at, hex("an old secret's"), hex(at + "." + body))
                };
            default ->
                new String[] {
                    "X-Slack-Request-Timestamp",
                    at.toString(),
                    "X-Slack-Signature",
                    "v0=" + hex("v0:" + at + ":" + body)
                };
        };
        long now = Instant.now().getEpochSecond();
        byte[] body = "{\"n\":  1}".getBytes(UTF_8);
        assertThat(NOBODY.send("POST", path, body, headers.apply("{\"n\":  1}", now))
                        .ok()
                        .path("n")
                        .intValue())
                .isOne();
        assertThat(NOBODY.send("POST", path + "?n=5", "{}", headers.apply("{}", now))
                        .ok()
                        .path("n")
                        .isNull())
                .as("the query is not signed")
                .isTrue();
        assertThat(NOBODY.send("POST", path, body, headers.apply("{\"n\": 1}", now))
                        .refused(401))
                .contains("doesn't match");
        assertThat(ADMIN.post(path, body).refused(401)).contains("needs the header");
        if (!scheme.equals("github"))
            assertThat(NOBODY.send("POST", path, "{}", headers.apply("{}", now - 301))
                            .refused(401))
                    .contains("within 5 minutes");
        assertThat(flow.allRuns()).hasSize(2);
    }

    @Test
    void aTokensSubjectIsAGuestWhoSeesOnlyTheirRowsAlsoAfterAWait() {
        String orders = App.objectClass(
                "{properties: [{name: 'customer', type: 'string'}], permissions: [{role: '%s', operations: ['read'], where: [{property: 'customer', op: 'eq', value: '{{ $user.attributes.customer }}'}]}]}"
                        .formatted(robot),
                "{customer: 'c-1'}",
                "{customer: 'c-2'}");
        hook(
                "{type: 'jwt', secret: 'SECRET', audience: 'shop'}",
                "{variables: [{name: 'who', type: 'json'}], dataSources: [{name: 's', class: '%s'}], returns: ['s', 'who'], nodes: [{id: 'nap', type: 'sleep', seconds: 100}, {id: 'r', type: 'readObjects', dataSource: 's'}, {id: 'w', type: 'setVariable', variable: 'who', value: '{{ $user }}'}]}"
                        .formatted(orders));
        List<JsonNode> results = Stream.of("1", "2", "1")
                .map(subject -> {
                    JsonNode run = callWith(token("HS256", WORDS, claims(subject, "shop", 60)))
                            .is(202);
                    Clocks.skip(Duration.ofSeconds(100), run);
                    return ADMIN.until("succeeded", run).path("result");
                })
                .toList();
        assertThat(results.stream().map(result -> Documents.each(result.path("s"), "customer")))
                .containsExactly(List.of("c-1"), List.of("c-2"), List.of("c-1"));
        assertThat(results.getFirst().at("/who/id"))
                .isEqualTo(results.getLast().at("/who/id"))
                .isNotEqualTo(results.get(1).at("/who/id"));
        new Client("", token("HS256", WORDS, claims("1", "shop", 60)))
                .get("runs")
                .is(401);
    }

    @Test
    void aTokenThatIsWrongInAnyWayIsRefused() {
        TestFlow flow = hook("{type: 'jwt', secret: 'SECRET', audience: 'shop'}", ECHO);
        String unsigned = token("none", WORDS, claims("1", "shop", 60));
        for (String wrong : List.of(
                token("HS256", WORDS + "!", claims("1", "shop", 60)),
                token("HS256", WORDS, claims("1", "other", 60)),
                token("HS256", WORDS, claims("1", "shop", -2)),
                token("HS256", WORDS, claims("", "shop", 60)),
                token("HS256", WORDS, "{sub: '1', aud: 'shop'}"),
                unsigned,
                unsigned.substring(0, unsigned.lastIndexOf('.') + 1),
                "a.b.c",
                ADMIN.key())) {
            assertThat(callWith(wrong).refused(401)).startsWith("The token was refused.");
        }
        assertThat(flow.allRuns()).isEmpty();
    }

    @Test
    void aKeySetIsFetchedOnceAndItsPublicKeyIsNoSecret() throws JOSEException {
        RSAKey key = new RSAKeyGenerator(2048).keyID("one").generate();
        var provider = new FakeServer(
                (_, exchange) -> FakeServer.send(exchange, 200, "application/json", new JWKSet(key).toString()));
        TestFlow flow = hook("{type: 'jwt', jwksUrl: '%s', audience: 'shop'}".formatted(provider.url()), ECHO);
        var signed = new JWSObject(
                new JWSHeader.Builder(JWSAlgorithm.RS256).keyID("one").build(),
                new Payload(Json.text(json(claims("7", "shop", 60)))));
        signed.sign(new RSASSASigner(key));
        for (int i = 0; i < 2; i++)
            assertThat(callWith(signed.serialize())
                            .ok()
                            .at("/who/attributes/customer")
                            .stringValue())
                    .isEqualTo("c-7");
        callWith(token("HS256", key.toPublicJWK().toString(), claims("7", "shop", 60)))
                .is(401);
        assertThat(provider.received()).hasSize(1);

        flow.edit("triggers/0/auth", json("{type: 'jwt', jwksUrl: '%s'}", provider.url()));
        ADMIN.post("flows/%s/publish".formatted(flow.name()), null).ok();
        assertThat(callWith(signed.serialize()).refused(401)).contains("Set audience");
    }

    @Test
    void aRepeatedKeyGetsTheFirstAnswerEvenOneFromRespondWithoutALog() {
        TestFlow flow = hook(
                "{type: 'public'}",
                "{logs: false, params: [{name: 'n', type: 'integer'}], nodes: [{id: 'r', type: 'respond', status: 201, headers: {'X-N': '{{ n }}'}, body: {n: '{{ n }}'}}]}",
                "idempotencyKey: '{{ $request.headers.delivery }}'");
        Client.Answer first = NOBODY.send("POST", path, "{n: 1}", "Delivery", "a");
        flow.untilRuns("succeeded");
        Client.Answer again = NOBODY.send("POST", path, "{n: 2}", "Delivery", "a");
        assertThat(List.of(again.is(201), again.header("X-N"), again.header("Sluice-Run-Id")))
                .containsExactly(json("{n: 1}"), "1", first.header("Sluice-Run-Id"));
        for (int n = 3; n < 5; n++)
            assertThat(NOBODY.post(path, "{n: %d}".formatted(n))
                            .is(201)
                            .path("n")
                            .intValue())
                    .as("no key is no repeat")
                    .isEqualTo(n);
    }

    @Test
    void aFileComesAsPartOfAFormOrAsTheWholeBody() {
        String files = App.objectClass(
                "{file: true, permissions: [{role: '%s', operations: ['read', 'create']}]}".formatted(robot));
        hook(
                "{type: 'public'}",
                "{params: [{name: 'n', type: 'integer'}], dataSources: [{name: 'scan', class: '%s', input: true}], returns: ['n'], nodes: [{id: 'p', type: 'persistObjects', dataSources: ['scan']}]}"
                        .formatted(files));
        byte[] content = {0, -1, '\r', '\n', '-', '-', 7};
        assertThat(NOBODY.postForm(path, "scan", "blåbær.pdf", content, "n", "4")
                        .ok())
                .isEqualTo(json("{n: 4}"));
        assertThat(NOBODY.postForm(path, "file", "other.pdf", content).refused(422))
                .contains("in the field scan");
        NOBODY.send("POST", path + "?n=5", content, "Content-Type", "image/png").ok();
        NOBODY.send(
                        "POST",
                        path,
                        content,
                        "Content-Type",
                        "application/x-www-form-urlencoded",
                        "Content-Disposition",
                        "attachment; filename=\"a.csv\"")
                .ok();
        JsonNode saved = ADMIN.objects(files);
        assertThat(saved.valueStream()
                        .map(file -> file.path("name").stringValue() + " "
                                + file.path("mimeType").stringValue()))
                .containsExactly("blåbær.pdf application/pdf", "upload image/png", "a.csv text/csv");
        saved.forEach(file -> assertThat(ADMIN.get("classes/%s/objects/%s/content"
                                .formatted(files, file.path("id").stringValue()))
                        .response()
                        .body())
                .isEqualTo(content));
        assertThat(NOBODY.send(
                                "POST",
                                path,
                                "--part\r\nContent-Dis".getBytes(UTF_8),
                                "Content-Type",
                                "multipart/form-data; boundary=part")
                        .refused(400))
                .contains("multipart");
    }

    @Test
    void aBrowsersFormIsTakenAsItIsSentFromTheSitesThatAreListed() {
        hook(
                "{type: 'public'}",
                "{params: [{name: 'ok', type: 'boolean'}, {name: 'tags', type: 'string', list: true}], returns: ['ok', 'tags']}",
                "origins: ['https://shop.example']");
        Function<String, Client.Answer> from = origin -> NOBODY.send(
                "POST",
                path,
                "ok=on&tags%5B%5D=a&tags%5B%5D=b".getBytes(UTF_8),
                "Content-Type",
                "application/x-www-form-urlencoded",
                "Origin",
                origin);
        assertThat(from.apply("https://shop.example").ok()).isEqualTo(json("{ok: true, tags: ['a', 'b']}"));
        assertThat(NOBODY.send(
                                "OPTIONS",
                                path,
                                null,
                                "Origin",
                                "https://shop.example",
                                "Access-Control-Request-Method",
                                "POST")
                        .header("Access-Control-Allow-Origin"))
                .isEqualTo("https://shop.example");
        from.apply("https://other.example").is(403);
        NOBODY.send("POST", path.replace("/hooks/", "/%68ooks/"), "{}", "Origin", "https://other.example")
                .is(403);
    }

    @Test
    void aPublicEndpointThatReadsItsRequestIsNotRehearsedEither() {
        TestFlow flow = App.triggered(
                App.account(),
                "{type: 'http', path: '%s', auth: {type: 'public'}}".formatted(path.replace("/hooks/", "")),
                "{nodes: [{id: 'say', type: 'log', message: '{{ $request.method }}'}]}");
        for (String query : List.of("?rehearse=true", "?rehearse=1", "?rehearse"))
            assertThat(App.NOBODY.post(path + query, "{}").refused(422)).contains("can't be rehearsed");
        assertThat(flow.allRuns()).isEmpty();
        App.NOBODY.post(path + "?rehearse=false", "{}").ok();
    }

    @Test
    void anEventThatStripeSendsAgainRunsAgainOnlyAfterAFailure() {
        String secret = Documents.unique("STRIPE");
        App.ADMIN.send("PUT", "secrets/" + secret, "{value: 'shared words'}").ok();
        var asked = new AtomicInteger();
        var shop = new FakeServer((_, exchange) ->
                FakeServer.send(exchange, asked.getAndIncrement() == 0 ? 404 : 200, "application/json", "{}"));
        TestFlow flow = App.triggered(
                App.account(),
                "{type: 'http', path: '%s', auth: {type: 'hmac', scheme: 'stripe', secret: '%s'}}"
                        .formatted(path.replace("/hooks/", ""), secret),
                "{nodes: [{id: 'ship', type: 'http', url: '%s'}]}",
                shop.url());

        Stream<Integer> statuses = Stream.of("evt_1", "evt_1", "evt_1", "evt_2").map(id -> {
            JsonNode event = Documents.json("{object: 'event', id: '%s'}", id);
            long time = Instant.now().getEpochSecond();
            String signature = new HmacUtils(HmacAlgorithms.HMAC_SHA_256, "shared words").hmacHex(time + "." + event);
            return App.NOBODY
                    .send("POST", path, event, "Stripe-Signature", "t=%d,v1=%s".formatted(time, signature))
                    .status();
        });

        assertThat(statuses).containsExactly(500, 200, 200, 200);
        flow.untilRuns("failed", "succeeded", "succeeded");
    }

    @Test
    void anIdempotencyKeyIsRefusedWithAnotherRequest() {
        TestFlow flow = App.flow(
                "{params: [{name: 'a', type: 'integer'}, {name: 'b', type: 'integer'}], triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}]}",
                path.replace("/hooks/", ""));
        String[] key = {"Idempotency-Key", flow.name()};
        Map.of(path, "%s", flow.runs(), "{params: %s}").forEach((route, body) -> {
            App.ADMIN.send("POST", route, body.formatted("{a: 1, b: 2}"), key).is(200);
            App.ADMIN.send("POST", route, body.formatted("{b: 2, a: 1}"), key).is(200);
            assertThat(App.ADMIN
                            .send("POST", route, body.formatted("{a: 1, b: 3}"), key)
                            .refused(422))
                    .contains("another request");
        });
        App.ADMIN.send("POST", App.flow("{}").runs(), "{}", key).is(422);
        assertThat(flow.allRuns()).hasSize(2);
    }

    @Test
    void anEndpointThatIsAskedToRehearseRunsNothing() {
        TestFlow flow =
                App.flow("{triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}]}", path.replace("/hooks/", ""));
        assertThat(App.ADMIN.post(path + "?rehearse=true", "{}").refused(422)).contains("can't be rehearsed");
        assertThat(flow.allRuns()).isEmpty();
    }

    @Test
    void aBuilderNeedsTheSecretThatSigns() {
        Client builder = App.user("builder");
        ADMIN.send("PUT", "secrets/" + secret, "{value: 'x'}").ok();
        ADMIN.send("PATCH", "users/" + robot, "{sharedWith: ['builder']}").ok();
        assertThat(builder.apply(
                                "flows",
                                new TestFlow(unique("flow"))
                                        .document(json(
                                                "{triggers: [{type: 'http', path: 'x', runAs: '%s', auth: {type: 'jwt', secret: '%s'}}]}",
                                                robot, secret)))
                        .refused(403))
                .contains("No admin has shared a secret");
        assertThat(App.refusal(
                        "{triggers: [{type: 'http', path: 'x', auth: {type: 'public'}, idempotencyKey: 'same'}]}"))
                .hasSize(2);
    }
}
