package dev.sluice.data.sheet;

import static dev.sluice.server.jooq.Tables.RUNS;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.Criteria;
import dev.sluice.data.DataGate;
import dev.sluice.data.DirectObjects;
import dev.sluice.server.BufferedDownload;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class ExportTest {
    private static final int ROWS = 2_500;

    private static String filled(String text) {
        String things = App.objectClass("{properties: [{name: 'n', type: 'integer'}, {name: 'text', type: 'string'}]}");
        String csv = IntStream.range(0, ROWS).mapToObj(n -> n + "," + text).collect(joining("\n", "n,text\n", ""));
        ADMIN.send("POST", "classes/" + things + "/import", csv.getBytes(UTF_8), "Content-Type", "text/csv")
                .ok();
        return things;
    }

    private static DirectObjects objects(String things) {
        return App.bean(DataGate.class)
                .directly(
                        App.bean(Users.class).admin(),
                        App.bean(Catalog.class).snapshot().schema(),
                        things);
    }

    private static void changeAType(String things) {
        ADMIN.apply(
                        "classes",
                        json(
                                "{name: '%s', properties: [{name: 'n', type: 'string'}, {name: 'text', type: 'string'}]}",
                                things))
                .ok();
    }

    @Test
    void whatChangesWhileItIsReadIsNotInIt() {
        String things = filled("a");
        String last = "classes/%s/objects/%s"
                .formatted(
                        things,
                        objects(things)
                                .range(Criteria.ALL, ROWS - 1, 1)
                                .getFirst()
                                .path("id")
                                .stringValue());
        List<Integer> read = new ArrayList<>();

        objects(things)
                .forEachPage(
                        Criteria.ALL,
                        (page, _) -> page.forEach(object -> {
                            if (read.isEmpty()) {
                                ADMIN.send("DELETE", last, null).ok();
                                ADMIN.post("classes/" + things + "/objects", "{n: -1}")
                                        .ok();
                            }
                            read.add(object.path("n").intValue());
                        }));

        assertThat(read).isEqualTo(IntStream.range(0, ROWS).boxed().toList());
    }

    @Test
    void aReaderWhoStallsHoldsUpNoClassChangeAndStillGetsEveryRow() throws Exception {
        String things = filled("x".repeat(4_000));
        try (HttpClient http = HttpClient.newHttpClient()) {
            HttpResponse<InputStream> answer = http.send(
                    HttpRequest.newBuilder(URI.create(App.ADDRESS + "/api/v1/classes/" + things + "/export"))
                            .header("Authorization", "Bearer " + ADMIN.key())
                            .build(),
                    HttpResponse.BodyHandlers.ofInputStream());

            changeAType(things);

            byte[] csv = answer.body().readAllBytes();
            assertThat(answer.headers().firstValueAsLong("Content-Length")).hasValue(csv.length);
            assertThat(new String(csv, UTF_8).lines().count()).isEqualTo(ROWS + 1);
        }
    }

    @Test
    void oneThatFailsHasSentNothing() {
        String things = App.objectClass(
                "{properties: [{name: 'n', type: 'integer'}, {name: 'text', type: 'string'}]}", "{n: 1}");
        DirectObjects outdated = objects(things);
        changeAType(things);

        assertThatThrownBy(() -> BufferedDownload.of(
                        out -> SheetExport.to(out, SheetExport.Format.CSV, outdated, Criteria.ALL, Map.of())))
                .hasMessageContaining("The class was changed");
    }

    @Test
    void aStreamThatFailsAfterItsFirstByteIsBrokenOff() {
        JsonNode run =
                App.flow("{nodes: [{id: 'nap', type: 'sleep', seconds: 3600}]}").run();
        UUID id = UUID.fromString(run.path("id").stringValue());
        Stream<JsonNode> events = ADMIN.stream("GET", "runs/" + id + "/events", null);

        App.bean(Database.class).sql().deleteFrom(RUNS).where(RUNS.ID.eq(id)).execute();

        assertThatThrownBy(events::toList).isInstanceOf(UncheckedIOException.class);
    }

    @Test
    void aWorkbookImportsAgainWithItsValues() {
        String settings =
                "{properties: [{name: 'note', type: 'string'}, {name: 'sum', type: 'decimal'}, {name: 'on', type: 'date'}, {name: 'at', type: 'datetime'}, {name: 'ok', type: 'boolean'}, {name: 'tags', type: 'string', list: true}]}";
        String from = App.objectClass(
                settings,
                "{note: '=1+1', sum: 0.1234567890123456789, on: '2026-05-17', at: '2026-05-17T10:00:00Z', ok: true, tags: ['a', 'b']}",
                "{note: \"'@x\", sum: -7.5, on: '1815-12-10', ok: false}");
        Client.Answer workbook = ADMIN.get("classes/" + from + "/export?format=xlsx");
        assertThat(workbook.header("Content-Disposition")).contains(from + ".xlsx");
        assertThat(workbook.header("Content-Type")).endsWith("spreadsheetml.sheet");
        String to = App.objectClass(settings);
        ADMIN.send("POST", "classes/" + to + "/import", workbook.response().body())
                .ok();
        assertThat(ADMIN.get("classes/" + to + "/export").text())
                .isEqualTo(ADMIN.get("classes/" + from + "/export").text());
        assertThat(ADMIN.get("classes/" + from + "/export?format=pdf").refused(422))
                .contains("csv", "xlsx");
    }
}
