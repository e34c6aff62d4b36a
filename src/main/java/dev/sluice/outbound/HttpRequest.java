package dev.sluice.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Authority;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.memory.Bytes;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.hc.core5.net.PercentCodec;

/**
 * An HTTP request, and how long all of it may take.
 *
 * @param body text, as UTF-8
 * @param files bytes that follow the body, and are sent as they are
 */
public record HttpRequest(
        String method,
        URI url,
        List<Map.Entry<String, HttpValue>> query,
        Map<String, HttpValue> headers,
        Optional<Bytes> body,
        Duration timeout,
        List<BodySecret> bodySecrets,
        List<Bytes> files,
        Credentials credentials) {

    private static final Pattern NOT_IN_A_URL = Pattern.compile("[^\\x21-\\x7e]+|[\"<>\\\\^`{|}]|%(?!\\p{XDigit}{2})");
    private static final Pattern HEADER_NAME = Pattern.compile("[\\w!#$%&'*+.^`|~-]+");

    public HttpRequest(
            String method,
            URI url,
            List<Map.Entry<String, HttpValue>> query,
            Map<String, HttpValue> headers,
            Optional<Bytes> body,
            Duration timeout) {
        this(method, url, query, headers, body, timeout, List.of());
    }

    public HttpRequest(
            String method,
            URI url,
            List<Map.Entry<String, HttpValue>> query,
            Map<String, HttpValue> headers,
            Optional<Bytes> body,
            Duration timeout,
            List<BodySecret> bodySecrets) {
        this(method, url, query, headers, body, timeout, bodySecrets, List.of(), new Credentials.None());
    }

    public HttpRequest withFiles(List<Bytes> others) {
        return new HttpRequest(method, url, query, headers, body, timeout, bodySecrets, others, credentials);
    }

    public HttpRequest signedWith(Credentials others) {
        return new HttpRequest(method, url, query, headers, body, timeout, bodySecrets, files, others);
    }

    /** Checks a header, and encodes its value. The client writes one byte for each character, so this makes it send UTF-8. */
    public static String headerLine(String name, String value) {
        if (!HEADER_NAME.matcher(name).matches() || value.chars().anyMatch(c -> (c < ' ' && c != '\t') || c == 0x7f)) {
            throw Failure.validation(
                    "The header %s can't be sent: it has a line break or another character that HTTP forbids there."
                            .formatted(Json.quoted(name)));
        }
        return new String(value.getBytes(UTF_8), StandardCharsets.ISO_8859_1);
    }

    /** The request that a redirect asks for. Another server gets none of the headers, as any of them may be a key. */
    HttpRequest redirected(int status, URI target, Duration timeLeft) throws IOException {
        boolean repeated =
                status == 307 || status == 308 || method.equals("HEAD") || (status != 303 && !method.equals("POST"));
        boolean sameServer = Authority.of(target).equals(Authority.of(url))
                && target.getScheme().equalsIgnoreCase(url.getScheme());
        if (repeated && !sameServer && !bodySecrets.isEmpty())
            throw new IOException("it redirects to another server, and the body has a secret");
        Map<String, HttpValue> kept = new LinkedHashMap<>(headers);
        kept.keySet()
                .removeIf(name -> name.equalsIgnoreCase("Content-Type")
                        ? !repeated
                        : !sameServer && !name.equalsIgnoreCase("Accept"));
        return new HttpRequest(
                repeated ? method : "GET",
                target,
                List.of(),
                kept,
                repeated ? body : Optional.empty(),
                timeLeft,
                repeated ? bodySecrets : List.of(),
                repeated ? files : List.of(),
                sameServer ? credentials : new Credentials.None());
    }

    /** Parses a URL, and throws unless it is http or https with no user or password. */
    public static URI url(String text) {
        try {
            URI url = new URI(text);
            var server = Authority.of(url);
            if (!server.host().isEmpty()
                    && server.userInfo() == null
                    && server.port() <= 65_535
                    && requireNonNullElse(url.getScheme(), "").matches("(?i)https?")) return url;
        } catch (URISyntaxException _) {
            // the same advice holds
        }
        throw Failure.validation("%s is not an address like https://example.com/path, with no user or password in it."
                .formatted(Json.quoted(text)));
    }

    /** A link or a redirect's target, which may be relative to that address. Throws as {@link #url} does. */
    public static URI resolved(URI from, String link) {
        String encoded = withIllegalEncoded(link);
        try {
            return url(from.resolve((encoded.startsWith("?") ? from.getRawPath() : "") + encoded)
                    .toString());
        } catch (IllegalArgumentException _) {
            throw Failure.validation("%s is no web address.".formatted(Json.quoted(link)));
        }
    }

    private static String withIllegalEncoded(String text) {
        return NOT_IN_A_URL.matcher(text.strip()).replaceAll(illegal -> PercentCodec.encode(illegal.group(), UTF_8));
    }

    /** With spaces and letters encoded, as a browser does with what people type into an address. */
    public static URI typedUrl(String text) {
        return url(withIllegalEncoded(text));
    }
}
