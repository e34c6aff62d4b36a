package dev.sluice.nodes.data;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.data.FileContent;
import dev.sluice.data.text.Markdown;
import dev.sluice.data.text.PlainText;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.FakeServer;
import dev.sluice.testing.FinishedRun;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.awt.Rectangle;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import org.apache.pdfbox.Loader;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.interactive.action.PDActionURI;
import org.apache.pdfbox.pdmodel.interactive.annotation.PDAnnotationLink;
import org.apache.pdfbox.text.PDFTextStripperByArea;
import org.dhatim.fastexcel.reader.ReadableWorkbook;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

class MadeFilesTest {
    private static final String FILES = App.objectClass("{file: true}");

    private static TestFlow making(String settings) {
        return App.flow("""
                {params: [{name: 'given', type: 'json'}], dataSources: [{name: 's', class: '%s'}], returns: ['s'],
                 nodes: [{id: 'c', type: 'createFile', dataSource: 's', %s}, {id: 'p', type: 'persistObjects', dataSources: ['s']}]}""", FILES, settings);
    }

    private static byte[] made(String settings, JsonNode given) {
        JsonNode file = making(settings)
                .result(Json.object().set("given", given).toString())
                .at("/s/0");
        return ADMIN.get("classes/%s/objects/%s/content"
                        .formatted(FILES, file.path("id").stringValue()))
                .response()
                .body();
    }

    private static String pdfText(byte[] pdf) {
        return PlainText.whole(new FileContent("a.pdf", "application/pdf", pdf), 100_000);
    }

