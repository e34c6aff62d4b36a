package dev.sluice.bench.stress;

import static dev.sluice.testing.Documents.json;
import static dev.sluice.testing.Documents.unique;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.sluice.testing.Client;
import dev.sluice.testing.Documents;
import dev.sluice.testing.TestFlow;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.MemoryRefusal;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import tools.jackson.databind.JsonNode;

/** Sets up a server under stress, brings it work, and says what came of that.
 *
 * @param answered by a run's id, when a server that it called had sent all of its answer
 */
record Caller(Client admin, Map<String, Instant> answered) {
    static final String FORM = "multipart/form-data; boundary=part";

    /** With what came back. */
    record Sent(Outcome outcome, JsonNode answer) {
        Outcome then(Function<JsonNode, Outcome> next) {
            return outcome.then(() -> next.apply(answer));
        }
    }

    String objectClass(String settings) {
        String name = unique("Thing");
        admin.apply("classes", json(settings).asObject().put("name", name)).ok();
        return name;
    }

    String model(String settings) {
        String name = unique("model");
        admin.apply("models", json(settings).asObject().put("name", name)).ok();
        return name;
    }

    /** A scripted model that makes these calls, one turn for each list, and then answers. */
    String calling(String... turns) {
        return model("{provider: 'scripted', turns: [%s{text: 'Done.'}]}"
                .formatted(Stream.of(turns).map("{calls: [%s]},"::formatted).collect(joining())));
    }

    /** Its actions return nothing unless they say so. */
    TestFlow flow(String... actions) {
        return flow(new TestFlow(unique("flow")), actions);
    }

    TestFlow flow(TestFlow flow, String... actions) {
        admin.apply("flows", document(flow, actions)).ok();
        return flow;
    }

    static JsonNode document(TestFlow flow, String... actions) {
        JsonNode[] all = Stream.of(actions).map(Documents::json).toArray(JsonNode[]::new);
        for (JsonNode action : all) action.asObject().putIfAbsent("returns", Json.array());
        return flow.document(all);
    }

    Outcome get(String path) {
        return send("GET", path, new byte[0], "").outcome();
    }

    Sent post(String path, String document) {
        return send("POST", path, Json.bytes(json(document)), "application/json");
    }

    static byte[] form(String field, int parts, byte[] content) {
        var body = new ByteArrayOutputStream();
        for (int i = 0; i < parts; i++) {
            body.writeBytes("--part\r\nContent-Disposition: form-data; name=\"%s\"; filename=\"%d.txt\"\r\n\r\n"
                    .formatted(field, i)
                    .getBytes(UTF_8));
            body.writeBytes(content);
            body.writeBytes("\r\n".getBytes(UTF_8));
        }
        body.writeBytes("--part--\r\n".getBytes(UTF_8));
        return body.toByteArray();
    }

    HttpURLConnection open(String method, String path) throws IOException {
        var connection =
                (HttpURLConnection) URI.create(admin.address() + (path.startsWith("/") ? path : "/api/v1/" + path))
                        .toURL()
                        .openConnection();
        connection.setRequestMethod(method);
        connection.setRequestProperty("Authorization", "Bearer " + admin.key());
        connection.setReadTimeout((int) Duration.ofMinutes(10).toMillis());
        return connection;
    }

    /** A large answer is read and dropped. */
    Sent send(String method, String path, byte[] body, String type, String... headers) {
        try {
            HttpURLConnection connection = open(method, path);
            for (int i = 0; i < headers.length; i += 2) connection.setRequestProperty(headers[i], headers[i + 1]);
            if (body.length > 0) {
                connection.setRequestProperty("Content-Type", type);
                connection.setDoOutput(true);
                connection.setFixedLengthStreamingMode(body.length);
                try (OutputStream out = connection.getOutputStream()) {
                    for (int at = 0; at < body.length; at += Case.MB)
                        out.write(body, at, Math.min(Case.MB, body.length - at));
                }
            }
            Instant sent = Instant.now();
            int status = connection.getResponseCode();
            Duration took = Duration.between(sent, Instant.now());
            try (InputStream content = status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
                String start = new String(content.readNBytes(Case.MB), UTF_8);
                content.transferTo(OutputStream.nullOutputStream());
                JsonNode answer = Json.tryParse(start).orElse(Json.NULL);
                return new Sent(outcome(status, answer, took, connection.getHeaderField("Sluice-Run-Id")), answer);
            }
        } catch (IOException e) {
            return new Sent(new Outcome.Wrong(e.toString()), Json.NULL);
        }
    }

