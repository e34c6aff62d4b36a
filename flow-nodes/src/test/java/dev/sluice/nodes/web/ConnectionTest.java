package dev.sluice.nodes.web;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeMcp;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTokens;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

class ConnectionTest {
    private static final String KEY = "MARKER-0123456789/key";

    /** Quotes what it was sent. */
    static final FakeServer.Handler ECHO = (request, exchange) -> FakeServer.send(
            exchange,
            200,
            "application/json",
            Json.text(Map.of("target", request.target(), "headers", request.headers())));

    private final FakeTokens provider = new FakeTokens();
    private final FakeServer api = provider.guarding(ECHO);

    static TestFlow calling(String url, String connection, String settings) {
        JsonNode node = json("{id: 'h', type: 'http', url: '%s', connection: '%s', into: 'out'}", url, connection)
                .asObject()
                .setAll(json(settings).asObject());
        return App.flow("{runBy: ['staff'], variables: [{name: 'out', type: 'json'}], nodes: [%s]}", node);
    }

    static String connect(String settings, Object... values) {
        String name = unique("api");
        ObjectNode given = json(settings, values).asObject();
        given.putIfAbsent("hosts", json("['127.0.0.1']"));
        ADMIN.send("PUT", "connections/" + name, given).ok();
        return name;
    }

