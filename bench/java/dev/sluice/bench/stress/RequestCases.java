package dev.sluice.bench.stress;

import static dev.sluice.bench.stress.Case.MB;
import static dev.sluice.bench.stress.Case.text;
import static dev.sluice.bench.stress.Case.times;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.catalog.Bundle;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.springframework.util.function.SingletonSupplier;

/** The limits of requests and data. */
final class RequestCases {
    private static final String JSON = "application/json";

    private final Caller caller;

    /** 255 MB, in rows of 10 kB. */
    private final Supplier<byte[]> sheet =
            SingletonSupplier.of(() -> ("body\n" + (text(10_239) + "\n").repeat(26_100)).getBytes(UTF_8));

    private final Supplier<String> large = SingletonSupplier.of(this::largeClass);
    private final Supplier<String> many = SingletonSupplier.of(this::manyRows);

    RequestCases(Caller caller) {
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

    private IntFunction<Outcome> sending(String path, byte[] body, String type) {
        return _ -> caller.send("POST", path, body, type).outcome();
    }

    private IntFunction<Outcome> running(String action, byte[] body) {
        TestFlow flow = caller.flow(action);
        return _ -> caller.run(flow.runs(), body);
    }

    private IntFunction<Outcome> withParam(String value) {
        return running(
                "{params: [{name: 'rows', type: 'json'}], nodes: [{id: 's', type: 'sleep', seconds: 1}]}",
                ("{\"params\":{\"rows\":" + value + "}}").getBytes(UTF_8));
    }

    private IntFunction<Outcome> reading(String objectClass, String settings) {
        return running(
                "{dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'r', type: 'readObjects', dataSource: 's', %s}]}"
                        .formatted(objectClass, settings),
                "{}".getBytes(UTF_8));
    }

    private IntFunction<Outcome> toHook(int parts, int size) {
        String path = unique("hook");
        caller.flow("""
                {triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}], dataSources: [{name: 'files', class: '%s', input: true}],
                 nodes: [{id: 'p', type: 'persistObjects', dataSources: ['files']}]}""".formatted(path, caller.objectClass("{file: true}")));
        return sending("/hooks/" + path, Caller.form("files", parts, Case.noise(size)), Caller.FORM);
    }

    private IntFunction<Outcome> creating(String properties, String values) {
        String name = caller.objectClass("{properties: [%s]}".formatted(properties));
        return number -> caller.post("classes/" + name + "/objects", values.replace("NN", String.valueOf(10 + number)))
                .outcome();
    }

    private static byte[] bundle(int kB) {
        String nodes = times(kB / 16, "{id: 'n#', type: 'log', message: '%s'}".formatted(text(16_330)));
        return Json.bytes(Bundle.of("flows", json("{name: 'large', actions: [{name: 'main', nodes: [%s]}]}", nodes)));
    }

    private Outcome slowly(String path) {
        try (InputStream content = caller.open("GET", path).getInputStream()) {
            long size = content.readNBytes(100).length;
            LockSupport.parkNanos(Duration.ofSeconds(3).toNanos());
            return size + content.transferTo(OutputStream.nullOutputStream()) == 50 * MB
                    ? Outcome.done()
                    : new Outcome.Wrong("It was cut off.");
        } catch (IOException e) {
            return new Outcome.Wrong(e.toString());
        }
    }

    List<Case> all() {
        return List.of(
                new Case(
                        "The address and headers",
                        "Headers of 31 and 33 kB",
                        () -> number -> caller.send(
                                        "GET",
                                        "me",
                                        new byte[0],
                                        "",
                                        "Padding",
                                        "x".repeat((31 + number % 2 * 2) << 10))
                                .outcome()),
                new Case(
                        "A body",
                        "16 MB of small objects",
                        () -> withParam("[" + times(930_000, "{\"x\":1.5,\"y\":2.5}") + "]")),
                new Case(
                        "A body",
                        "8 MB of small objects",
                        () -> withParam("[" + times(400_000, "{\"x\":1.5,\"y\":2.5}") + "]")),
                new Case("A body", "16 MB of one text", () -> withParam('"' + text(16 * MB - 100) + '"')),
                new Case(
                        "A body",
                        "16 MB nested 200 deep",
                        () -> withParam("[" + times(41_000, "[".repeat(197) + "]".repeat(197)) + "]")),
                new Case("A bundle", "Bundles of 64 MB", () -> sending("apply", bundle(64_000), JSON)),
                new Case(
                        "All flows, classes and models together",
                        "Flows of 7 MB",
                        () -> sending("apply", bundle(7_000), JSON)),
                new Case(
                        "All flows, classes and models together",
                        "One flow of 500 kB, again and again",
                        () -> sending("apply", bundle(500), JSON)),
                new Case(
                        "A body for an endpoint that takes files",
                        "A form of 64 MB in two files",
                        () -> toHook(2, 32 * MB - 200)),
                new Case(
                        "A body for an endpoint that takes files",
                        "A form of 64 MB in 500 files",
                        () -> toHook(500, 130_000)),
                new Case("An idempotency key; a cron expression", "The longest key and cron", () -> {
                    TestFlow flow = caller.flow("{}");
                    return number -> caller.run(
                                    flow.runs(), "{}".getBytes(UTF_8), "Idempotency-Key", "k".repeat(998) + number)
                            .then(() -> caller.post(
                                            "schedules/preview", "{cron: '%s * * * *'}".formatted(times(246, "1")))
                                    .outcome());
                }),
                new Case(
                        "An uploaded file",
                        "Uploads of 50 MB",
                        () -> sending(
                                "classes/%s/objects".formatted(caller.objectClass("{file: true}")),
                                Caller.form("file", 1, Case.noise(50 * MB)),
                                Caller.FORM)),
                new Case("An uploaded file", "Slow downloads of 50 MB", () -> {
                    String files = caller.objectClass("{file: true}");
                    String id = caller.admin()
                            .upload(files, "a.bin", Case.noise(50 * MB))
                            .ok()
                            .path("id")
                            .asString();
                    return _ -> slowly("classes/%s/objects/%s/content".formatted(files, id));
                }),
                new Case(
                        "A file to import",
                        "Previews of 255 MB",
                        () -> sending("classes/%s/import/preview".formatted(large.get()), sheet.get(), "text/csv")),
                new Case(
                        "A file to import",
                        "Imports of 10,000 rows",
                        () -> sending(
                                "classes/%s/import"
                                        .formatted(
                                                caller.objectClass("{properties: [{name: 'body', type: 'string'}]}")),
                                ("body\n" + (text(99) + "\n").repeat(10_000)).getBytes(UTF_8),
                                "text/csv")),
                new Case(
                        "A row to import",
                        "Previews of a row of 32 million characters",
                        () -> sending(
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
                        "A secret",
                        "1,000 of the longest secrets",
                        () -> number -> IntStream.range(0, 49)
                                .mapToObj(i -> caller.send(
                                                "PUT",
                                                "secrets/S%d_%d".formatted(number, i),
                                                Json.bytes(json(
                                                        "{value: '%s', hosts: [%s]}",
                                                        "s".repeat(16_384), times(100, "'h#.example'"))),
                                                JSON)
                                        .outcome())
                                .reduce(Outcome.done(), (first, next) -> first.then(() -> next))),
                new Case("A user's keys; a list of roles", "Users with 500 roles and 200 keys", () -> _ -> {
                    String name = unique("user");
                    return IntStream.range(0, 200)
                            .boxed()
                            .reduce(
                                    caller.post(
                                                    "users",
                                                    "{name: '%s', roles: [%s]}".formatted(name, times(500, "'r#'")))
                                            .outcome(),
                                    (last, _) -> last.then(() -> caller.post("users/" + name + "/keys", "{}")
                                            .outcome()),
                                    (first, _) -> first);
                }),
                new Case(
                        "A search of runs, or an overview",
                        "Searches of runs",
                        () -> _ -> caller.get("runs?limit=1000&search=" + "x".repeat(200))
                                .then(() -> caller.get("overview"))),
                new Case("Steps in the run log's timeline", "Streams of a run of 20,000 steps", () -> {
                    TestFlow flow = caller.flow(
                            "{params: [{name: 'all', type: 'json'}], nodes: [{id: 'e', type: 'forEach', items: '{{ all }}', nodes: [{id: 'l', type: 'log', message: 'A line.'}]}]}");
                    String id = flow.run(caller.admin(), "{all: [%s]}".formatted(times(20_000, "#")))
                            .path("id")
                            .asString();
                    return _ -> caller.send(
                                    "GET",
                                    "runs/%s/events".formatted(id),
                                    new byte[0],
                                    "",
                                    "Accept",
                                    "text/event-stream")
                            .outcome();
                }),
                new Case(
                        "Properties of a class",
                        "250,000 new objects of 400 properties",
                        () -> running(
                                "{params: [{name: 'all', type: 'json'}], dataSources: [{name: 's', class: '%s'}], nodes: [{id: 'c', type: 'createObjects', dataSource: 's', values: '{{ all }}'}]}"
                                        .formatted(caller.objectClass("{properties: [%s]}"
                                                .formatted(times(400, "{name: 'p#', type: 'string'}")))),
                                Caller.params("all", Collections.nCopies(250_000, Map.of())))),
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

    private IntFunction<Outcome> rehearsing(String more) {
        TestFlow flow = caller.flow("""
                {params: [{name: 'from', type: 'integer'}], dataSources: [{name: 's', class: '%s'}],
                 nodes: [{id: 'r', type: 'readObjects', dataSource: 's', limit: 10000, offset: '{{ from }}'}, {id: 'u', type: 'updateObjects', dataSource: 's', values: {p0: 'new'}},
                         {id: 'p', type: 'persistObjects', dataSources: ['s']}%s]}""".formatted(many.get(), more));
        return number -> caller.run(flow.runs() + "?rehearse=true", Caller.params("from", number * 10_000));
    }
}
