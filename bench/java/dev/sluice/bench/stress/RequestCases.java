package dev.sluice.bench.stress;

import static dev.sluice.bench.stress.Case.MB;
import static dev.sluice.bench.stress.Case.text;
import static dev.sluice.bench.stress.Case.times;
import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.catalog.Bundle;
import dev.sluice.testing.Gzip;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The limits of requests. */
record RequestCases(Caller caller) {
    private static final String JSON = "application/json";

    private IntFunction<Outcome> withParam(String value) {
        return caller.running(
                ("{\"params\":{\"rows\":" + value + "}}").getBytes(UTF_8),
                "{params: [{name: 'rows', type: 'json'}], nodes: [{id: 's', type: 'sleep', seconds: 1}]}");
    }

    private IntFunction<Outcome> toHook(int parts, int size) {
        String path = unique("hook");
        caller.flow("""
                {triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}], dataSources: [{name: 'files', class: '%s', input: true}],
                 nodes: [{id: 'p', type: 'persistObjects', dataSources: ['files']}]}""".formatted(path, caller.objectClass("{file: true}")));
        return caller.sending("/hooks/" + path, Caller.form("files", parts, Case.noise(size)), Caller.FORM);
    }

    private IntFunction<Outcome> gzipped(int size) {
        String path = unique("hook");
        caller.flow(
                "{triggers: [{type: 'http', path: '%s', auth: {type: 'key'}}], params: [{name: 'text', type: 'string'}]}"
                        .formatted(path));
        byte[] body = Gzip.of(("{\"text\":\"" + "x".repeat(size) + "\"}").getBytes(UTF_8));
        return _ -> caller.send("POST", "/hooks/" + path, body, JSON, "Content-Encoding", "gzip")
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
                new Case("A form; a callback", "Forms of 15 MB, whose result has that text and 5,000 rows", () -> {
                    String path = unique("form");
                    caller.flow("""
                            {triggers: [{type: 'form', path: '%s', auth: {type: 'key'}}], params: [{name: 'text', type: 'string'}], returns: ['text', 'rows'],
                             variables: [{name: 'rows', type: 'json', default: '{{ Array.from({length: 5000}, (_, n) => ({n, name: "Row " + n})) }}'}]}""".formatted(path));
                    byte[] body = ("text=" + "x".repeat(15 * MB)).getBytes(UTF_8);
                    return _ -> caller.send(
                                    "POST", "/forms/" + path, body, "application/x-www-form-urlencoded", "Accept", JSON)
                            .outcome();
                }),
                new Case("A form; a callback", "Callbacks of 15 MB", () -> {
                    TestFlow flow = caller.flow("""
                            {variables: [{name: 'url', type: 'string'}, {name: 'answer', type: 'json'}], returns: [],
                             nodes: [{id: 'wait', type: 'callback', url: 'url', into: 'answer', timeoutSeconds: 30, nodes: [{id: 'tell', type: 'log', message: '{{ url }}'}]}]}""");
                    byte[] body = ("{\"text\":\"" + "x".repeat(15 * MB) + "\"}").getBytes(UTF_8);
                    return _ -> caller.post(flow.runs(), "{}").then(run -> {
                        String address = caller.admin()
                                .events(run, "log")
                                .getFirst()
                                .path("message")
                                .stringValue();
                        return caller.send("POST", URI.create(address).getPath(), body, JSON, "Accept", JSON)
                                .then(_ -> caller.ended(run));
                    });
                }),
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
                new Case("A body", "16 kB of gzip that unpack to 16 MB", () -> gzipped(16 * MB - 100)),
                new Case("A bundle", "Bundles of 64 MB", () -> caller.sending("apply", bundle(64_000), JSON)),
                new Case(
                        "All flows, classes and models together",
                        "Flows of 7 MB",
                        () -> caller.sending("apply", bundle(7_000), JSON)),
                new Case(
                        "All flows, classes and models together",
                        "One flow of 500 kB, again and again",
                        () -> caller.sending("apply", bundle(500), JSON)),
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
                        () -> caller.sending(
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
                new Case(
                        "[Connections](connections.md)",
                        "500 of the largest connections",
                        () -> number -> IntStream.range(0, 25)
                                .mapToObj(i -> caller.send(
                                                "PUT",
                                                "connections/c%d_%d".formatted(number, i),
                                                Json.bytes(json(
                                                        "{type: 'oauth2', grant: 'client_credentials', tokenUrl: 'https://login.example/token', clientId: 'c', clientSecret: 's', params: {%s}, hosts: [%s]}",
                                                        times(17, "p#: '%s'".formatted("p".repeat(1_000))),
                                                        times(100, "'h#.example'"))),
                                                JSON)
                                        .outcome())
                                .reduce(Outcome.done(), (first, next) -> first.then(() -> next))
                                .then(() -> caller.get("connections"))),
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
                }));
    }
}
