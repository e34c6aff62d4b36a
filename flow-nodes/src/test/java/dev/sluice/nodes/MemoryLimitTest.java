package dev.sluice.nodes;

import static dev.sluice.testing.App.ADMIN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.sluice.data.text.Pdf;
import dev.sluice.run.live.LiveRun;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Crash;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.LittleMemory;
import dev.sluice.testing.TestFlow;
import dev.sluice.testing.Waits;
import dev.sluice.value.Json;
import dev.sluice.value.memory.MemoryBudget;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.pdfbox.cos.COSName;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;
import org.apache.pdfbox.pdmodel.common.PDStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/** What callers see when a server's memory is too little, or is taken. */
class MemoryLimitTest {
    /** 20 MB in all. */
    private static final String LARGE = largeClass();

    private static final String READ = "{id: 'r', type: 'readObjects', dataSource: 's'}";
    private static final String TOO_LARGE = "needs more than the \\d+ MB of memory that this server allows it";

    private static String largeClass() {
        String name = App.objectClass("{properties: [{name: 'body', type: 'string'}]}");
        ADMIN.send(
                        "POST",
                        "classes/" + name + "/import",
                        ("body\n" + ("x".repeat(100_000) + "\n").repeat(200)).getBytes(UTF_8))
                .ok();
        return name;
    }

    private static TestFlow over(String objectClass, String nodes) {
        return App.flow(
                "{variables: [{name: 'out', type: 'json'}], dataSources: [{name: 's', class: '%s'}], nodes: [%s]}",
                objectClass, nodes);
    }

    private static Client.Answer sendSmallValues(TestFlow flow) {
        return ADMIN.post(
                flow.runs(), Map.of("params", Map.of("rows", Collections.nCopies(100_000, Map.of("x", 1.5)))));
    }

    @Test
    void aBodyCountsAsWhatItParsesTo() {
        TestFlow flow = App.flow("{params: [{name: 'rows', type: 'json'}]}");
        try (var _ = LittleMemory.atMost(20)) {
            assertThat(sendSmallValues(flow).refused(413)).containsPattern("This request " + TOO_LARGE);
        }
        try (var _ = LittleMemory.taken()) {
            Client.Answer refused = sendSmallValues(flow);
            assertThat(refused.refused(429)).contains("memory budget");
            assertThat(refused.header("Retry-After")).isEqualTo("5");
            assertThat(flow.run().path("status").stringValue()).isEqualTo("succeeded");
            ADMIN.get("/actuator/health").ok();
        }
        assertThat(flow.allRuns()).hasSize(1);
        assertThat(sendSmallValues(flow).ok().path("status").stringValue()).isEqualTo("succeeded");
    }

    @Test
    void aReadThatCouldNeverFitThrowsLimitAndAFlowCanCatchIt() {
        TestFlow plain = over(LARGE, READ);
        TestFlow catching = over(
                LARGE,
                "{id: 't', type: 'try', nodes: [%s], catch: [{id: 'c', type: 'setVariable', variable: 'out', value: '{{ $error.code }}'}]}"
                        .formatted(READ));
        try (var _ = LittleMemory.atMost(20)) {
            assertThat(plain.error())
                    .contains("limit: This reads too much of " + LARGE)
                    .containsPattern("This run " + TOO_LARGE);
            assertThat(catching.result().path("out").stringValue()).isEqualTo("limit");
            assertThat(ADMIN.get("classes/" + LARGE + "/objects?limit=1000").refused(413))
                    .containsPattern(TOO_LARGE);
            assertThat(ADMIN.get("classes/" + LARGE + "/export").text().lines())
                    .as("An export takes smaller pages")
                    .hasSize(201);
        }
    }

    @Test
    void aReadWaitsItsTurnWithoutAConnectionAndCanBeCancelledMeanwhile() {
        TestFlow flow =
                over(LARGE, READ + ", {id: 'n', type: 'setVariable', variable: 'out', value: '{{ s.length }}'}");
        JsonNode patient;
        try (var _ = LittleMemory.taken()) {
            JsonNode cancelled = flow.start();
            LittleMemory.untilOneWaits();
            Awaitility.await().until(() -> App.bean(Database.class).pool().inUse() == 0);
            ADMIN.post("runs/" + cancelled.path("id").stringValue() + "/cancel", null)
                    .ok();
            ADMIN.until("cancelled", cancelled);
            patient = flow.start();
            LittleMemory.untilOneWaits();
        }
        assertThat(ADMIN.until("succeeded", patient).at("/result/out").intValue())
                .isEqualTo(200);
    }

