package dev.sluice.bench.stress;

import static dev.sluice.bench.stress.Case.MB;
import static dev.sluice.bench.stress.Case.text;
import static dev.sluice.bench.stress.Case.times;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.testing.FakeServer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.IntFunction;

/** The limits of files in flows, of paging and of signatures. */
record FileCases(Caller caller) {
    private static final String READ = "A file that a flow reads";
    private static final String BATCHES = "A file in [batches](files.md#long-files)";
    private static final String MOVED = "A download or a file that a flow makes; files in one request";
    private static final String WORKBOOK = "A workbook that is written";
    private static final String PDF = "A PDF that is made";

    /** Runs the node with the stored files of that class in {@code f}, and the value in {@code given}. */
    private IntFunction<Outcome> running(String files, Object given, String node) {
        return caller.running(Caller.params("given", given), """
                {params: [{name: 'given', type: 'json'}], variables: [{name: 'out', type: 'json'}], dataSources: [{name: 'f', class: '%s'}],
                 nodes: [{id: 'r', type: 'readObjects', dataSource: 'f'}, %s]}""".formatted(files, node));
    }

    private String stored(int copies, String name, byte[] content) {
        String files = caller.objectClass("{file: true}");
        for (int i = 0; i < copies; i++)
            caller.admin().upload(files, name, content).ok();
        return files;
    }

    private IntFunction<Outcome> reading(String name, String content, String settings) {
        return running(
                stored(1, name, content.getBytes(UTF_8)),
                0,
                "{id: 'n', type: 'readFile', dataSource: 'f', into: 'out', %s}".formatted(settings));
    }

    private IntFunction<Outcome> making(String name, String setting, Object given) {
        return running(
                caller.objectClass("{file: true}"),
                given,
                "{id: 'n', type: 'createFile', dataSource: 'f', name: '%s', %s: '{{ given }}'}"
                        .formatted(name, setting));
    }

    private IntFunction<Outcome> uploading(int files, int bytes) {
        String url = serving((_, exchange) -> FakeServer.send(exchange, 200, "text/plain", "Taken."));
        return running(
                stored(files, "a.bin", Case.noise(bytes)),
                0,
                "{id: 'n', type: 'http', method: 'POST', url: '%s', files: 'f', body: {folder: 'a'}}".formatted(url));
    }

    /** The address of a server that keeps none of its requests, as there are too many and too large ones. */
    private static String serving(FakeServer.Handler handler) {
        var server = new AtomicReference<FakeServer>();
        server.set(new FakeServer((request, exchange) -> {
            server.get().received().clear();
            handler.answer(request, exchange);
        }));
        return server.get().url();
    }

    private static String csv(int rows) {
        return "number,note\n" + "1,Deliver to the door before noon\n".repeat(rows);
    }

    List<Case> all() {
        return List.of(
                new Case("[Pages of a list](web.md#paging)", "Lists of 10,000 pages", () -> {
                    String url = serving((request, exchange) -> {
                        int page = Integer.parseInt(request.target().replaceAll("\\D", ""));
                        FakeServer.send(
                                exchange, 200, "application/json", page < 10_000 ? "[%d]".formatted(page) : "[]");
                    });
                    return caller.running(
                            "{variables: [{name: 'out', type: 'json'}], nodes: [{id: 'h', type: 'http', url: '%s/', into: 'out', paging: {by: 'page', maxPages: 10000}}]}"
                                    .formatted(url));
                }),
                new Case(MOVED, "Downloads of 50 MB into a file", () -> {
                    byte[] bytes = Case.noise(50 * MB);
                    String url = serving((_, exchange) -> {
                        exchange.sendResponseHeaders(200, 0);
                        exchange.getResponseBody().write(bytes);
                    });
                    return running(
                            caller.objectClass("{file: true}"),
                            0,
                            "{id: 'n', type: 'http', url: '%s/a.bin', saveTo: 'f'}".formatted(url));
                }),
                new Case(MOVED, "Requests with a file of 50 MB", () -> uploading(1, 50 * MB)),
                new Case(MOVED, "Requests with 500 files", () -> uploading(500, 50_000)),
                new Case(
                        READ,
                        "Files read as 16 million characters",
                        () -> reading("a.txt", text(16_000_000), "as: 'text'")),
                new Case(READ, "Files read as 300,000 rows", () -> reading("a.csv", csv(300_000), "as: 'rows'")),
                new Case(
                        READ,
                        "Files read as 200,000 small objects",
                        () -> reading(
                                "a.json", "[%s]".formatted(times(200_000, "{\"x\":1.5,\"y\":2.5}")), "as: 'json'")),
                new Case(
                        READ,
                        "Files read as 300,000 XML elements, 90 deep",
                        () -> reading(
                                "a.xml",
                                "<a>".repeat(89) + "<b c='1'/>".repeat(300_000) + "</a>".repeat(89),
                                "as: 'json'")),
                new Case(
                        BATCHES,
                        "Files in 10,000 batches",
                        () -> reading("a.csv", csv(10_000), "as: 'rows', batch: 1")),
                new Case(
                        BATCHES,
                        "Files in batches of 100,000 rows",
                        () -> reading("a.csv", csv(300_000), "as: 'rows', batch: 100000")),
                new Case(
                        WORKBOOK,
                        "Workbooks of 1,048,575 rows",
                        () -> making("a.xlsx", "rows", Collections.nCopies(1_048_575, Map.of("a", 1)))),
                new Case(
                        WORKBOOK,
                        "Workbooks of 16,384 columns",
                        () -> making("a.xlsx", "rows", Collections.nCopies(50, json("{%s}", times(16_384, "c#: 1"))))),
                new Case(
                        WORKBOOK,
                        "Workbooks with the longest cells",
                        () -> making("a.xlsx", "rows", Collections.nCopies(450, Map.of("a", text(32_767))))),
                new Case(
                        PDF,
                        "PDFs of one paragraph of 500,000 characters",
                        () -> making("a.pdf", "content", text(500_000))),
                new Case(
                        PDF,
                        "PDFs of a table with 50,000 parts",
                        () -> making("a.pdf", "content", "|a|b|c|d|\n|-|-|-|-|\n" + "|1|2|3|4|\n".repeat(5_500))),
                new Case("What `$hmac` signs", "Signatures of 8 MB", () -> {
                    caller.admin()
                            .send("PUT", "secrets/SIGNING", "{value: 'a key to sign with'}")
                            .ok();
                    return running(
                            caller.objectClass("{file: true}"),
                            text(8 * MB),
                            "{id: 'n', type: 'setVariable', variable: 'out', value: '{{ $hmac(\"sha256\", \"SIGNING\", given) }}'}");
                }));
    }
}