    static String sent(FakeServer server, String header) {
        return server.received().getLast().headers().getFirst(header);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            {type: 'key', key: '%s'}                         | Authorization | Bearer MARKER-0123456789/key
            {type: 'key', key: '%s', header: 'X-Key'}        | X-Key         | MARKER-0123456789/key
            {type: 'key', key: '%s', query: 'api_key'}       | target        | ?a=1&api_key=MARKER-0123456789%2Fkey
            {type: 'basic', username: 'å', password: '%s'}   | Authorization | Basic w6U6TUFSS0VSLTAxMjM0NTY3ODkva2V5
            {type: 'basic', username: '%s', password: 'X'}   | Authorization | Basic TUFSS0VSLTAxMjM0NTY3ODkva2V5Olg=
            """)
    void aKeyIsSentAndShownNowhere(String settings, String where, String expected) {
        var echo = new FakeServer(ECHO);
        String name = connect(settings, KEY);
        String result = calling(echo.url(), name, "{query: {a: 1}, headers: {'X-Other': 'X'}}")
                .result()
                .toString();
        assertThat(where.equals("target") ? echo.received().getFirst().target() : sent(echo, where))
                .isEqualTo(expected);
        assertThat(result).contains("[secret]", "[\"X\"]").doesNotContain("MARKER", expected);
        assertThat(ADMIN.get("connections/" + name).text()).doesNotContain("MARKER");
    }

    /** Works the signature out as AWS's guide says, with the path as S3 takes it. */
    @Test
    void anUploadToS3IsSigned() {
        var s3 = new FakeServer(ECHO);
        String name = connect(
                "{type: 'aws', region: 'eu-north-1', service: 's3', accessKeyId: 'AKID', secretAccessKey: '%s'}", KEY);
        calling(
                        s3.url() + "/a b.txt",
                        name,
                        "{method: 'PUT', query: {z: 'x y', a: 1}, headers: {'X-Amz-Acl': 'private'}, body: 'Hello'}")
                .result();

        String time = sent(s3, "X-Amz-Date");
        String scope = time.substring(0, 8) + "/eu-north-1/s3/aws4_request";
        String names = "content-type;host;x-amz-acl;x-amz-content-sha256;x-amz-date";
        String request = String.join(
                "\n",
                "PUT",
                URI.create(s3.url()).getPath() + "/a%20b.txt",
                "a=1&z=x%20y",
                Stream.of(names.split(";"))
                        .map(header -> header + ":" + sent(s3, header) + "\n")
                        .collect(joining()),
                names,
                DigestUtils.sha256Hex("Hello"));
        byte[] key = ("AWS4" + KEY).getBytes(UTF_8);
        for (String part : List.of(scope.split("/"))) key = new HmacUtils(HmacAlgorithms.HMAC_SHA_256, key).hmac(part);
        assertThat(sent(s3, "Authorization"))
                .isEqualTo(
                        "AWS4-HMAC-SHA256 Credential=AKID/%s, SignedHeaders=%s, Signature=%s",
                        scope,
                        names,
                        new HmacUtils(HmacAlgorithms.HMAC_SHA_256, key)
                                .hmacHex(String.join(
                                        "\n", "AWS4-HMAC-SHA256", time, scope, DigestUtils.sha256Hex(request))));
    }

    @Test
    void itSignsInOnlyAtItsHostsAndNeverInTheClear() {
        var echo = new FakeServer(ECHO);
        String name = connect("{type: 'key', key: '%s', hosts: ['shop.example']}", KEY);
        assertThat(calling(echo.url(), name, "{}").error())
                .isEqualTo(
                        "permission: The connection %s doesn't sign in at 127.0.0.1. Its hosts are shop.example.",
                        name);
        assertThat(calling("http://other.example", name, "{}").error()).contains("only over https");
        assertThat(calling(echo.url(), connect("{type: 'key', key: 'k'}"), "{headers: {host: 'other.example'}}")
                        .error())
                .endsWith("can't set the header Host.");
        assertThat(ADMIN.send(
                                "PUT",
                                "connections/" + name,
                                provider.settings("{tokenUrl: 'http://login.example/token'}"))
                        .refused(422))
                .contains("must begin with https://");
        assertThat(echo.received()).isEmpty();
        assertThat(ADMIN.send("PUT", "connections/" + name, "{type: 'key', key: 'k'}")
                        .refused(422))
                .contains("at least one host");
    }

    @Test
    void aBuilderNeedsItSharedAndPinsOnlyTheirOwnAccount() {
        Client builder = App.user("builder");
        String name = provider.connect("{}");
        Function<String, Client.Answer> save = account -> builder.apply(
                "flows",
                new TestFlow(unique("flow"))
                        .document(json(
                                "{nodes: [{id: 'h', type: 'http', url: '%s', connection: '%s', account: '%s'}]}",
                                api.url(), name, account)));
        assertThat(save.apply("caller").text()).contains("No admin has shared a connection called " + name);
        ADMIN.send("PUT", "connections/" + name, provider.settings("{sharedWith: ['@%s']}".formatted(builder.name())))
                .ok();
        assertThat(save.apply("@admin").text()).contains("Only its owner or an admin may pin");
        save.apply("@" + builder.name()).ok();
        assertThat(builder.get("connections/" + name).ok().path("definition").isNull())
                .isTrue();
    }

    @Test
    void anImportedApiAndAnMcpServerSignInByIt() {
        String name = provider.connect("{}");
        String flow = unique("shop");
        ADMIN.post(
                        "openapi/import?name=%s&operations=find&connection=%s".formatted(flow, name),
                        json(
                                "{openapi: '3.1.0', servers: [{url: '%s'}], paths: {'/orders': {get: {operationId: 'find'}}}}",
                                api.url()))
                .is(201);
        assertThat(ADMIN.post("flows/%s/actions/find/runs?version=draft".formatted(flow), "{}")
                        .ok()
                        .at("/result/result/target")
                        .stringValue())
                .isEqualTo("/orders");

        String server = FakeMcp.connect(
                provider.guarding(new FakeMcp()).url(),
                "{credentials: {type: 'connection', connection: '%s'}}".formatted(name));
        assertThat(ADMIN.items("mcp-servers/" + server + "/tools")).isNotEmpty();
        assertThat(provider.requests()).hasSize(1);
        assertThat(Documents.each(ADMIN.items("connections/" + name + "/uses"), "name"))
                .containsExactlyInAnyOrder(flow, server);
    }
}
