package dev.sluice.bench.stress;

import static dev.sluice.bench.stress.Case.text;
import static dev.sluice.bench.stress.Case.times;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.testing.TestFlow;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

/** The limits of data. */
final class DataCases {
    private final Caller caller;

    /** 255 MB, in rows of 10 kB. */
    private final Supplier<byte[]> sheet =
            SingletonSupplier.of(() -> ("body\n" + (text(10_239) + "\n").repeat(26_100)).getBytes(UTF_8));

    private final Supplier<String> large = SingletonSupplier.of(this::largeClass);
    private final Supplier<String> many = SingletonSupplier.of(this::manyRows);

    DataCases(Caller caller) {
        this.caller = caller;
    }

    private String largeClass() {
        String name = caller.objectClass("{properties: [{name: 'body', type: 'string'}]}");
        caller.admin()
                .send("POST", "classes/" + name + "/import", sheet.get(), "Content-Type", "text/csv")
                .ok();
        return name;
    }

    private String manyRows() {
        String name = caller.objectClass("{properties: [%s]}".formatted(times(6, "{name: 'p#', type: 'string'}")));
        String rows = times(6, "p#") + "\n"
                + times(250_000, "name #;street #;town #;note #;mail #;code #")
                        .replace(',', '\n')
                        .replace(';', ',');
        caller.admin()
                .send("POST", "classes/" + name + "/import", rows.getBytes(UTF_8), "Content-Type", "text/csv")
                .ok();
        return name;
    }

    private IntFunction<Outcome> reading(String objectClass, String settings) {
        return caller.running(
                "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 's', %s}]}"
                        .formatted(objectClass, settings));
    }

    private IntFunction<Outcome> creating(String properties, String values) {
        String name = caller.objectClass("{properties: [%s]}".formatted(properties));
        return number -> caller.post("classes/" + name + "/objects", values.replace("NN", String.valueOf(10 + number)))
                .outcome();
    }

    private IntFunction<Outcome> rehearsing(String more) {
        TestFlow flow = caller.flow("""
                {params: [{name: 'from', type: 'integer'}], dataSources: [{name: 's', class: '%s'}],
                 nodes: [{id: 'r', type: 'readObjects', dataSource: 's', limit: 10000, offset: '{{ from }}'}, {id: 'u', type: 'updateObjects', dataSource: 's', values: {p0: 'new'}},
                         {id: 'p', type: 'persistObjects', dataSources: ['s']}%s]}""".formatted(many.get(), more));
        return number -> caller.run(flow.runs() + "?rehearse=true", Caller.params("from", number * 10_000));
    }

    List<Case> all() {
        return List.of(
                new Case(
                        "A file to import",
                        "Previews of 255 MB",
                        () -> caller.sending(
                                "classes/%s/import/preview".formatted(large.get()), sheet.get(), "text/csv")),
                new Case(
                        "A file to import",
                        "Imports of 10,000 rows",
                        () -> caller.sending(
                                "classes/%s/import"
                                        .formatted(
                                                caller.objectClass("{properties: [{name: 'body', type: 'string'}]}")),
                                ("body\n" + (text(99) + "\n").repeat(10_000)).getBytes(UTF_8),
                                "text/csv")),
                new Case(
                        "A row to import",
                        "Previews of a row of 32 million characters",
                        () -> caller.sending(
                                "classes/%s/import/preview".formatted(large.get()),
                                ("body\nfirst\n" + text(31_900_000)).getBytes(UTF_8),
                                "text/csv")),
                new Case("An export, or any download from the screens", "Exports of 255 MB", () -> {
                    String name = large.get();
                    return _ -> caller.get("classes/%s/export".formatted(name));
                }),
                new Case("A page of a list", "Pages of 10 MB", () -> {
                    String name = large.get();
                    return _ -> caller.get("classes/%s/objects?limit=1000".formatted(name));
                }),
                new Case(
                        "Properties of a class",
                        "250,000 new objects of 400 properties",
                        () -> caller.running(
                                Caller.params("all", Collections.nCopies(250_000, Map.of())),
                                "{params: [{name: 'all', type: 'json'}], dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'c', type: 'createObjects', dataSource: 's', values: '{{ all }}'}]}"
                                        .formatted(caller.objectClass("{properties: [%s]}"
                                                .formatted(times(400, "{name: 'p#', type: 'string'}")))))),
                new Case(
                        "A `unique` or `indexed` value",
                        "The longest unique values",
                        () -> creating(
                                "{name: 'code', type: 'string', unique: true}",
                                "{code: 'NN%s'}".formatted(text(1_998)))),
                new Case(
                        "A decimal",
                        "The longest decimals",
                        () -> creating(
                                "{name: 'sum', type: 'decimal'}",
                                "{sum: %s.%s}".formatted("9".repeat(400), "9".repeat(400)))),
                new Case(
                        "A filter",
                        "Filters of 1,000 conditions",
                        () -> reading(
                                many.get(),
                                "limit: 100, filter: [%s]"
                                        .formatted(times(1_000, "{property: 'p0', op: 'ne', value: 'v#'}")))),
                new Case(
                        "A sort; a full-text search",
                        "The longest sorts and searches",
                        () -> reading(
                                caller.objectClass("{properties: [%s]}"
                                        .formatted(times(20, "{name: 'p#', type: 'string', searchable: true}"))),
                                "fullText: '%s', sort: [%s]"
                                        .formatted(times(50, "w#").replace(',', ' '), times(20, "{property: 'p#'}")))),
                new Case("One read", "Reads of 255 MB", () -> reading(large.get(), "offset: 0")),
                new Case("One read", "Reads of 50 MB", () -> reading(large.get(), "limit: 5000")),
                new Case("Objects in a data source", "Reads of 250,000 rows", () -> reading(many.get(), "offset: 0")),
                new Case("Objects in a data source", "Reads of 80,000 rows", () -> reading(many.get(), "limit: 80000")),
                new Case(
                        "Objects that a rehearsal changes",
                        "Rehearsals that change 10,000 objects",
                        () -> rehearsing("")),
                new Case(
                        "Staged objects that its reads and saves go through; that it hands to the runs it starts",
                        "Rehearsals that read what they staged",
                        () -> rehearsing(", {id: 'a', type: 'readObjects', dataSource: 's', limit: 1}")));
    }
}
