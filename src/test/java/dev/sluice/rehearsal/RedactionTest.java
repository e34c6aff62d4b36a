package dev.sluice.rehearsal;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.access.Users;
import dev.sluice.catalog.tests.KeptTest;
import dev.sluice.run.replay.Recording;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** No credential goes into a kept test, and the test still passes. */
class RedactionTest {
    private static final String TOKEN = "MARKER/token+0123456789";

    private final FakeServer api = new FakeServer((request, exchange) ->
            FakeServer.send(exchange, 200, "application/json", Json.text(Map.of("echo", request.target()))));

    /** Gets an answer into {@code t}, and then runs those nodes. */
    private TestFlow syncing(String answer, String nodes) {
        var issuer = new FakeServer((_, exchange) -> {
            exchange.getResponseHeaders().set("Set-Cookie", "sid=MARKER-cookie; Path=/");
            FakeServer.send(exchange, 200, "application/json", json(answer).toString());
        });
        return App.flow("""
            {params: [{name: 'password', type: 'string'}], variables: [{name: 't', type: 'json'}, {name: 'out', type: 'json'}],
             nodes: [{id: 'sign', type: 'http', method: 'POST', url: '%s', body: {password: '{{ password }}'}, into: 't'}, %s]}""", issuer.url(), nodes.replace("API", api.url()));
    }

    private static Client.Answer keep(TestFlow flow) {
        return ADMIN.post(
                "flows/" + flow.name() + "/tests",
                json(
                        "{name: 'Syncs', fromRun: %s}",
                        flow.run(ADMIN, "{password: 'hu$h'}").path("id")));
    }

    private static boolean passes(TestFlow flow) {
        return ADMIN.post("flows/" + flow.name() + "/tests/run", "{}")
                .ok()
                .at("/items/0/passed")
                .booleanValue();
    }

