package dev.sluice.nodes.agent.tool;

import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.FakeTurn.calls;
import static dev.sluice.testing.FakeTurn.says;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.Crash;
import dev.sluice.testing.FakeModel;
import dev.sluice.testing.FakeTurn;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class FilesToolTest {
    private static final int MB = 1 << 20;
    private static final byte[] PNG = HexFormat.of().parseHex("89504e470d0a1a0a0000000d49484452");

    private final String docs = App.objectClass(
            "{file: true, properties: [{name: 'topic', type: 'string'}, {name: 'owner', type: 'string', gdpr: 'personal'}]}");
    private FakeModel model;

    private TestFlow flow(String settings, FakeTurn... turns) {
        model = FakeModel.with(
                settings,
                Stream.concat(Stream.of(turns), Stream.of(says("Done."))).toArray(FakeTurn[]::new));
        return model.flow(
                "{limits: {maxConsecutiveFailures: 100}, tools: [{type: 'files', dataSource: 's', operations: ['list', 'read', 'create', 'replace', 'update', 'remove', 'persist']}]}",
                "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 's'}]}"
                        .formatted(docs));
    }

    private List<String> results(FakeTurn... turns) {
        flow("{}", turns).result();
        return model.results();
    }

    private static List<Boolean> failed(List<String> results) {
        return results.stream().map(result -> result.startsWith("Tool ")).toList();
    }

    private String upload(String name, byte[] content) {
        return ADMIN.upload(docs, name, content, "owner", "MARKER")
                .ok()
                .path("id")
                .toString();
    }

    private static FakeTurn each(String tool, Stream<String> inputs) {
        return calls(inputs.flatMap(input -> Stream.of(tool, input)).toArray(String[]::new));
    }

    private static FakeTurn reading(String... ids) {
        return each("read_file_s", Stream.of(ids).map(id -> "{id: " + id + "}"));
    }

    private static FakeTurn writing(IntStream sizes) {
        return each(
                "create_file_s", sizes.mapToObj(size -> "{name: 'a.txt', content: '%s'}".formatted("x".repeat(size))));
    }

    private static byte[] pdf(int pages) throws IOException {
        try (var document = new PDDocument()) {
            for (int page = 0; page < pages; page++) document.addPage(new PDPage());
            var bytes = new ByteArrayOutputStream();
            document.save(bytes);
            return bytes.toByteArray();
        }
    }

    private List<String> stored() {
        return ADMIN.objects(docs)
                .valueStream()
                .map(file -> file.path("name").stringValue() + " " + Json.spliced(file.path("topic")) + " "
                        + ADMIN.get("classes/" + docs + "/objects/"
                                        + file.path("id").stringValue() + "/content")
                                .text())
                .toList();
    }

    @Test
    void whatIsWrittenLastsOnlyOncePersisted() {
        Function<String, FakeTurn> replacing = text -> FakeTurn.given(so -> calls(
                "replace_file_s",
                "{id: %s, content: '%s'}".formatted(json(so.getFirst()).path("id"), text)));
        results(
                calls("create_file_s", "{name: 'a.md', content: 'one', topic: 'x'}", "persist_files_s", "{}"),
                replacing.apply("two"),
                calls("persist_files_s"),
                replacing.apply("six"),
                calls("create_file_s", "{name: 'b.md', content: 'gone'}"));
        assertThat(stored()).containsExactly("a.md x two");
    }

    @Test
    void aFileThatWasThereKeepsItsNameAndContent() {
        String id = upload("old.txt", "original".getBytes(UTF_8));
        assertThat(failed(results(calls(
                        "replace_file_s",
                        "{id: %s, content: 'x'}".formatted(id),
                        "update_file_s",
                        "{id: %s, name: 'x.txt'}".formatted(id),
                        "update_file_s",
                        "{id: %s, topic: 'legal'}".formatted(id),
                        "persist_files_s",
                        "{}",
                        "remove_file_s",
                        "{id: %s}".formatted(id),
                        "persist_files_s",
                        "{}"))))
                .containsExactly(true, true, false, false, false, false);
        assertThat(stored()).containsExactly("old.txt legal original");
    }

    @Test
    void aListHasFiftyFilesAndNeitherContentNorHiddenProperties() {
        IntStream.rangeClosed(0, 50).forEach(n -> upload(n + ".txt", "MARKER".getBytes(UTF_8)));
        JsonNode page = json(results(calls("list_files_s")).getFirst());
        assertThat(List.of(page.path("files").size(), page.path("total").intValue()))
                .containsExactly(50, 51);
        assertThat(page.at("/files/0").propertyNames()).containsExactly("id", "name", "mimeType", "size", "topic");
        assertThat(model.requests().toString()).doesNotContain("MARKER", "owner");
    }

    @Test
    void onlyTextThatNoBrowserRunsCanBeWritten() {
        List<String> refused = List.of(
                "a.html", "a.SVG", "a.txt.htm", "a.xhtml", "a.html. ", "a.xml", "a.js", "a.pdf", "a.png", "../a.txt");
        List<String> allowed = List.of("a.csv", "a.json", "a.md", "notes");
        List<Boolean> failed = failed(results(each(
                "create_file_s",
                Stream.concat(refused.stream(), allowed.stream())
                        .map(name -> "{name: '%s', content: 'x'}".formatted(name)))));
        assertThat(failed.subList(0, refused.size())).containsOnly(true);
        assertThat(failed.subList(refused.size(), failed.size())).containsOnly(false);
    }

    @Test
    void passingALimitIsAFailedCallThatNamesIt() {
        assertThat(results(writing(IntStream.of(MB + 1))).getLast()).contains("1 MB a file");
        assertThat(results(writing(IntStream.generate(() -> 1).limit(26))).subList(24, 26))
                .satisfiesExactly(
                        last -> assertThat(last).startsWith("{"),
                        over -> assertThat(over).contains("25 files created"));
        assertThat(results(writing(IntStream.concat(IntStream.generate(() -> MB).limit(8), IntStream.of(1))))
                        .getLast())
                .contains("8 MB written");
        String large = upload("large.txt", "x".repeat(6 * MB).getBytes(UTF_8));
        assertThat(results(reading(large, large)))
                .satisfiesExactly(
                        first -> assertThat(first).contains("[Cut off"),
                        second -> assertThat(second).contains("10 MB opened"));
    }

    @Test
    void sixtyFilesCanBePersisted() {
        List<String> ids = IntStream.rangeClosed(0, 60)
                .mapToObj(n -> upload(n + ".txt", new byte[0]))
                .toList();
        assertThat(results(
                                each("update_file_s", ids.stream().map(id -> "{id: %s, topic: 'x'}".formatted(id))),
                                calls("persist_files_s"))
                        .getLast())
                .contains("60 files persisted");
    }

    @Test
    void imagesAndShortPdfsFollowTheResultsAndStayOutOfTheLog() throws IOException {
        byte[] brief = pdf(99);
        JsonNode run = flow(
                        "{}",
                        reading(
                                upload("mislabelled.jpg", PNG),
                                upload("a.pdf", brief),
                                upload("long.pdf", pdf(100)),
                                upload("broken.pdf", "no".getBytes(UTF_8)),
                                upload("a.zip", new byte[9])))
                .run();
        assertThat(failed(model.results())).containsExactly(false, false, true, true, true);
        JsonNode shown = model.requests().getLast().at("/messages/8/content");
        assertThat(shown.at("/1/image_url/url").stringValue())
                .isEqualTo("data:image/png;base64," + Base64.getEncoder().encodeToString(PNG));
        assertThat(shown.at("/3/file/file_data").stringValue())
                .endsWith(Base64.getEncoder().encodeToString(brief));
        assertThat(ADMIN.events(run, ".*").toString())
                .doesNotContain(Base64.getEncoder().encodeToString(PNG));
    }

    @Test
    void aResumedAgentStillSeesTheFileThatItOpened() {
        assertThat(Crash.afterCommit(3, flow("{}", reading(upload("a.png", PNG))), Json.object()))
                .isPresent();
        assertThat(model.requests().getLast().toString())
                .contains(Base64.getEncoder().encodeToString(PNG));
    }

    @Test
    void aModelThatTakesNeitherGetsThePdfsTextAndTheImagesName() throws IOException {
        flow(
                        "{supports: {pdf: false, images: false}}",
                        reading(
                                upload("a.pdf", Files.readAllBytes(Path.of("examples/invoices/cups.pdf"))),
                                upload("a.png", PNG)))
                .result();
        assertThat(model.results())
                .satisfiesExactly(
                        text -> assertThat(text).contains("Total: 1,496.50"),
                        image -> assertThat(image).contains("a.png", "image/png"));
        assertThat(model.requests().toString()).doesNotContain("base64");
    }
}