    private Outcome outcome(int status, JsonNode answer, Duration took, String run) {
        if (status < 400) return Outcome.done();
        if (status == 500 && run != null) return ofRun(run);
        return Set.of(413, 429, 431).contains(status)
                        || answer.path("code").asString("").equals(Failure.LIMIT)
                ? new Outcome.Refused(
                        answer.path("detail")
                                .asString(answer.at("/error/message").asString("")),
                        took)
                : new Outcome.Wrong(status + " " + Texts.shorten(answer.toString(), 500));
    }

    Outcome run(TestFlow flow) {
        return run(flow.runs(), "{}".getBytes(UTF_8));
    }

    IntFunction<Outcome> sending(String path, byte[] body, String type) {
        return _ -> send("POST", path, body, type).outcome();
    }

    IntFunction<Outcome> running(String... actions) {
        return running("{}".getBytes(UTF_8), actions);
    }

    IntFunction<Outcome> running(byte[] body, String... actions) {
        TestFlow flow = flow(actions);
        return _ -> run(flow.runs(), body);
    }

    static byte[] params(String name, Object value) {
        return Json.bytes(Map.of("params", Map.of(name, value)));
    }

    Outcome run(String path, byte[] body, String... headers) {
        return send("POST", path, body, "application/json", headers).then(this::ofRun);
    }

    /** For an answer that is a run or a chat's turn. One that is too large to have been read has a result, so it has succeeded. */
    Outcome ofRun(JsonNode run) {
        if (run.isNull()
                || (run.path("status").asString().equals("succeeded")
                        && run.path("failedToolCalls").asInt(0) == 0)) return Outcome.done();
        return ofRun(run.has("run") ? run.get("run").asString() : run.path("id").asString());
    }

    /** The first node or tool call that failed says what came of it. */
    private Outcome ofRun(String id) {
        Map<String, Instant> began = new HashMap<>();
        // Past run.started, whose params may be too large to read.
        for (String after = "1"; after != null; ) {
            JsonNode page = patiently("runs/%s/events?limit=200&after=%s".formatted(id, after));
            for (JsonNode event : page.path("items")) {
                String path = event.path("path").asString();
                Instant at = Instant.parse(event.path("at").asString());
                JsonNode error = event.path("error");
                if (!Json.isAbsent(error)) {
                    String message = error.isString()
                            ? error.asString()
                            : error.path("message").asString();
                    return error.path("code").asString("").equals(Failure.LIMIT)
                                    || message.contains(MemoryRefusal.IN_MESSAGES)
                            ? new Outcome.Refused(
                                    message,
                                    Duration.between(answered.getOrDefault(id, began.getOrDefault(path, at)), at))
                            : new Outcome.Wrong(path + ": " + Texts.shorten(message, 500));
                }
                began.put(path, at);
            }
            after = page.path("next").stringValue(null);
        }
        return new Outcome.Wrong("The run %s has no failure.".formatted(patiently("runs/" + id)));
    }

    JsonNode patiently(String path) {
        return Awaitility.await()
                .atMost(Duration.ofMinutes(5))
                .pollDelay(Duration.ZERO)
                .pollInSameThread()
                .until(() -> admin.get(path), answer -> answer.status() != 429)
                .ok();
    }

    double metric(String name) {
        return admin.get("/actuator/prometheus")
                .text()
                .lines()
                .filter(line -> line.startsWith(name + " "))
                .mapToDouble(line -> Double.parseDouble(line.substring(name.length())))
                .findFirst()
                .orElseThrow();
    }

    /** Queued turns and cancelled runs outlast their requests, and belong to the case that began them. */
    void awaitRest() {
        Awaitility.await()
                .atMost(Duration.ofMinutes(5))
                .pollDelay(Duration.ZERO)
                .pollInSameThread()
                .until(() -> metric("sluice_runs_active") == 0);
    }

    /** Waits for a run that has been answered with 202. */
    Outcome ended(JsonNode run) {
        return ofRun(Awaitility.await()
                .atMost(Duration.ofMinutes(10))
                .pollInterval(Duration.ofMillis(250))
                .pollInSameThread()
                .until(
                        () -> patiently("runs/" + run.path("id").asString()),
                        now -> !Json.isAbsent(now.path("endedAt"))));
    }
}
