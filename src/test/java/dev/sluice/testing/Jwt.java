package dev.sluice.testing;

import static dev.sluice.testing.Documents.json;
import static java.util.stream.Collectors.joining;

import dev.sluice.value.Json;
import java.time.Instant;
import java.util.Base64;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;

/** Tokens as an embedding app would sign them. */
public final class Jwt {
    private Jwt() {}

    /** @param algorithm what it claims. It is signed with HS256 whatever that is */
    public static String token(String algorithm, String key, String claims) {
        Base64.Encoder base64 = Base64.getUrlEncoder().withoutPadding();
        String signed = Stream.of(json("{alg: '%s'}", algorithm), json(claims))
                .map(part -> base64.encodeToString(Json.bytes(part)))
                .collect(joining("."));
        return signed + "." + base64.encodeToString(new HmacUtils(HmacAlgorithms.HMAC_SHA_256, key).hmac(signed));
    }

    public static String claims(String subject, String audience, int secondsLeft) {
        return "{sub: '%s', aud: '%s', exp: %d, customer: 'c-%s'}"
                .formatted(subject, audience, Instant.now().getEpochSecond() + secondsLeft, subject);
    }
}
