package dev.sluice.bench;

import static dev.sluice.bench.Figures.median;
import static dev.sluice.bench.Figures.millis;
import static dev.sluice.bench.Figures.report;
import static dev.sluice.testing.App.ADMIN;
import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.access.Users;
import dev.sluice.catalog.Catalog;
import dev.sluice.data.Criteria;
import dev.sluice.data.DataGate;
import dev.sluice.script.Scripts;
import dev.sluice.script.Values;
import dev.sluice.server.Database;
import dev.sluice.testing.App;
import dev.sluice.testing.Client;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The figures in docs/performance.md: over HTTP on loopback, on the embedded PostgreSQL with its usual settings. */
class DataBenchmark {
    private static final int BATCH = 100_000;
    private static final int WORDS = 20_000;
    private static final String TICKET = """
            {properties: [{name: 'number', type: 'integer', unique: true}, {name: 'team', type: 'string', indexed: true}, {name: 'region', type: 'string'},
              {name: 'body', type: 'string', searchable: true}, {name: 'amount', type: 'decimal', scale: 2}, {name: 'due', type: 'date'}],
             permissions: [{role: 'sales', operations: ['read'], direct: true, where: [{property: 'region', op: 'eq', value: '{{ $user.attributes.region }}'}]}]}""";

    private final Random random = new Random(1);

    /** Their frequencies fall off as in a language: word n is about n times rarer than word 1. None is the start of another. */
    private String words(int count) {
        return Stream.generate(() -> "w" + (int) Math.pow(WORDS, random.nextDouble()) + "x")
                .limit(count)
                .collect(joining(" "));
    }

    private byte[] csv(int from, int rows) {
        var text = new StringBuilder("number,team,region,body,amount,due\n");
        for (int number = from; number < from + rows; number++) {
            String body = words(12);
            text.append("%d,team%d,region%d,%s,%d.50,%s\n"
                    .formatted(
                            number,
                            random.nextInt(100),
                            random.nextInt(10),
                            body,
                            random.nextInt(1_000),
                            LocalDate.ofEpochDay(random.nextInt(20_000))));
        }
        return text.toString().getBytes(UTF_8);
    }

    private static void importInto(String objectClass, byte[] csv, int rows) {
        assertThat(ADMIN.post("classes/" + objectClass + "/import", csv)
                        .ok()
                        .path("imported")
                        .intValue())
                .isEqualTo(rows);
    }

    @Test
    void importAndQuery() {
        String tickets = App.objectClass(TICKET);
        byte[] first = csv(0, BATCH);
        report(
                "Import of 100,000 rows, the server's first",
                millis(() -> importInto(tickets, first, BATCH)) / 1_000,
                "s");
        byte[] rest = csv(BATCH, 9 * BATCH);
        report(
                "Heap that an import of 900,000 more adds at its most",
                Figures.heapAdded(Duration.ofSeconds(5), () -> importInto(tickets, rest, 9 * BATCH)),
                "MB");

        Client seller = App.userWith("{region: 'region3'}", "sales");
        String page = "classes/" + tickets + "/objects?limit=50&";
        report(
                "A page of 50 of 1,000,000, by an indexed property, under a row grant",
                median(
                        200,
                        i -> assertThat(seller.get(page + "filter="
                                                + Client.encoded(json(
                                                        "[{property: 'team', op: 'eq', value: 'team%s'}]", i % 100)))
                                        .ok()
                                        .path("items"))
                                .hasSize(50)),
                "ms");
        for (int word : List.of(1_000, 100, 10, 1)) {
            long matches = App.bean(DataGate.class)
                    .directly(
                            App.bean(Users.class).admin(),
                            App.bean(Catalog.class).snapshot().schema(),
                            tickets)
                    .count(new Criteria(Json.array(), Json.array(), "w" + word + "x"));
            report(
                    String.format(Locale.ROOT, "Full text, best 50 of the %,d that have the word", matches),
                    median(
                            5,
                            _ -> assertThat(ADMIN.get(page + "fullText=w" + word + "x")
                                            .ok()
                                            .path("items"))
                                    .hasSize(50)),
                    "ms");
        }
        report(
                "Full text, two words of middling frequency",
                median(
                        20,
                        i -> assertThat(ADMIN.get(page + "fullText=w%dx+w%dx".formatted(20 + i, 70 + i))
                                        .ok()
                                        .path("items"))
                                .isNotEmpty()),
                "ms");
    }

