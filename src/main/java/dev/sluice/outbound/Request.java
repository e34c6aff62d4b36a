package dev.sluice.outbound;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** An HTTP request, and how long all of it may take. */
public record Request(
        String method,
        URI url,
        List<Map.Entry<String, Outgoing>> query,
        Map<String, Outgoing> headers,
        Optional<byte[]> body,
        Duration timeout) {

    /** Throws unless this is an address that the gate can send to. */
    public static URI url(String text) {
        try {
            URI url = new URI(text);
            if (url.getHost() != null
                    && url.getRawUserInfo() == null
                    && requireNonNullElse(url.getScheme(), "").matches("(?i)https?")) return url;
        } catch (URISyntaxException _) {
            // the same advice holds
        }
        throw Failure.validation("%s is not an address like https://example.com/path, with no user or password in it."
                .formatted(Json.quoted(Json.of(text))));
    }
}
