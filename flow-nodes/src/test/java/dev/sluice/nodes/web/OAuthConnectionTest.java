package dev.sluice.nodes.web;

import static dev.sluice.nodes.web.ConnectionTest.calling;
import static dev.sluice.nodes.web.ConnectionTest.connect;
import static dev.sluice.nodes.web.ConnectionTest.sent;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.nimbusds.jose.crypto.RSASSAVerifier;
import com.nimbusds.jwt.SignedJWT;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Concurrently;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTokens;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.interfaces.RSAPublicKey;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class OAuthConnectionTest {
    private final FakeTokens provider = new FakeTokens();
    private final FakeServer api = provider.guarding(ConnectionTest.ECHO);

    @Test
    void runsThatStartTogetherShareOneTokenWhichNothingShows() {
        String name = provider.connect("{scopes: ['a', 'b'], params: {audience: 'shop'}}");
        TestFlow flow = calling(api.url(), name, "{}");
        List<JsonNode> runs = Concurrently.run(8, _ -> flow.run());

        assertThat(provider.requests())
                .containsExactly(json("{grant_type: 'client_credentials', scope: 'a b', audience: 'shop'}"));
        assertThat(runs)
                .allMatch(run -> run.at("/result/out/body/headers/Authorization/0")
                        .stringValue()
                        .equals("Bearer [secret]"));
        FinishedRun run = FinishedRun.of(runs.getFirst());
        run.keepAs("signs in");
        assertThat(run.replay("1").path("same").booleanValue()).isTrue();
        assertThat(Stream.of(
                                "runs/" + run.id() + "/events",
                                "flows/" + flow.name() + "/export",
                                "connections/" + name,
                                "audit?action=connection")
                        .map(path -> ADMIN.get(path).ok().toString()))
                .noneMatch(text -> text.contains("ACCESS-TOKEN") || text.contains(FakeTokens.SECRET));

        // Nor does a later answer to a flow that has no connection.
        var keeper = new FakeServer(
                (_, exchange) -> FakeServer.send(exchange, 200, "text/plain", sent(api, "Authorization")));
        assertThat(App.flow(
                                "{variables: [{name: 'out', type: 'json'}], nodes: [{id: 'h', type: 'http', url: '%s', into: 'out'}]}",
                                keeper.url())
                        .result()
                        .at("/out/body")
                        .stringValue())
                .isEqualTo("Bearer [secret]");
    }

    @Test
    void aTokenIsRenewedWhenItExpiresOrIsTurnedDown() {
        provider.expiresIn.set(1);
        provider.wantsForm.set(true);
        TestFlow flow = calling(api.url(), provider.connect("{}"), "{method: 'POST'}");
        flow.result();
        provider.expiresIn.set(3_600);
        flow.result();
        flow.result();
        // The header was tried once, and the form is remembered.
        assertThat(provider.requests()).map(form -> form.has("client_secret")).containsExactly(false, true, true);

        provider.valid.clear();
        flow.result();
        assertThat(provider.requests()).hasSize(4);
        assertThat(api.received()).hasSize(5);
    }

    @Test
    void aServerThatTurnsDownEveryTokenIsAskedTwice() {
        var closed = new FakeServer((_, exchange) -> FakeServer.send(exchange, 401, "text/plain", "No"));
        assertThat(calling(closed.url(), provider.connect("{}"), "{}").error()).endsWith("answered 401.");
        assertThat(closed.received()).hasSize(2);
    }

    @Test
    void aRefusalThatSaysNothingOfTheTokenCostsNone() throws InterruptedException {
        var closed = new FakeServer((_, exchange) -> FakeServer.send(exchange, 401, "text/plain", "No"));
        var moved = new FakeServer((_, exchange) -> {
            exchange.getResponseHeaders().set("Location", closed.url());
            FakeServer.send(exchange, 302, "text/plain", "");
        });
        assertThat(calling(moved.url(), provider.connect("{}"), "{}").error()).endsWith("answered 401.");
        assertThat(provider.requests()).hasSize(1);

        provider.givesRefreshTokens.set(false);
        String name = provider.connect(provider.forPeople());
        provider.signIn(ADMIN, name, false);
        assertThat(calling(closed.url(), name, "{}").error()).endsWith("answered 401.");
        assertThat(calling(api.url(), name, "{}").result().at("/out/status").intValue())
                .isEqualTo(200);
    }

    @Test
    void aRehearsalGetsATokenForAGetAndSendsNoPost() {
        String name = provider.connect("{}");
        FinishedRun held = FinishedRun.rehearsalOf(calling(api.url(), name, "{method: 'POST'}"));
        assertThat(held.preview().at("/calls/0/request/connection").stringValue())
                .isEqualTo(name);
        assertThat(provider.requests()).isEmpty();
        assertThat(FinishedRun.rehearsalOf(calling(api.url(), name, "{}"))
                        .run()
                        .at("/result/out/status")
                        .intValue())
                .isEqualTo(200);
    }

    @Test
    void aWrongSecretIsNamedByItsTestAndByARun() {
        String name = provider.connect("{clientSecret: 'wrong'}");
        String cause = "The connection %s got no token from its provider (invalid_client).".formatted(name);
        assertThat(ADMIN.post("connections/" + name + "/test", null).refused(422))
                .isEqualTo(cause + " It says: No client has this secret");
        assertThat(calling(api.url(), name, "{}").error()).isEqualTo("http: " + cause);
        ADMIN.send("PUT", "connections/" + name, provider.settings("{}")).ok();
        ADMIN.post("connections/" + name + "/test", null).is(204);
    }

    @Test
    void aServiceAccountSignsWithGooglesKeyFile() throws Exception {
        KeyPair pair = KeyPairGenerator.getInstance("RSA").generateKeyPair();
        String pem = "-----BEGIN PRIVATE KEY-----\n%s\n-----END PRIVATE KEY-----\n"
                .formatted(
                        Base64.getMimeEncoder().encodeToString(pair.getPrivate().getEncoded()));
        String file = Json.text(Map.of(
                "client_email",
                "robot@example.com",
                "token_uri",
                provider.url() + "/token",
                "private_key",
                pem,
                "private_key_id",
                "k1"));
        String name = connect(
                "{type: 'oauth2', grant: 'jwt_bearer', privateKey: %s, subject: 'ada@example.com', scopes: ['mail']}",
                Json.text(file));
        calling(api.url(), name, "{}").result();

        assertThat(provider.requests().getFirst().path("grant_type").stringValue())
                .isEqualTo("urn:ietf:params:oauth:grant-type:jwt-bearer");
        SignedJWT assertion =
                SignedJWT.parse(provider.requests().getFirst().path("assertion").stringValue());
        assertThat(assertion.verify(new RSASSAVerifier((RSAPublicKey) pair.getPublic())))
                .isTrue();
        assertThat(assertion.getHeader().getKeyID()).isEqualTo("k1");
        assertThat(Json.parse(assertion.getPayload().toString()).asObject().without(List.of("iat", "exp")))
                .isEqualTo(json(
                        "{iss: 'robot@example.com', aud: '%s/token', sub: 'ada@example.com', scope: 'mail'}",
                        provider.url()));
        assertThat(ADMIN.get("connections/" + name).text()).doesNotContain("PRIVATE KEY");
    }

    @Test
    void anAccountIsTheCallersTheTeamsOrAPinnedOne() throws InterruptedException {
        String name = provider.connect(provider.forPeople());
        Client ada = App.user("staff");
        Client bo = App.user("staff");
        TestFlow own = calling(api.url(), name, "{}");
        assertThat(own.error(ada, "{}"))
                .startsWith("permission: ")
                .endsWith("https://sluice.example/connections/%s/connect".formatted(name));

        assertThat(provider.signIn(ada, name, false).asObject().retain("scope", "access_type", "code_challenge_method"))
                .isEqualTo(json("{scope: 'read write', access_type: 'offline', code_challenge_method: 'S256'}"));
        own.result(ada, "{}");
        String adas = sent(api, "Authorization");
        assertThat(own.error(bo, "{}")).contains(bo.name() + " has not connected an account");
        calling(api.url(), name, "{account: '@%s'}".formatted(ada.name())).result(bo, "{}");
        assertThat(sent(api, "Authorization")).isEqualTo(adas);

        TestFlow teams = calling(api.url(), name, "{account: 'team'}");
        assertThat(teams.error())
                .isEqualTo("configuration: The team's account at %s is not connected.".formatted(name));
        provider.signIn(ADMIN, name, true);
        teams.result(bo, "{}");
        assertThat(sent(api, "Authorization")).isNotEqualTo(adas);
        assertThat(Documents.each(ADMIN.items("connections/" + name + "/uses"), "name"))
                .contains(own.name(), ada.name(), "The team");

        provider.valid.clear();
        own.result(ada, "{}");
        assertThat(provider.requests().getLast().path("grant_type").stringValue())
                .isEqualTo("refresh_token");
        provider.withdraw();
        assertThat(own.error(ada, "{}")).contains("has not connected an account");
        ada.get("connections/" + name).is(404);
    }

    @Test
    void aNewHostNeedsTheSecretAgainAndDisconnectsEveryone() throws InterruptedException {
        String name = provider.connect(provider.forPeople());
        String path = "connections/" + name;
        provider.signIn(ADMIN, name, false);
        ObjectNode bare = provider.settings(provider.forPeople()).without("clientSecret");
        assertThat(ADMIN.send("PUT", path, bare.deepCopy().set("sharedWith", json("['staff']")))
                        .ok()
                        .path("own")
                        .booleanValue())
                .isTrue();
        provider.valid.clear();
        calling(api.url(), name, "{}").result();

        assertThat(ADMIN.send(
                                "PUT",
                                path,
                                provider.settings(provider.forPeople())
                                        .set("hosts", json("['127.0.0.1', 'other.example']")))
                        .ok()
                        .path("own")
                        .booleanValue())
                .isFalse();
        for (String settings : List.of(
                "{type: 'key', key: 'k'}",
                "{type: 'basic', username: 'ada', password: 'pw'}",
                provider.settings("{}").toString())) {
            String other = "connections/" + connect(settings);
            ObjectNode shown = ADMIN.get(other).ok().path("definition").asObject();
            ADMIN.send("PUT", other, shown).ok();
            ADMIN.send("PUT", other, shown.set("hosts", json("['other.example']")))
                    .is(422);
        }
    }
}