    @Test
    void forEach() {
        for (String persisting : List.of("once", "in every round")) {
            String save = "{id: 'save', type: 'persistObjects', dataSources: ['s']}";
            for (int size : List.of(-5_000, 5_000, 50_000)) {
                String tickets = App.objectClass(TICKET);
                importInto(tickets, csv(0, Math.abs(size)), Math.abs(size));
                TestFlow flow = App.flow(
                        """
                        {dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'read', type: 'readObjects', dataSource: 's'},
                          {id: 'each', type: 'forEach', items: '{{ s }}', nodes: [
                            {id: 'change', type: 'updateObjects', dataSource: 's', filter: [{property: 'id', op: 'eq', value: '{{ item.id }}'}], values: {team: 'moved'}}%s]}%s]}""",
                        tickets,
                        persisting.equals("once") ? "" : "," + save,
                        persisting.equals("once") ? "," + save : "");
                double seconds = millis(flow::result) / 1_000;
                assertThat(ADMIN.items("classes/" + tickets + "/objects?filter="
                                + Client.encoded(json("[{property: 'team', op: 'ne', value: 'moved'}]"))))
                        .isEmpty();
                // The first, with the negative size, only warms up.
                if (size > 0)
                    report(
                            String.format(
                                    Locale.ROOT, "forEach that updates %,d objects and persists %s", size, persisting),
                            seconds,
                            "s");
            }
        }
    }

    @Test
    void knowledge() {
        String docs = App.objectClass("{file: true}");
        for (int file = 0; file < 1_000; file++)
            ADMIN.upload(
                            docs,
                            file + ".md",
                            Stream.generate(() -> words(150))
                                    .limit(50)
                                    .collect(joining("\n\n"))
                                    .getBytes(UTF_8))
                    .ok();
        String search = "classes/" + docs + "/passages?query=";
        double seconds = millis(() -> Awaitility.await()
                        .atMost(Duration.ofMinutes(10))
                        .until(() -> ADMIN.get(search + "none")
                                        .ok()
                                        .path("notIndexed")
                                        .intValue()
                                == 0))
                / 1_000;
        int passages = ADMIN.get("classes/" + docs + "/knowledge")
                .ok()
                .at("/indexing/passages")
                .intValue();
        report(String.format(Locale.ROOT, "Indexing 1,000 files into %,d passages", passages), seconds, "s");
        // Autovacuum does this within a minute or so.
        App.bean(Database.class).sql().execute("vacuum analyze");
        for (int commonest : List.of(500, 20))
            report(
                    "A question of four words, the commonest of which is word " + commonest,
                    median(
                            20,
                            i -> assertThat(ADMIN.get(search
                                                    + "w%dx+w%dx+w%dx+w%dx"
                                                            .formatted(commonest + i, 600 + i, 2_000 + i, 9_000 + i))
                                            .ok()
                                            .path("passages"))
                                    .hasSize(6)),
                    "ms");
    }

    @Test
    void binding() {
        Scripts scripts = App.bean(Scripts.class);
        JsonNode template =
                Json.of("{{ order.lines.reduce((sum, line) => sum + line.price * line.count, 0) > limit }}");
        Values values = Values.of(Map.of(
                "order", json("{lines: [{price: 19.9, count: 2}, {price: 5, count: 1}]}"), "limit", Json.of(40)));
        report(
                "A JavaScript binding, warm",
                median(
                        10_000,
                        _ -> assertThat(scripts.resolve(template, values).booleanValue())
                                .isTrue()),
                "ms");
    }
}
