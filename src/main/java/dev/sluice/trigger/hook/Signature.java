package dev.sluice.trigger.hook;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.flow.trigger.Auth;
import dev.sluice.value.Failure;
import dev.sluice.value.memory.Bytes;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;

/**
 * What a sender claims of a body, in its headers.
 *
 * @param prefix what was signed in front of the body
 * @param digests HMAC-SHA256, in hex. Stripe sends several while a secret is being changed
 */
record Signature(String prefix, List<String> digests) {
    /** What Stripe and Slack advise. It bounds how long a recorded request can be sent again. */
    private static final Duration TOLERANCE = Duration.ofMinutes(5);

    /** Throws if there is none, or it is too old, so that such a request's body need not be read. */
    static Signature of(Auth.Signed.Scheme scheme, HookRequest request) {
        return switch (scheme) {
            case GITHUB -> new Signature("", values(request, "X-Hub-Signature-256", "sha256"));
            case STRIPE ->
                new Signature(
                        recent(values(request, "Stripe-Signature", "t").getFirst()) + ".",
                        values(request, "Stripe-Signature", "v1"));
            case SLACK -> {
                List<String> digests = values(request, "X-Slack-Signature", "v0");
                yield new Signature("v0:%s:".formatted(recent(request.header("x-slack-request-timestamp"))), digests);
            }
        };
    }

    private static List<String> values(HookRequest request, String header, String key) {
        List<String> values = Stream.of(
                        request.header(header.toLowerCase(Locale.ROOT)).split(","))
                .map(String::strip)
                .filter(pair -> pair.startsWith(key + "="))
                .map(pair -> pair.substring(key.length() + 1))
                .toList();
        if (values.isEmpty())
            throw refusal("This endpoint needs the header %s, with %s=… in it.".formatted(header, key));
        return values;
    }

    private static String recent(String seconds) {
        if (!seconds.matches("\\d{1,12}")
                || Math.abs(Instant.now().getEpochSecond() - Long.parseLong(seconds)) > TOLERANCE.toSeconds())
            throw refusal(
                    "The signature's timestamp must be within %d minutes of now.".formatted(TOLERANCE.toMinutes()));
        return seconds;
    }

    Bytes verified(Bytes body, byte[] key) throws IOException {
        var mac = HmacUtils.getInitializedMac(HmacAlgorithms.HMAC_SHA_256, key);
        mac.update(prefix.getBytes(UTF_8));
        try (InputStream content = body.open()) {
            byte[] piece = new byte[8 << 10];
            for (int length; (length = content.read(piece)) >= 0; ) mac.update(piece, 0, length);
        }
        byte[] expected = HexFormat.of().formatHex(mac.doFinal()).getBytes(UTF_8);
        if (digests.stream()
                .noneMatch(digest -> MessageDigest.isEqual(
                        expected, digest.toLowerCase(Locale.ROOT).getBytes(UTF_8))))
            throw refusal("The signature doesn't match the body and this endpoint's secret.");
        return body;
    }

    private static Failure refusal(String message) {
        return new Failure(Failure.UNAUTHENTICATED, message);
    }
}
