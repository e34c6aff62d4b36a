package dev.sluice.testing;

import static dev.sluice.testing.Documents.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.sluice.catalog.Bundle;
import dev.sluice.value.Json;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/** One caller of the API. A path without a leading slash is under /api/v1. */
public record Client(String address, String name, String key) {
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    public Client(String name, String key) {
        this(App.ADDRESS, name, key);
    }

    /** The same caller, at another server. */
    public Client at(String other) {
        return new Client(other, name, key);
    }

    public record Answer(HttpResponse<byte[]> response) {
        public int status() {
            return response.statusCode();
        }

        public String text() {
            return new String(response.body(), UTF_8);
        }

        public String header(String name) {
            return response.headers().firstValue(name).orElse("");
        }

        public JsonNode ok() {
            assertThat(status()).as(this::text).isBetween(200, 299);
            return Json.MAPPER.readTree(response.body());
        }

        public JsonNode is(int status) {
            assertThat(status()).as(this::text).isEqualTo(status);
            return Json.MAPPER.readTree(response.body());
        }

        /** Asserts the status, and returns the error's message. */
        public String refused(int status) {
            return is(status).path("detail").stringValue();
        }
    }

    /** @param body bytes as they are, a document, or the lenient text of one */
    public Answer send(String method, String path, Object body, String... headers) {
        return new Answer(exchange(method, path, body, HttpResponse.BodyHandlers.ofByteArray(), headers));
    }

    /** Server-sent events, as they arrive. */
    public Stream<JsonNode> stream(String method, String path, Object body, String... headers) {
        String[] all = Stream.concat(Stream.of(headers), Stream.of("Accept", "text/event-stream"))
                .toArray(String[]::new);
        return exchange(method, path, body, HttpResponse.BodyHandlers.ofLines(), all)
                .body()
                .filter(line -> line.startsWith("data:"))
                .map(line -> Json.MAPPER.readTree(line.substring(5)));
    }

    private <T> HttpResponse<T> exchange(
            String method, String path, Object body, HttpResponse.BodyHandler<T> handler, String... headers) {
        HttpRequest.BodyPublisher content = switch (body) {
            case null -> HttpRequest.BodyPublishers.noBody();
            case byte[] raw -> HttpRequest.BodyPublishers.ofInputStream(() -> new ByteArrayInputStream(raw));
            default ->
                HttpRequest.BodyPublishers.ofByteArray(Json.bytes(body instanceof String text ? json(text) : body));
        };
        var request = HttpRequest.newBuilder(
                        URI.create(URI.create(address + (path.startsWith("/") ? path : "/api/v1/" + path))
                                .toASCIIString()))
                .timeout(Duration.ofMinutes(10))
                .method(method, content)
                .header("Content-Type", "application/json");
        if (key != null) request.header("Authorization", "Bearer " + key);
        for (int i = 0; i < headers.length; i += 2) request.setHeader(headers[i], headers[i + 1]);
        try {
            return HTTP.send(request.build(), handler);
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public Answer get(String path) {
        return send("GET", path, null);
    }

    public Answer post(String path, Object body) {
        return send("POST", path, body);
    }

    /** @param fields a name and a value for each further part */
    public Answer upload(String objectClass, String fileName, byte[] content, String... fields) {
        return postForm("classes/" + objectClass + "/objects", "file", fileName, content, fields);
    }

    public Answer postForm(String path, String fileField, String fileName, byte[] content, String... fields) {
        var body = new ByteArrayOutputStream();
        for (int i = 0; i < fields.length; i += 2)
            body.writeBytes("--part\r\nContent-Disposition: form-data; name=\"%s\"\r\n\r\n%s\r\n"
                    .formatted(fields[i], fields[i + 1])
                    .getBytes(UTF_8));
        body.writeBytes("--part\r\nContent-Disposition: form-data; name=\"%s\"; filename=\"%s\"\r\n\r\n"
                .formatted(fileField, fileName)
                .getBytes(UTF_8));
        body.writeBytes(content);
        body.writeBytes("\r\n--part--\r\n".getBytes(UTF_8));
        return send("POST", path, body.toByteArray(), "Content-Type", "multipart/form-data; boundary=part");
    }

    public Answer apply(String list, JsonNode only) {
        return post("apply", Bundle.of(list, only));
    }

    /** Every item of a list, page after page. */
    public JsonNode items(String path) {
        ArrayNode all = Json.array();
        for (String after = ""; after != null; ) {
            JsonNode page = get(path
                            + (after.isEmpty() ? "" : (path.contains("?") ? "&" : "?") + "after=" + encoded(after)))
                    .ok();
            all.addAll(page.path("items").values());
            after = page.path("next").stringValue(null);
        }
        return all;
    }

    public JsonNode objects(String objectClass) {
        return items("classes/" + objectClass + "/objects");
    }

    public List<JsonNode> events(JsonNode run, String type) {
        return items("runs/" + run.path("id").stringValue() + "/events")
                .valueStream()
                .filter(event -> event.path("type").stringValue().matches(type))
                .toList();
    }

    /** The run, once it has that status. */
    public JsonNode until(String status, JsonNode run) {
        return org.awaitility.Awaitility.await()
                .atMost(Duration.ofSeconds(30))
                .pollInterval(Duration.ofMillis(20))
                .until(
                        () -> get("runs/" + run.path("id").stringValue()).ok(),
                        now -> now.path("status").stringValue().matches(status));
    }

    public static String encoded(Object value) {
        return URLEncoder.encode(value.toString(), UTF_8);
    }
}