    @Test
    void aSaveThatMustWaitIsRolledBackAndMadeOnce() {
        String things = App.objectClass(
                "{properties: [{name: 'body', type: 'string'}, {name: 'count', type: 'integer'}]}",
                "{count: 0, body: '%s'}".formatted("x".repeat(5_000_000)));
        var gate = new CountDownLatch(1);
        var server =
                new FakeServer(FakeTurn.after(gate, (_, exchange) -> FakeServer.send(exchange, 200, "text/plain", "")));
        TestFlow flow = over(things, READ + """
                , {id: 'u', type: 'updateObjects', dataSource: 's', values: {count: {add: 1}}}, {id: 'h', type: 'http', url: '%s'},
                  {id: 'p', type: 'persistObjects', dataSources: ['s']}""".formatted(server.url()));
        JsonNode run = flow.start();
        Awaitility.await().until(() -> !server.received().isEmpty());
        // It has 5 MB, so it may take a few kB more and no MB.
        try (var other = MemoryBudget.HEAP.forTask()) {
            other.add(MemoryBudget.HEAP.capacity() - MemoryBudget.HEAP.used() - (50 << 20));
            gate.countDown();
            LittleMemory.untilOneWaits();
            Awaitility.await().until(() -> App.bean(Database.class).pool().inUse() == 0);
        }
        ADMIN.until("succeeded", run);
        assertThat(ADMIN.objects(things).at("/0/count").intValue()).isEqualTo(1);
        assertThat(ADMIN.post("runs/" + run.path("id").stringValue() + "/replay", "{}")
                        .ok()
                        .path("same")
                        .booleanValue())
                .isTrue();
    }

    @Test
    void aLoopNeedsOnlyWhatItHoldsAtATime() {
        TestFlow flow = over(LARGE, """
                {id: 'e', type: 'forEach', items: %s, nodes: [{id: 'r', type: 'readObjects', dataSource: 's', limit: 10, offset: '{{ item }}'},
                 {id: 'k', type: 'setVariable', variable: 'out', value: '{{ s }}'}]}, {id: 'z', type: 'setVariable', variable: 'out', value: 1}""".formatted(
                        Json.text(IntStream.range(0, 60).map(i -> i * 3).toArray())));
        try (var _ = LittleMemory.atMost(20)) {
            assertThat(flow.result().path("out").intValue()).isEqualTo(1);
        }
    }

    @Test
    void whatALoopGathersCounts() {
        TestFlow flow = over(
                LARGE,
                "{id: 'e', type: 'forEach', items: %s, nodes: [{id: 'r', type: 'readObjects', dataSource: 's', limit: 10, offset: '{{ item }}', append: true}]}"
                        .formatted(Json.text(
                                IntStream.range(0, 20).map(i -> i * 10).toArray())));
        try (var _ = LittleMemory.atMost(15)) {
            assertThat(flow.error()).containsPattern("limit: This run " + TOO_LARGE);
        }
    }

    @Test
    void anEndpointSaysThatItWasMemoryAndNoMore() {
        String path = Documents.unique("hook");
        App.flow(
                "{triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}], dataSources: [{name: 's', class: '%s'}], nodes: [%s]}",
                path, LARGE, READ);
        try (var _ = LittleMemory.atMost(20)) {
            assertThat(ADMIN.post("/hooks/" + path, "{}").refused(500))
                    .isEqualTo("The run needed more memory than this server could give it.");
        }
    }

