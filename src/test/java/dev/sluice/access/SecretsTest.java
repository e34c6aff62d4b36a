package dev.sluice.access;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.Settings;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.io.IOException;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SecretsTest {
    private final String name = unique("TOKEN");
    private final String role = unique("clerk");

    @Test
    void aPersonalSecretGoesOutOnlyInItsOwnersRuns() {
        var mirror = new FakeServer((request, exchange) ->
                FakeServer.send(exchange, 200, "text/plain", request.headers().getFirst("Key")));
        TestFlow flow = App.flow(
                "{runBy: ['%s'], variables: [{name: 'out', type: 'json'}], nodes: [{id: 'get', type: 'http', url: '%s', headers: {Key: {secret: '%s', personal: true}}, into: 'out'}]}",
                role, mirror.url(), name);
        Client ada = App.user(role);
        assertThat(ada.send("PUT", "me/secrets/" + name, "{value: 'mine'}").refused(422))
                .contains("hosts");
        ada.send("PUT", "me/secrets/" + name, "{value: 'mine', hosts: ['127.0.0.1']}")
                .ok();
        assertThat(ADMIN.items("secrets").toString()).doesNotContain('"' + name + '"');
        ADMIN.send("PUT", "secrets/" + name, "{value: 'the team'}").ok();
        assertThat(flow.result(ada, "{}").at("/out/body").stringValue()).isEqualTo("[secret]");
        assertThat(flow.error()).contains("of your own called " + name);
        assertThat(mirror.received())
                .singleElement()
                .extracting(request -> request.headers().getFirst("Key"))
                .isEqualTo("mine");
    }

    @Test
    void aSecretIsScrubbedFromAnAnswerToARequestThatDidNotCarryIt() {
        String value = unique("a-long-enough-value-");
        ADMIN.send("PUT", "secrets/" + name, json("{value: '%s', hosts: ['127.0.0.1']}", value))
                .ok();
        var memory = new FakeServer((_, exchange) -> FakeServer.send(
                exchange,
                200,
                "text/plain",
                value + " " + Base64.getEncoder().withoutPadding().encodeToString(value.getBytes(UTF_8))));
        assertThat(App.flow(
                                "{variables: [{name: 'out', type: 'json'}], nodes: [{id: 'get', type: 'http', url: '%s', into: 'out'}]}",
                                memory.url())
                        .result()
                        .at("/out/body")
                        .stringValue())
                .isEqualTo("[secret] [secret]");
        assertThat(ADMIN.items("audit?search=" + name).toString())
                .contains("secret.set")
                .doesNotContain(value);
    }

    @Test
    void aNewValueKeepsItsHostsUnlessOthersAreGiven() {
        ADMIN.send("PUT", "secrets/" + name, "{value: 'x', hosts: ['a.example'], sharedWith: ['@ada']}")
                .ok();
        assertThat(ADMIN.send("PUT", "secrets/" + name, "{value: 'y'}")
                        .ok()
                        .asObject()
                        .retain("hosts", "sharedWith"))
                .isEqualTo(json("{hosts: ['a.example'], sharedWith: ['@ada']}"));
        assertThat(ADMIN.send("PUT", "secrets/" + name, "{value: 'y', hosts: []}")
                        .ok()
                        .path("hosts"))
                .isEmpty();
    }

    @Test
    void aSecretWithoutHostsIsRefusedWhereABindingChoosesTheHost() {
        String action =
                "{params: [{name: 'to', type: 'string'}], nodes: [{id: 'send', type: 'http', url: '%s', headers: {Key: {secret: '%s'}}}]}";
        ADMIN.send("PUT", "secrets/" + name, "{value: 'x'}").ok();
        for (String url : List.of("{{ to }}", "https://shop.example{{ to }}"))
            assertThat(App.refusal(action, url, name))
                    .singleElement()
                    .asString()
                    .startsWith("nodes/0/url: The secret");
        App.flow(action, "https://shop.example/{{ to }}", name);
        ADMIN.send("PUT", "secrets/" + name, "{value: 'x', hosts: ['shop.example']}")
                .ok();
        App.flow(action, "{{ to }}", name);
    }

    @Test
    void aSecretIsRefusedInAnAnswerAndInParams() {
        assertThat(App.refusal("""
            {params: [{name: 'key', type: 'json'}], nodes: [{id: 'answer', type: 'respond', body: {key: {secret: 'KEY'}}},
              {id: 'again', type: 'runAction', action: 'main', params: {key: {secret: 'KEY'}}}]}"""))
                .satisfiesExactly(
                        first -> assertThat(first).contains("never sent to a caller"),
                        second -> assertThat(second).contains("can't be passed to an action"));
    }

    @Test
    void hostsChangeOnlyWithTheValue() {
        ADMIN.send("PUT", "secrets/" + name, "{value: 'x', hosts: ['a.example']}")
                .ok();
        ADMIN.send("PUT", "secrets/" + name, "{hosts: ['b.example']}").is(422);
        ADMIN.send("PATCH", "secrets/" + name, "{hosts: ['b.example']}").is(422);
        assertThat(ADMIN.send("PATCH", "secrets/" + name, "{sharedWith: ['@ada']}")
                        .ok()
                        .asObject()
                        .retain("hosts", "sharedWith"))
                .isEqualTo(json("{hosts: ['a.example'], sharedWith: ['@ada']}"));
    }

    @Test
    void rotationSealsWithTheNewKeyWhatThePreviousOneHadSealed() throws IOException, GeneralSecurityException {
        Client ada = App.user();
        User owner = App.bean(Users.class).find(ada.name()).orElseThrow();
        Database database = App.bean(Database.class);
        String ours = App.bean(Settings.class).keyMaterial();
        Cluster cluster = App.bean(Cluster.class);
        var before = new Secrets(
                database,
                cluster,
                new MasterKey(Settings.from(App.environment(Map.of("SLUICE_SECRET_KEY", "the old key")))));
        before.put(owner, true, name, new Secrets.Secret("kept", List.of("a.example"), List.of()));
        assertThat(Json.spliced(ADMIN.get("master-key").ok().path("unreadable")))
                .contains(name);
        User admin = App.bean(Users.class).admin();
        var both = new MasterKey(Settings.from(
                App.environment(Map.of("SLUICE_SECRET_KEY", ours, "SLUICE_PREVIOUS_SECRET_KEY", "the old key"))));
        var during = new MasterKeyRotation(database, cluster, both);
        assertThat(new Secrets(database, cluster, both).revealFor(owner.id(), name, URI.create("https://a.example")))
                .isEqualTo("kept");
        assertThat(List.of(
                        during.sealing(admin).previous(), during.rotate(admin).previous()))
                .containsExactly(1, 0);
        assertThat(App.bean(Secrets.class).revealFor(owner.id(), name, URI.create("https://a.example")))
                .isEqualTo("kept");
    }

    @Test
    void aHostHeaderCannotLeadASecretToAnotherSite() {
        var shared = new FakeServer((_, exchange) -> FakeServer.send(exchange, 200, "text/plain", ""));
        ADMIN.send("PUT", "secrets/" + name, "{value: 'for one site', hosts: ['127.0.0.1']}")
                .ok();
        assertThat(App.flow(
                                "{nodes: [{id: 'get', type: 'http', url: '%s', headers: {host: 'other.example', Key: {secret: '%s'}}}]}",
                                shared.url(), name)
                        .error())
                .startsWith("permission: ")
                .contains("other.example");
        assertThat(shared.received()).isEmpty();
    }
}
