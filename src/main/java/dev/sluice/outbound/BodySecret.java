package dev.sluice.outbound;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Json;
import dev.sluice.value.memory.Bytes;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.apache.hc.core5.net.PercentCodec;

/**
 * A place in a body's text where {@link Network} puts a secret's value when it sends the request. Until then, the text has the {@link
 * #placeholder} there. This is a stored format.
 *
 * @param at counted in characters
 */
public record BodySecret(int at, UUID owner, String name, Encoding encoding) {
    public enum Encoding {
        NONE,
        JSON,
        FORM;

        String apply(String value) {
            return switch (this) {
                case NONE -> value;
                case FORM -> PercentCodec.encode(value, UTF_8);
                case JSON -> {
                    String quoted = Json.text(value);
                    yield quoted.substring(1, quoted.length() - 1);
                }
            };
        }
    }

    /** What logs and recordings show. */
    public static String placeholder(String name) {
        return "[secret %s]".formatted(name);
    }

    /** @param secrets in the order of their places */
    static Bytes fill(Bytes body, List<BodySecret> secrets, Function<BodySecret, String> reveal) {
        if (secrets.isEmpty()) return body;
        String text = new String(body.load(), UTF_8);
        var filled = new StringBuilder();
        int from = 0;
        for (BodySecret secret : secrets) {
            filled.append(text, from, secret.at()).append(secret.encoding().apply(reveal.apply(secret)));
            from = secret.at() + placeholder(secret.name()).length();
        }
        return Bytes.of(filled.append(text, from, text.length()).toString());
    }
}