    @Test
    void csvHasEveryKeyAndNoFormula() {
        JsonNode rows = json("[{'=a': '=1+1', n: -5.50}, {n: '-5', more: [1, 2]}, {'=a': 'x;=cmd|y'}]");
        assertThat(made("name: 'a.csv', rows: '{{ given }}'", rows))
                .asString(UTF_8)
                .isEqualTo("\uFEFF'=a,n,more\r\n'=1+1,-5.50,\r\n\"\",-5,\"[1,2]\"\r\n\"x;=cmd|y\",\"\",\"\"\r\n");
        assertThat(made(
                        "name: 'a.TSV', rows: '{{ given }}', columns: ['b', 'a'], byteOrderMark: false",
                        json("{columns: ['a', 'b', 'c'], rows: [[1, 2, 3]]}")))
                .asString(UTF_8)
                .isEqualTo("b\ta\r\n2\t1\r\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"a.csv", "a.xlsx"})
    void anyTextComesBackAsItWas(String name) {
        List<String> pieces = List.of(
                "=",
                "+",
                "-",
                "@",
                "'",
                "\"",
                ",",
                ";",
                "\t",
                "\n",
                "\r\n",
                "0",
                "1",
                "å",
                "😀",
                "_x0041_",
                "\u0007",
                "<&>",
                "a b",
                "TRUE",
                "1e5",
                "2026-01-02");
        var random = new Random(23);
        ArrayNode rows = Json.array();
        for (int i = 0; i < 400; i++) {
            String text = random.ints(1 + random.nextInt(4), 0, pieces.size())
                    .mapToObj(pieces::get)
                    .collect(joining())
                    .strip();
            rows.addObject().put("id", "r" + i).put("text", text.isEmpty() ? null : text);
        }
        assertThat(Json.parse(ReadFileTest.read(
                                name, made("name: '%s', rows: '{{ given }}'".formatted(name), rows), "as: 'rows'"))
                        .values())
                .containsExactlyElementsOf(rows.values());
    }

    @Test
    void aWorkbookHasNumbersDatesAndTextAsSuch() throws IOException {
        byte[] workbook = made(
                "name: 'a.xlsx', rows: '{{ given }}'",
                json("[{zip: '0150', note: '=1+1', n: 7.5, big: 9007199254740993, on: '2026-05-17', ok: false}]"));
        try (var read = new ReadableWorkbook(new ByteArrayInputStream(workbook))) {
            assertThat(read.getFirstSheet().read().get(1).stream()
                            .map(cell -> cell.getType() + " " + cell.getRawValue()))
                    .containsExactly(
                            "STRING 0150",
                            "STRING =1+1",
                            "NUMBER 7.5",
                            "STRING 9007199254740993",
                            "NUMBER 46159.0",
                            "BOOLEAN 0");
        }
        assertThat(making("name: 'a.xlsx', rows: [{note: '{{ given }}'}]")
                        .error(ADMIN, "{given: '%s'}".formatted("x".repeat(32_768))))
                .startsWith("limit: a.xlsx: Row 2, column \"note\" has more than the 32,767 characters");
    }

    @Test
    void aPdfIsMarkdownInWhichABindingStaysText() throws IOException {
        var picture = new FakeServer((_, exchange) -> FakeServer.send(exchange, 200, "image/png", ""));
        String markdown =
                "# Łódź {{ given.name }}\n\n| Item | Sum |\n| --- | --: |\n| {{ given.name }} | 5 € |\n\n{{ given.body }}\n\n[Pay](https://pay.example/{{ given.n }}) [Run](javascript:x)";
        byte[] pdf = made(
                "name: 'a.pdf', content: " + Json.text(markdown),
                Json.object()
                        .put("name", "*A* | [b](https://x.example)")
                        .put("n", 7)
                        .put("body", "- **Bold** ![A logo](%s) <img src='%1$s'> 📊".formatted(picture.url())));

        assertThat(pdfText(pdf))
                .contains("Łódź *A* |", "*A* | [b](https://x.example) 5 €", "Bold A logo <img", "1 / 1")
                .doesNotContain("**");
        assertThat(picture.received()).isEmpty();
        try (PDDocument document = Loader.loadPDF(pdf)) {
            assertThat(document.getPage(0).getAnnotations())
                    .map(link -> ((PDActionURI) ((PDAnnotationLink) link).getAction()).getURI())
                    .containsExactly("https://pay.example/7");
        }
    }

    @Test
    void aPdfLosesNoLetterAndNoColumn() throws IOException {
        assertThat(making("name: 'a.pdf', content: 'To 東京'").error())
                .contains("No font here has the letter \"東\"", "SLUICE_PDF_FONT");
        String table =
                "|%s\n|%s\n|%s".formatted("Heading|".repeat(14), "-|".repeat(14), "QQQQQQQQQQQQQQQQQQQQ|".repeat(14));
        try (PDDocument document = Loader.loadPDF(made(
                "name: 'a.pdf', content: '{{ given }}'",
                Json.of(table + "\n\n" + "Q".repeat(300) + "\n\n    " + "Q".repeat(200))))) {
            var onPage = new PDFTextStripperByArea();
            onPage.addRegion("page", new Rectangle(595, 842));
            onPage.extractRegions(document.getPage(0));
            assertThat(onPage.getTextForRegion("page").replaceAll("[^Q]", "")).hasSize(14 * 20 + 500);
        }
        assertThat(making("name: 'a.pdf', content: '{{ given }}'")
                        .error(ADMIN, "{given: '%s x'}".formatted(">".repeat(5_000))))
                .contains("nested too deeply");
    }

    @Test
    void textNeverGetsTheNameOfAnotherFormat() {
        String action =
                "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'c', type: 'createFile', dataSource: 's', %s}]}";
        assertThat(App.refusal(action, FILES, "name: 'r.xlsx', content: 'a,b'"))
                .singleElement()
                .asString()
                .endsWith("Give rows in place of content.");
        assertThat(App.refusal(action, FILES, "name: 'r.txt', rows: []"))
                .singleElement()
                .asString()
                .contains("Rows make a .csv, .tsv or .xlsx file");
        assertThat(App.refusal(action, FILES, "name: 'r.txt'"))
                .containsExactly("nodes/0/content: Give either content or rows.");
        assertThat(making("name: '{{ given }}', content: 'Hi'").error(ADMIN, "{given: 'r.docx'}"))
                .contains("which nothing could open");
        assertThat(making("name: 'a.csv', rows: '{{ given }}'").error(ADMIN, "{given: [{}, 1]}"))
                .contains("Item 2 of rows must be an object");
    }

    @Test
    void aReplayComparesWhatAWorkbookIsMadeOf() {
        TestFlow flow = making("name: 'a.xlsx', rows: [{n: 1}]");
        FinishedRun run = FinishedRun.of(flow.run());
        assertThat(run.replay("1").path("same").booleanValue()).isTrue();
        flow.edit("nodes/0/rows/0/n", Json.of(2));
        assertThat(run.replay("draft").at("/difference/node").stringValue()).isEqualTo("c");
    }

    @Test
    void aColumnThatNoRowHasIsPointedOut() {
        TestFlow flow = making("name: 'a.csv', rows: '{{ given }}', columns: ['a', 'b']");
        assertThat(flow.error(ADMIN, "{given: {columns: ['a'], rows: [[1]]}}"))
                .contains("The query has no column \"b\".");
        assertThat(Documents.each(Json.of(ADMIN.events(flow.run(ADMIN, "{given: [{a: 1}]}"), "warning")), "message"))
                .containsExactly("a.csv has an empty column, as no row has the key \"b\".");
    }

    @Test
    void inAPdfAListAloneOnItsLineIsATableOfPlainText() {
        String settings = "name: 'a.pdf', content: 'Orders\\n{{ given }}\\nThe end'";

        assertThat(pdfText(made(settings, json("[{who: 'A | B *c*', sum: 19.90}, {sum: 7, '#': 'x'}]")))
                        .lines()
                        .map(String::strip))
                .containsSubsequence("Orders", "who sum #", "A | B *c* 19.90", "7 x", "The end");
        assertThat(pdfText(made(settings, json("{columns: ['n'], rows: [[1]]}")))
                        .lines()
                        .map(String::strip))
                .containsSubsequence("n", "1");
        assertThat(pdfText(made(
                        "name: 'a.pdf', content: '{{ given[0] }}\\n\\nFor {{ given[1] }}'",
                        Json.of(List.of(Markdown.place(0), "Ada")))))
                .contains("For Ada");
        assertThat(pdfText(made(settings, json("[]")))).doesNotContain("[");
    }

    @Test
    void aRehearsedFileCanBeOpenedByWhoeverMaySeeItsChanges() {
        FinishedRun run = FinishedRun.rehearsalOf(making("name: 'a.pdf', content: 'Dear Ada'"));
        String content = "runs/%s/changes/%s/content"
                .formatted(
                        run.id(),
                        ADMIN.items("runs/%s/changes".formatted(run.id()))
                                .at("/0/id")
                                .stringValue());

        Client.Answer file = ADMIN.get(content);

        assertThat(pdfText(file.response().body())).contains("Dear Ada");
        assertThat(file.header("Content-Disposition")).contains("attachment", "a.pdf");
        assertThat(App.user("builder").get(content).status()).isEqualTo(404);
        run.post("commit").ok();
        assertThat(ADMIN.get(content).status()).isEqualTo(404);
    }
}
