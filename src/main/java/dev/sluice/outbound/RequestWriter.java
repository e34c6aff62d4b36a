package dev.sluice.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.access.Secrets;
import dev.sluice.value.Failure;
import dev.sluice.value.StrictText;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Bytes;
import java.net.URI;
import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hc.client5.http.classic.methods.HttpUriRequestBase;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.io.entity.EntityTemplate;
import org.apache.hc.core5.net.PercentCodec;
import org.jspecify.annotations.Nullable;

/** Writes a request as it goes out: with its secrets' values, which the scrubber is told of. */
record RequestWriter(Secrets secrets, HttpRequest request, SecretScrubber scrubber) {
    HttpUriRequestBase message() {
        request.credentials().secrets().forEach(scrubber::add);
        URI url = url();
        var message = new HttpUriRequestBase(request.method(), url);
        request.headers().forEach((name, value) -> {
            // The client frames the body itself, and refuses a request that does so too.
            if (!name.matches("(?i)content-length|transfer-encoding"))
                message.setHeader(name, HttpRequest.headerLine(name, text(value)));
        });
        // A compressed stream arrives in lumps, as its sender waits for enough to compress.
        Header accepted = message.getFirstHeader("Accept");
        if (accepted != null && accepted.getValue().contains("text/event-stream"))
            message.setHeader("Accept-Encoding", "identity");
        Optional<Bytes> content = content(message.getFirstHeader("Content-Type"));
        content.ifPresent(body -> message.setEntity(new EntityTemplate(body.size(), null, null, body::sendTo)));
        signIn(message, url, content)
                .forEach((name, value) -> message.setHeader(name, HttpRequest.headerLine(name, value)));
        return message;
    }

    private URI url() {
        URI url = request.url();
        List<String> pairs = new ArrayList<>();
        request.query().forEach(pair -> pairs.add(pair(pair.getKey(), text(pair.getValue()))));
        // A redirect may have kept the key.
        if (request.credentials() instanceof Credentials.Query(String name, String value)
                && !("&" + url.getRawQuery() + "&").contains("&" + pair(name, value) + "&"))
            pairs.add(pair(name, value));
        return pairs.isEmpty()
                ? url
                : URI.create(url.toASCIIString().split("#", 2)[0]
                        + (url.getRawQuery() == null ? "?" : "&")
                        + String.join("&", pairs));
    }

    private static String pair(String name, String value) {
        return PercentCodec.encode(name, UTF_8) + "=" + PercentCodec.encode(value, UTF_8);
    }

    private Optional<Bytes> content(@Nullable Header type) {
        Optional<Bytes> text = request.body()
                .map(body -> BodySecret.fill(
                        body,
                        request.bodySecrets(),
                        secret -> text(new HttpValue.Secret(secret.owner(), secret.name(), ""))))
                .map(body -> inItsCharset(body, type));
        return request.files().isEmpty()
                ? text
                : Optional.of(Bytes.joined(
                        Stream.concat(text.stream(), request.files().stream()).toList()));
    }

    /** The headers of the request's credentials. A signature covers all else, so they come last. */
    private Map<String, String> signIn(HttpUriRequestBase message, URI url, Optional<Bytes> content) {
        return switch (request.credentials()) {
            case Credentials.None _, Credentials.Query _ -> Map.of();
            case Credentials.Header(String name, String prefix, String value) -> Map.of(name, prefix + value);
            case Credentials.Basic basic -> Map.of("Authorization", "Basic " + basic.encoded());
            case Credentials.Aws(AwsSignature signature, String accessKey) -> {
                Map<String, List<String>> covered = Stream.of(message.getHeaders())
                        .filter(header -> header.getName().matches("(?i)x-amz-.*|content-(type|md5)"))
                        .collect(Collectors.toMap(Header::getName, header -> List.of(header.getValue())));
                yield signature.headers(accessKey, request.method(), url, covered, content).entrySet().stream()
                        .filter(header -> !covered.containsKey(header.getKey()))
                        .collect(Collectors.toMap(Map.Entry::getKey, header -> text(header.getValue())));
            }
        };
    }

    private String text(HttpValue value) {
        return switch (value) {
            case HttpValue.Plain plain -> plain.text();
            case HttpValue.Secret(UUID owner, String name, String prefix) -> {
                // A server that many share goes by the Host header, so the secret must be allowed there too.
                request.headers().forEach((header, host) -> {
                    if (header.equalsIgnoreCase("Host") && host instanceof HttpValue.Plain plain)
                        secrets.revealFor(
                                owner,
                                name,
                                HttpRequest.url(request.url().getScheme() + "://"
                                        + plain.text().strip()));
                });
                yield prefix + scrubbed(secrets.revealFor(owner, name, request.url()));
            }
            case HttpValue.Unsaved(String secret, String prefix) -> prefix + scrubbed(secret);
        };
    }

    private String scrubbed(String secret) {
        scrubber.add(secret);
        return secret;
    }

    /** Text is UTF-8 until here. */
    private static Bytes inItsCharset(Bytes body, @Nullable Header type) {
        String declared = type == null || type.getValue().matches("(?i)multipart/.*")
                ? null
                : StrictText.declaredIn(type.getValue());
        if (declared == null || declared.matches("(?i)utf-?8.*|binary")) return body;
        Charset charset = Texts.charset(declared);
        String text = body.text(UTF_8);
        if (!charset.canEncode() || !charset.newEncoder().canEncode(text))
            throw Failure.validation(
                    "The body has a character that can't be written in %s, which its Content-Type names."
                            .formatted(declared));
        return Bytes.of(text.getBytes(charset));
    }
}
