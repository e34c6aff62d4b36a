package dev.sluice.outbound;

import java.io.InputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;

/**
 * An HTTP answer whose body is still arriving.
 *
 * @param headers by their names in lower case, already scrubbed
 * @param scrubber removes the request's secrets from what is read out of the body
 */
public record Answer(int status, Map<String, String> headers, InputStream body, Scrubber scrubber) {
    public String header(String name) {
        return headers.getOrDefault(name, "");
    }

    /** How long the server asks to be left alone, as seconds or as a date. */
    public Optional<Duration> retryAfter() {
        String value = header("retry-after").strip();
        if (value.matches("\\d{1,9}(\\.\\d+)?"))
            return Optional.of(Duration.ofMillis(Math.round(Double.parseDouble(value) * 1000)));
        return Optional.ofNullable(org.apache.hc.client5.http.utils.DateUtils.parseStandardDate(value))
                .map(date -> Duration.between(Instant.now(), date));
    }
}
