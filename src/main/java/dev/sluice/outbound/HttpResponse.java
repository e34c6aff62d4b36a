package dev.sluice.outbound;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Charsets;
import dev.sluice.value.DeclaredCharset;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.StrictText;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.memory.Spool;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpEntity;
import org.jspecify.annotations.Nullable;
import org.springframework.http.InvalidMediaTypeException;
import org.springframework.http.MediaType;
import tools.jackson.databind.JsonNode;

/**
 * An HTTP answer whose body is still arriving.
 *
 * @param headers by their names in lower case, already scrubbed
 * @param scrubber removes the request's secrets from what is read out of the body
 * @param redirected whether it came after a redirect, in which case the first request may have taken effect
 */
public record HttpResponse(
        int status, Map<String, String> headers, InputStream body, SecretScrubber scrubber, boolean redirected) {
    /** An event is in memory as a line, as its data, parsed, and as part of what its reader gathers. */
    private static final int EVENT_COPIES = 6;

    /** About how much of an event only says what it is, and is not gathered. */
    private static final int EVENT_FRAME = 500;

    private static final String HELD_BACK = "sluice-rehearsal";

    private static final Pattern BINARY =
            Pattern.compile("(image|audio|video|font)/.*|.*(pdf|zip|protobuf|msgpack|cbor|grpc|wasm)");

    static HttpResponse of(ClassicHttpResponse response, SecretScrubber scrubber, int mostMb) throws IOException {
        Map<String, String> headers = new LinkedHashMap<>();
        for (Header header : response.getHeaders()) {
            headers.merge(
                    header.getName().toLowerCase(Locale.ROOT),
                    scrubber.scrub(header.getValue()),
                    (a, b) -> a + ", " + b);
        }
        HttpEntity entity = response.getEntity();
        InputStream body = BoundedInputStream.builder()
                .setInputStream(entity == null ? InputStream.nullInputStream() : entity.getContent())
                .setMaxCount(((long) mostMb << 20) + 1)
                .setOnMaxCount((_, _) -> {
                    throw Failure.limit("The answer is larger than %d MB.".formatted(mostMb));
                })
                .get();
        return new HttpResponse(response.getCode(), headers, body, scrubber, false);
    }

    /** What a rehearsal gets for a request that it did not send. */
    public static HttpResponse heldBack() {
        return new HttpResponse(
                200, Map.of(HELD_BACK, "held back"), InputStream.nullInputStream(), new SecretScrubber(), false);
    }

    /** One that a person has written as { status, headers, body }. A body that is no text is JSON. */
    public static HttpResponse madeUp(JsonNode answer) {
        JsonNode status = answer.path("status");
        JsonNode body = answer.path("body");
        if (!answer.isObject()
                || !Set.of("status", "headers", "body").containsAll(answer.propertyNames())
                || !(status.isMissingNode() || (status.intValue(0) >= 200 && status.intValue(0) <= 599))
                || !(answer.path("headers").isMissingNode()
                        || answer.path("headers").isObject()))
            throw Failure.validation(
                    "An answer to a request has a status from 200 to 599, headers and a body, as in { \"status\": 201, \"body\": { \"id\": 7 } }.");
        Map<String, String> headers = new LinkedHashMap<>();
        if (!Json.isAbsent(body))
            headers.put("content-type", body.isString() ? "text/plain; charset=utf-8" : "application/json");
        answer.path("headers")
                .forEachEntry((name, value) -> headers.put(name.toLowerCase(Locale.ROOT), Json.spliced(value)));
        return new HttpResponse(
                status.intValue(200),
                headers,
                new ByteArrayInputStream(
                        Json.isAbsent(body) ? new byte[0] : Json.spliced(body).getBytes(UTF_8)),
                new SecretScrubber(),
                false);
    }

    /** @param cookies the Set-Cookie headers of the redirects, which a flow may need for its next request */
    HttpResponse afterRedirects(List<String> cookies) {
        Map<String, String> all = new LinkedHashMap<>(headers);
        if (!cookies.isEmpty())
            all.merge(
                    "set-cookie", scrubber.scrub(String.join(", ", cookies)), (last, earlier) -> earlier + ", " + last);
        return new HttpResponse(status, all, body, scrubber, true);
    }

    public boolean isHeldBack() {
        return headers.containsKey(HELD_BACK);
    }

    public String header(String name) {
        return headers.getOrDefault(name, "");
    }

    /**
     * The whole body, scrubbed.
     *
     * @param damage why it is given as bytes, if it claims to be text
     */
    public record Body(JsonNode value, @Nullable String damage) {}

    /** A value if it says that it is JSON and is, or else text, or else {@code { mimeType, size, base64 }}. */
    public Body read() throws IOException {
        Bytes bytes = Spool.of(body);
        if (bytes.size() == 0) return new Body(Json.NULL, null);
        String type = header("content-type").split(";", 2)[0].strip().toLowerCase(Locale.ROOT);
        boolean isText = type.matches("text/.*|.*(json|xml|yaml|javascript)");
        // Servers label much text as octet-stream, but bytes that only happen to begin like UTF-16 are none.
        if (!isText && (isBinary(type) || (bytes.head(1)[0] & 0xfe) == 0xfe))
            return new Body(asBytes(bytes, type), null);
        // A label such as utf8mb4 or binary names no charset, and a browser ignores it too.
        String declared = Optional.ofNullable(
                        DeclaredCharset.of(bytes, header("content-type").toLowerCase(Locale.ROOT)))
                .filter(name -> Charsets.named(name).isPresent())
                .orElse(null);
        // Parsing the bytes takes less memory than decoding them first.
        Optional<JsonNode> json = type.endsWith("json") && (declared == null || declared.equalsIgnoreCase("utf-8"))
                ? Failure.attempt(() -> Json.parse(bytes))
                : Optional.empty();
        if (json.isPresent()) return new Body(scrubber.scrub(json.get()), null);
        try {
            String text = StrictText.decode(bytes, declared, "Its answer");
            return new Body(
                    Optional.of(text)
                            .filter(_ -> type.endsWith("json"))
                            .flatMap(Json::tryParse)
                            .map(scrubber::scrub)
                            .orElseGet(() -> Json.of(scrubber.scrub(text))),
                    null);
        } catch (Failure notText) {
            return new Body(asBytes(bytes, type), isText ? notText.getMessage() : null);
        }
    }

    /** @param mediaType in lower case, without parameters */
    public static boolean isBinary(String mediaType) {
        return BINARY.matcher(mediaType).matches();
    }

    public JsonNode value() throws IOException {
        return read().value();
    }

    private JsonNode asBytes(Bytes bytes, String type) {
        // Latin-1 has a character for each byte, so all but the secrets stay as they are.
        byte[] clean = scrubber.scrub(bytes.text(ISO_8859_1)).getBytes(ISO_8859_1);
        Memory.take(4L * clean.length);
        return Json.object()
                .put("mimeType", type)
                .put("size", clean.length)
                .put("base64", Base64.getEncoder().encodeToString(clean));
    }

    /** The Content-Type, or plain text if that can't be parsed. */
    public MediaType type() {
        try {
            return MediaType.parseMediaType(header("content-type"));
        } catch (InvalidMediaTypeException _) {
            return MediaType.TEXT_PLAIN;
        }
    }

    public boolean isEventStream() {
        return header("content-type").toLowerCase(Locale.ROOT).startsWith("text/event-stream");
    }

    /** Passes the data of each server-sent event, unscrubbed, to {@code goesOn} until that returns false. */
    public void readEvents(Predicate<String> goesOn) throws IOException {
        // A small buffer, as thousands of these may be waiting at once.
        var counted = new org.apache.commons.io.input.ProxyInputStream(body) {
            @Override
            protected void afterRead(int length) {
                Memory.take((long) EVENT_COPIES * Math.max(0, length));
            }
        };
        var lines = new BufferedReader(new InputStreamReader(counted, UTF_8), 1_024);
        var data = new StringBuilder();
        while (true) {
            String line = lines.readLine();
            if (line != null && line.startsWith("data:"))
                data.append(line, 5, line.length()).append('\n');
            if (line != null && !line.isEmpty()) continue;
            String event = data.toString().strip();
            data.setLength(0);
            Memory.give((long) EVENT_COPIES * Math.min(event.length() + "data: \n\n".length(), EVENT_FRAME));
            if ((!event.isEmpty() && !goesOn.test(event)) || line == null) return;
        }
    }

    /** The Retry-After header, which may be seconds or a date. */
    public Optional<Duration> retryAfter() {
        String value = header("retry-after").strip();
        if (value.matches("\\d{1,9}(\\.\\d+)?"))
            return Optional.of(Duration.ofMillis(Math.round(Double.parseDouble(value) * 1000)));
        return Optional.ofNullable(org.apache.hc.client5.http.utils.DateUtils.parseStandardDate(value))
                .map(date -> Duration.between(Instant.now(), date));
    }
}