    @Test
    void filesGoInAndOutWithoutBeingHeld() {
        String files = App.objectClass("{file: true}");
        String path = Documents.unique("hook");
        App.flow(
                "{triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}], dataSources: [{name: 's', class: '%s', input: true}], nodes: [{id: 'p', type: 'persistObjects', dataSources: ['s']}]}",
                path, files);
        byte[] content = new byte[(20 << 20) + 1];
        new Random(1).nextBytes(content);
        try (var _ = LittleMemory.atMost(8)) {
            ADMIN.upload(files, "a.bin", content).ok();
            ADMIN.postForm("/hooks/" + path, "s", "b.bin", content).ok();
            assertThat(Documents.each(ADMIN.objects(files), "id"))
                    .hasSize(2)
                    .allMatch(id -> Arrays.equals(
                            ADMIN.get("classes/%s/objects/%s/content".formatted(files, id))
                                    .response()
                                    .body(),
                            content));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aWaitingRunThatNoLongerFitsFailsAndSaysWhy(boolean isInParams) {
        TestFlow flow = App.flow(
                "{params: [{name: 'given', type: 'string'}], dataSources: [{name: 's', class: '%s'}], nodes: [%s {id: 'a', type: 'approval', message: 'Go on?'}]}",
                LARGE, isInParams ? "" : READ + ",");
        JsonNode run = ADMIN.post(
                        flow.runs(), Map.of("params", Map.of("given", "x".repeat(isInParams ? 12_000_000 : 1))))
                .is(202);
        JsonNode approval = Waits.forApprovals(ADMIN, run, 1).getFirst();
        try (var _ = LittleMemory.atMost(10)) {
            Waits.answer(ADMIN, approval, "{approve: true}").ok();
            assertThat(ADMIN.until("failed", run).at("/error/message").stringValue())
                    .containsPattern("To be resumed, this run " + TOO_LARGE);
        }
    }

    @Test
    void suchARunKeepsNoLogIfItsLogsAreOff() {
        TestFlow flow = App.flow(
                "{logs: false, dataSources: [{name: 's', class: '%s'}], nodes: [%s, {id: 'a', type: 'approval', message: 'Go on?'}]}",
                LARGE, READ);
        JsonNode run = ADMIN.post(flow.runs(), "{}").is(202);
        JsonNode approval = Waits.forApprovals(ADMIN, run, 1).getFirst();
        try (var _ = LittleMemory.atMost(10)) {
            Waits.answer(ADMIN, approval, "{approve: true}").ok();
            ADMIN.until("failed", run);
        }
        assertThat(ADMIN.events(run, ".*")).isEmpty();
    }

    @Test
    void aQuoteThatIsNeverClosedIsNamedAndNotHeld() {
        try (var _ = LittleMemory.atMost(30)) {
            assertThat(ADMIN.send(
                                    "POST",
                                    "classes/" + LARGE + "/import",
                                    ("body\nfirst\n\"second\n" + "more\n".repeat(2_000_000)).getBytes(UTF_8))
                            .refused(413))
                    .startsWith("The row after row 2 is too long, or has a quote that is not closed.");
        }
    }

    @Test
    void aWorkbookThatIsFormattedFarDownTakesLittle() throws IOException {
        var plain = new ByteArrayOutputStream();
        try (var workbook = new org.dhatim.fastexcel.Workbook(plain, "test", "1.0")) {
            var sheet = workbook.newWorksheet("One");
            sheet.value(0, 0, "body");
            sheet.value(1, 0, "first");
        }
        // As Excel writes them.
        String emptyRows = IntStream.range(3, 200_000)
                .mapToObj("<row r=\"%d\" ht=\"15\" customHeight=\"1\"/>"::formatted)
                .collect(joining());
        var formatted = new ByteArrayOutputStream();
        try (var from = ZipFile.builder().setByteArray(plain.toByteArray()).get();
                var to = new ZipOutputStream(formatted)) {
            for (var part : Collections.list(from.getEntries())) {
                to.putNextEntry(new ZipEntry(part.getName()));
                to.write(new String(from.getInputStream(part).readAllBytes(), UTF_8)
                        .replace("</sheetData>", emptyRows + "</sheetData>")
                        .getBytes(UTF_8));
            }
        }
        String name = App.objectClass("{properties: [{name: 'body', type: 'string'}]}");
        try (var _ = LittleMemory.atMost(40)) {
            assertThat(ADMIN.post("classes/" + name + "/import", formatted.toByteArray())
                            .ok()
                            .path("imported")
                            .intValue())
                    .isOne();
        }
    }

    @Test
    void aBranchThatWaitsKeepsNoOtherFromStartingWhileMemoryIsShort() {
        TestFlow flow = App.flow("""
                {nodes: [{id: 'p', type: 'parallel', branches: [[{id: 'a', type: 'approval', message: 'First?'}], [{id: 'b', type: 'approval', message: 'Second?'}]]}]}""");
        try (var _ = LittleMemory.taken()) {
            JsonNode run = flow.start();
            assertThat(Waits.forApprovals(ADMIN, run, 2)).hasSize(2);
            ADMIN.post("runs/" + run.path("id").stringValue() + "/cancel", null).ok();
            ADMIN.until("cancelled", run);
        }
    }

    @Test
    void aPdfThatUnpacksToTooMuchIsRefused() throws IOException {
        var pdf = new ByteArrayOutputStream();
        try (var document = new PDDocument()) {
            var page = new PDPage();
            var spaces = new PDStream(
                    document, new ByteArrayInputStream(" ".repeat(20 << 20).getBytes(UTF_8)), COSName.FLATE_DECODE);
            page.setContents(List.of(spaces, spaces));
            document.addPage(page);
            document.save(pdf);
        }
        try (var _ = new MemoryBudget(20 << 20).forTask().enter()) {
            assertThatThrownBy(() -> Pdf.check(pdf.toByteArray(), true))
                    .hasMessageStartingWith("This task needs more than the 16 MB");
        }
    }

    @Test
    void aRunGivesBackAllItsMemory() {
        TestFlow flow = over(LARGE, READ + ", {id: 'z', type: 'sleep', seconds: 0}");
        LiveRun run = Crash.start(flow, Json.object(), _ -> {});
        Crash.resumed(run);
        Awaitility.await().until(() -> run.memory().used() == 0);
    }
}