    private static JsonNode export(TestFlow flow) {
        JsonNode bundle = ADMIN.get("flows/" + flow.name() + "/export").ok();
        assertThat(bundle.toString())
                .contains("stand-in-")
                .doesNotContain(
                        "MARKER",
                        "REKRAM",
                        "hu$h",
                        "hu%24h",
                        Base64.getEncoder().encodeToString("MARKER".getBytes(UTF_8)));
        return bundle;
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "headers: {Authorization: 'Bearer {{ t.body.access_token }}', Cookie: '{{ t.headers[`set-cookie`].split(`;`)[0] }}'}",
                "query: {t: '{{ t.body.access_token }}'}, headers: {'X-Other': '{{ password }}'}",
                "body: {backwards: '{{ [...t.body.access_token].reverse().join(``) }}'}",
                "body: '{{ `x`.repeat(19990) }}{{ t.body.access_token }}'",
                "body: {nonce: '{{ t.body.access_token + Math.random() }}'}"
            })
    void aTokenGetsAStandInHoweverItIsSentOn(String request) {
        TestFlow flow = syncing(
                "{access_token: '%s', nested: [{refreshToken: 'MARKER-refresh'}], next: 'https://shop.example/?api_key=MARKER%%2Fkey'}"
                        .formatted(TOKEN),
                "{id: 'use', type: 'http', method: 'POST', url: 'API', %s, into: 'out'}".formatted(request));
        keep(flow).ok();
        JsonNode bundle = export(flow);
        assertThat(passes(flow)).isTrue();
        ADMIN.post("apply", bundle).ok();
        assertThat(export(flow)).isEqualTo(bundle);
    }

    @Test
    void theTestStillTellsWhichTokenIsSent() {
        TestFlow flow = syncing(
                "{access_token: 'MARKER-access', id_token: 'MARKER-identity'}",
                "{id: 'use', type: 'http', url: 'API', headers: {Authorization: 'Bearer {{ t.body.access_token }}'}}");
        keep(flow).ok();
        flow.edit("nodes/1/headers/Authorization", Json.of("Bearer {{ t.body.id_token }}"));
        assertThat(passes(flow)).isFalse();
        export(flow);
        assertThat(passes(flow)).isFalse();
    }

    @Test
    void aTokenThatAnAgentWasShownAndRepeatedGetsTheSameStandIn() {
        FakeModel model = FakeModel.that(calls("get_variable_t"), says("It is " + TOKEN));
        TestFlow flow = syncing(
                "{token: '%s'}".formatted(TOKEN),
                "{id: 'agent', type: 'agent', model: '%s', task: 'Use {{ t.body.token }}', tools: [{type: 'variable', variable: 't'}]}"
                        .formatted(model.name()));
        keep(flow).ok();
        export(flow);
        assertThat(passes(flow)).isTrue();
    }

    @Test
    void aTestThatWasStoredWithItsTokenIsExportedWithoutAndPassesElsewhere() {
        TestFlow flow = syncing(
                "{access_token: '%s'}".formatted(TOKEN),
                "{id: 'use', type: 'http', method: 'POST', url: 'API', body: '{{ `x`.repeat(20000) }}{{ t.body.access_token }}'}");
        UUID run =
                UUID.fromString(flow.run(ADMIN, "{password: 'hu$h'}").path("id").stringValue());
        Recording whole = App.bean(PastRuns.class)
                .open(App.bean(Users.class).admin(), run, "keep it")
                .recording();
        JsonNode old = ADMIN.get("flows/" + flow.name() + "/export").ok();
        old.at("/flows/0").asObject().set("tests", Json.of(List.of(new KeptTest("Old", Json.of(whole)))));
        assertThat(old.toString()).contains(TOKEN);
        ADMIN.post("apply", old).ok();

        assertThat(ADMIN.get("export").text()).doesNotContain(TOKEN);
        ADMIN.post("apply", export(flow)).ok();
        assertThat(passes(flow)).isTrue();
    }

    @Test
    void aFlowThatReadsATokensClaimsKeepsThemAndOneThatChecksAPasswordIsNotKept() {
        String check =
                "{id: 'check', type: 'if', condition: '{{ %s }}', then: [{id: 'note', type: 'log', message: 'Yes'}]}";
        TestFlow reading = syncing(
                "{id_token: 'eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJrYXJpIn0.MARKER-signature'}",
                check.formatted("t.body.id_token.split(`.`).length == 3"));
        keep(reading).ok();
        export(reading);
        assertThat(passes(reading)).isTrue();
        assertThat(keep(syncing("{}", check.formatted("password[2] == `$`"))).refused(409))
                .contains("stand-in");
        keep(syncing("{access_token: 'live_8f3a9'}", check.formatted("t.body.access_token.startsWith(`live_`)")))
                .is(409);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {'X-Api-Key': 'abcd-1234'}                                   | abcd-1234
            {authorization: 'Basic YWRhOmh1c2g='}                        | YWRhOmh1c2g= hush
            {body: 'grant_type=password&client_secret=a%2Fb9'}           | a/b9 a%2Fb9
            {body: '<auth><sessionId>00D12345</sessionId></auth>'}       | 00D12345
            {body: '{"user": {"password": "hush"}, "rest": "cut o'}      | hush
            {url: 'postgres://ada:hush@db.example/shop'}                 | hush
            {note: 'Use ghp_0123456789abcdefghij for it'}                | ghp_0123456789abcdefghij
            {fields: [{name: 'token', value: 'abcd-1234'}]}              | abcd-1234
            {token_type: 'Bearer', error: 'Invalid token: expired'}      | ~~
            {Authorization: 'Bearer [secret KEY]', key: 'door-code'}     | ~~
            """)
    void credentialsAreFoundByNameAndByForm(String document, String expected) {
        assertThat(CredentialFinder.in(json(document)).stream()
                        .map(CredentialFinder.Found::value)
                        .distinct())
                .containsExactlyElementsOf(Texts.words(expected));
    }
}
