package dev.sluice.bench;

import static dev.sluice.bench.Figures.millis;
import static dev.sluice.testing.App.ADMIN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.testing.App;
import dev.sluice.testing.TestFlow;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URLConnection;
import java.time.Duration;
import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.commons.io.function.Uncheck;
import org.junit.jupiter.api.Test;

/** Rows into and out of files. */
class FileBenchmark {
    private static final int ROWS = 100_000;
    private static final String ORDER = """
            {properties: [{name: 'number', type: 'integer'}, {name: 'customer', type: 'string'}, {name: 'note', type: 'string'},
              {name: 'amount', type: 'decimal', scale: 2}, {name: 'due', type: 'date'}, {name: 'paid', type: 'boolean'}]}""";

    private final String files = App.objectClass("{file: true}");

    /** A class with that many orders, and their exports as stored files. */
    private String orders(int rows) {
        var random = new Random(1);
        var csv = new StringBuilder("number,customer,note,amount,due,paid\n");
        for (int i = 0; i < rows; i++)
            csv.append("%d,Customer %d,Deliver to door %x before noon,%d.50,%s,%b\n"
                    .formatted(
                            i,
                            random.nextInt(5_000),
                            random.nextLong(),
                            random.nextInt(1_000),
                            LocalDate.ofEpochDay(random.nextInt(20_000)),
                            random.nextBoolean()));
        String orders = App.objectClass(ORDER);
        ADMIN.post("classes/" + orders + "/import", csv.toString().getBytes(UTF_8))
                .ok();
        for (String format : List.of("csv", "xlsx"))
            ADMIN.upload(
                            files,
                            rows + "." + format,
                            Uncheck.get(() -> export(orders, format).readAllBytes()))
                    .ok();
        return orders;
    }

    private static InputStream export(String orders, String format) throws IOException {
        URLConnection request = URI.create(
                        "%s/api/v1/classes/%s/export?format=%s".formatted(ADMIN.address(), orders, format))
                .toURL()
                .openConnection();
        request.setRequestProperty("Authorization", "Bearer " + ADMIN.key());
        return request.getInputStream();
    }

    /** @param nodes they leave in {@code count} what they have counted */
    @SuppressWarnings("AnnotateFormatMethod") // the first text is a class's name
    private Runnable flow(String objects, int count, String nodes, Object... values) {
        TestFlow flow = App.flow("""
                {dataSources: [{name: 'f', class: '%s'}, {name: 'made', class: '%s'}, {name: 's', class: '%s'}], returns: ['count'],
                 variables: [{name: 'rows', type: 'json'}, {name: 'count', type: 'integer', default: 0}],
                 nodes: [{id: 'files', type: 'readObjects', dataSource: 'f'}, %s]}""", files, App.objectClass("{file: true}"), objects, nodes.formatted(values));
        return () -> assertThat(flow.result().path("count").intValue()).isEqualTo(count);
    }

    private static String counting(String value) {
        return "{id: 'count', type: 'setVariable', variable: 'count', value: '{{ %s }}'}".formatted(value);
    }

    private Map<String, Runnable> work(int rows) {
        String orders = orders(rows);
        Map<String, Runnable> all = new LinkedHashMap<>();
        for (String format : List.of("csv", "xlsx")) {
            String file = rows + "." + format;
            all.put(
                    "readFile, " + format,
                    flow(
                            orders,
                            rows,
                            "{id: 'r', type: 'readFile', dataSource: 'f', file: '%s', as: 'rows', into: 'rows'}, %s",
                            file,
                            counting("rows.length")));
            all.put(
                    "readFile in batches, " + format,
                    flow(
                            orders,
                            rows,
                            "{id: 'r', type: 'readFile', dataSource: 'f', file: '%s', as: 'rows', into: 'rows', batch: 2000, nodes: [%s]}",
                            file,
                            counting("count + rows.length")));
            all.put(
                    "importObjects and persistObjects in batches, " + format,
                    flow(
                            App.objectClass(ORDER),
                            rows,
                            "{id: 'i', type: 'importObjects', from: 'f', file: '%s', dataSource: 's', batch: 2000, nodes: [{id: 'p', type: 'persistObjects', dataSources: ['s']}, %s]}",
                            file,
                            counting("count + s.length")));
            all.put(
                    "importObjects and persistObjects, " + format,
                    flow(
                            App.objectClass(ORDER),
                            rows,
                            "{id: 'i', type: 'importObjects', from: 'f', file: '%s', dataSource: 's'}, {id: 'p', type: 'persistObjects', dataSources: ['s']}, %s",
                            file,
                            counting("s.length")));
            all.put(
                    "readObjects, createFile and persistObjects, " + format,
                    flow(orders, rows, """
                    {id: 'r', type: 'readObjects', dataSource: 's'}, {id: 'c', type: 'createFile', dataSource: 'made', name: '%s', rows: '{{ s }}'},
                    {id: 'p', type: 'persistObjects', dataSources: ['made']}, %s""", file, counting("s.length")));
            all.put(
                    "exportObjects and persistObjects, " + format,
                    flow(
                            orders,
                            1,
                            "{id: 'e', type: 'exportObjects', dataSource: 's', saveTo: 'made', saveAs: '%s'}, {id: 'p', type: 'persistObjects', dataSources: ['made']}, %s",
                            file,
                            counting("made.filter(file => file.size > %d).length".formatted(20 * rows))));
        }
        return all;
    }

    @Test
    void rows() {
        Map<String, Runnable> few = work(ROWS / 10);
        few.values().forEach(Runnable::run);
        work(ROWS).forEach((what, work) -> {
            Figures.report(what, millis(work) / 1_000, "s");
            Figures.report(
                    "… heap, for a tenth of the rows", Figures.heapAdded(Duration.ofMillis(50), few.get(what)), "MB");
            Figures.report("… heap", Figures.heapAdded(Duration.ofMillis(300), work), "MB");
        });
    }
}
