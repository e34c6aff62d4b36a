package dev.sluice.nodes.web;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.data.DataGate;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Crash;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.time.Instant;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class HttpFilesTest {
    private static final byte[] PICTURE = HexFormat.of().parseHex("89504e470d0a1a0a00ff80fe2d2d");

    private final String files = App.objectClass("{file: true, properties: [{name: 'topic', type: 'string'}]}");
    private final FakeServer target =
            new FakeServer((_, exchange) -> FakeServer.send(exchange, 200, "application/json", "{}"));

    private static FakeServer serving(byte[] content, String... headers) {
        return new FakeServer((_, exchange) -> {
            for (int i = 0; i < headers.length; i += 2)
                exchange.getResponseHeaders().set(headers[i], headers[i + 1]);
            exchange.sendResponseHeaders(200, 0);
            exchange.getResponseBody().write(content);
        });
    }

    private TestFlow flow(String nodes, Object... values) {
        return App.flow(
                "{variables: [{name: 'out', type: 'json'}], dataSources: [{name: 's', class: '%s'}], nodes: %s}",
                files, json("[" + nodes + "]", values));
    }

    private TestFlow saving(String url, String settings) {
        return flow(
                "{id: 'h', type: 'http', url: '%s', saveTo: 's', into: 'out', %s}, {id: 'p', type: 'persistObjects', dataSources: ['s']}",
                url, settings);
    }

    private TestFlow sending(String settings) {
        return flow(
                "{id: 'r', type: 'readObjects', dataSource: 's'}, {id: 'h', type: 'http', method: 'POST', url: '%s', files: 's', %s}",
                target.url(), settings);
    }

    private byte[] content(JsonNode file) {
        return ADMIN.get("classes/%s/objects/%s/content"
                        .formatted(files, file.path("id").stringValue()))
                .response()
                .body();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            /a%20b.png?v=1 | inline                                        | a b.png  | image/png
            /get           | attachment; filename="../../x.pdf"            | x.pdf    | application/pdf
            /get           | attachment; filename*=UTF-8''bl%C3%A5b%C3%A6r.csv | blåbær.csv | text/csv
            /              | attachment; filename                          | download | application/octet-stream
            """)
    void aDownloadIsNamedByItsAnswerOrItsAddress(String path, String disposition, String name, String type) {
        JsonNode file = saving(
                        serving(PICTURE, "Content-Disposition", disposition).url() + path, "method: 'GET'")
                .result()
                .at("/out/body");
        assertThat(file.deepCopy().asObject().retain("name", "mimeType"))
                .isEqualTo(json("{name: '%s', mimeType: '%s'}", name, type));
        assertThat(content(file)).isEqualTo(PICTURE);
    }

    @Test
    void aDownloadLosesASecretThatItQuotesAndAnErrorIsNoFile() {
        String secret = unique("KEY");
        ADMIN.send("PUT", "secrets/" + secret, "{value: 'quoted-in-a-download'}")
                .ok();
        JsonNode file = saving(
                        serving("Key: quoted-in-a-download.".getBytes(UTF_8)).url(),
                        "headers: {'X-Key': {secret: '%s'}}, saveAs: {name: 'a.txt', topic: 'keys'}".formatted(secret))
                .result()
                .at("/out/body");
        assertThat(content(file)).asString(UTF_8).isEqualTo("Key: [secret].");
        assertThat(file.path("name").stringValue() + file.path("topic").stringValue())
                .isEqualTo("a.txtkeys");

        var gone = new FakeServer((_, exchange) -> FakeServer.send(exchange, 404, "text/plain", "Gone"));
        assertThat(saving(gone.url(), "saveAs: 'b.txt'").error()).endsWith("answered 404.");
        assertThat(ADMIN.objects(files)).hasSize(1);
    }

    @Test
    void aDownloadMayBeAsLargeAsAnyFileAndNoLarger() {
        assertThat(flow(
                                "{id: 'h', type: 'http', url: '%s', saveTo: 's'}",
                                serving(new byte[(50 << 20) + 2]).url())
                        .error())
                .contains("50 MB");
        assertThat(saving(serving(new byte[33 << 20]).url(), "saveAs: 'big'")
                        .result()
                        .at("/out/body/size")
                        .intValue())
                .isEqualTo(33 << 20);
    }

    @Test
    void aFileIsTheBodyOrAPartBesideTheFields() {
        ADMIN.upload(files, "å.png", PICTURE).ok();
        sending("timeoutSeconds: 9").result();
        assertThat(target.received().getLast().bytes()).isEqualTo(PICTURE);
        assertThat(target.received().getLast().headers().getFirst("Content-Type"))
                .isEqualTo("image/png");

        ADMIN.upload(files, "b.txt", "Two".getBytes(UTF_8)).ok();
        assertThat(sending("timeoutSeconds: 9").error()).contains("This takes one file, and s has 2.");
        sending("body: {note: 'Hi'}, fileField: 'doc'").result();
        assertThat(lastForm()).isEqualTo("""
                --B
                Content-Disposition: form-data; name="note"
                Content-Type: text/plain; charset=UTF-8

                Hi
                --B
                Content-Disposition: form-data; name="doc"; filename="Ã¥.png"
                Content-Type: image/png

                %s
                --B
                Content-Disposition: form-data; name="doc"; filename="b.txt"
                Content-Type: text/plain

                Two
                --B--
                """.replace("\n", "\r\n").formatted(new String(PICTURE, ISO_8859_1)));
        sending("file: 'b.txt', body: {name: 'B'}, headers: {'Content-Type': 'multipart/related'}")
                .result();
        assertThat(lastForm())
                .startsWith("--B\r\nContent-Type: application/json; charset=UTF-8\r\n\r\n{\"name\":\"B\"}\r\n--B\r\n")
                .endsWith("Two\r\n--B--\r\n");
    }

    private String lastForm() {
        FakeServer.Received last = target.received().getLast();
        return new String(last.bytes(), ISO_8859_1)
                .replace(last.headers().getFirst("Content-Type").replaceFirst("multipart/.*; boundary=", ""), "B");
    }

    @Test
    void aDownloadThatIsSentOnIsRehearsedResumedAndReplayed() {
        TestFlow flow = flow("""
                {id: 'get', type: 'http', url: '%s/a.png', saveTo: 's'}, {id: 'p', type: 'persistObjects', dataSources: ['s']},
                {id: 'put', type: 'http', method: 'PUT', url: '%s', files: 's', body: {a: 1}, repeatable: true}, {id: 'r', type: 'respond', files: 's'}""", serving(PICTURE).url(), target.url());
        FinishedRun rehearsal = FinishedRun.rehearsalOf(flow);
        assertThat(rehearsal.preview().at("/calls/0/request/files")).isEqualTo(json("['a.png (14 bytes)']"));
        assertThat(target.received()).isEmpty();
        rehearsal.post("commit").ok();
        assertThat(content(ADMIN.objects(files).get(0))).isEqualTo(PICTURE);

        int commit = 1;
        for (JsonNode run; (run = Crash.afterCommit(commit, flow, Json.object()).orElse(null)) != null; commit++) {
            assertThat(lastForm()).contains(new String(PICTURE, ISO_8859_1));
            assertThat(ADMIN.objects(files)).hasSize(commit + 1);
            assertThat(FinishedRun.of(run).replay("1")).isEqualTo(json("{same: true, difference: null}"));
            target.received().clear();
        }
        assertThat(commit).isGreaterThan(2);
    }

    @Test
    void anEndpointAnswersWithAFileThatOutlastsItsObjectAndARepeat() {
        ADMIN.upload(files, "å.png", PICTURE).ok();
        String path = unique("get");
        TestFlow flow = App.flow("""
                {triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}], dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 's'},
                 {id: 'a', type: 'respond', files: 's'}, {id: 'd', type: 'deleteObjects', dataSource: 's'}]}""", path, files);
        for (int time = 0; time < 2; time++) {
            Client.Answer answer = ADMIN.send("POST", "/hooks/" + path, "{}", "Idempotency-Key", path);
            assertThat(answer.response().body()).isEqualTo(PICTURE);
            assertThat(answer.header("Content-Type")).isEqualTo("image/png");
            assertThat(answer.header("Content-Disposition"))
                    .startsWith("attachment")
                    .contains("%C3%A5.png");
            flow.untilRuns("succeeded");
            App.bean(DataGate.class).sweepFiles(Instant.now());
        }
        assertThat(ADMIN.objects(files)).isEmpty();
    }

    @Test
    void aDownloadThatARehearsalHoldsBackIsNoFile() {
        FinishedRun.rehearsalOf(saving(target.url(), "method: 'POST'"))
                .post("commit")
                .ok();
        assertThat(ADMIN.objects(files)).isEmpty();
    }

    @Test
    void anAnswerCannotTurnOtherTextIntoASheet() {
        assertThat(flow("""
                {id: 'c', type: 'createFile', dataSource: 's', name: 'a.txt', content: '=1+1'},
                {id: 'r', type: 'respond', files: 's', headers: {'Content-Disposition': 'attachment; filename="a.csv"'}}""").error()).contains("a.txt can't be sent as CSV");
    }

    @Test
    void anUploadWithoutAFileSendsNothing() {
        var api = new FakeServer((_, exchange) -> FakeServer.send(exchange, 200, "text/plain", "Taken."));

        String error = App.flow(
                        "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'h', type: 'http', method: 'POST', url: '%s', files: 's', body: {a: 1}}]}",
                        App.objectClass("{file: true}"), api.url())
                .error();

        assertThat(error).isEqualTo("validation: s has no file.");
        assertThat(api.received()).isEmpty();
    }
}
