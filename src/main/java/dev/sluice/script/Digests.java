package dev.sluice.script;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.security.GeneralSecurityException;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.codec.digest.DigestUtils;

/** What is behind {@code $hash} and {@code $hmac}. */
final class Digests {
    /** A script process sends the server what is to be signed. */
    static final int MAX_SIGNED_MB = 8;

    private static final Map<String, String> ALGORITHMS = new TreeMap<>(Map.of(
            "md5",
            "MD5",
            "sha1",
            "SHA-1",
            "sha256",
            "SHA-256",
            "sha384",
            "SHA-384",
            "sha512",
            "SHA-512",
            "sha3-256",
            "SHA3-256",
            "sha3-512",
            "SHA3-512"));

    private Digests() {}

    private static String named(String algorithm) {
        String name = ALGORITHMS.get(algorithm.toLowerCase(Locale.ROOT).replaceFirst("^sha-", "sha"));
        if (name != null) return name;
        throw Failure.validation(
                "There is no algorithm %s. %s".formatted(Json.quoted(algorithm), Texts.choices(ALGORITHMS.keySet())));
    }

    static byte[] hash(String algorithm, byte[] data) {
        return DigestUtils.getDigest(named(algorithm)).digest(data);
    }

    /** @param spelling how the secret has its key: utf8, base64 or hex */
    static byte[] hmac(String algorithm, byte[] secret, String spelling, byte[] data) {
        String name = "Hmac" + named(algorithm).replace("SHA-", "SHA");
        try {
            Mac mac = Mac.getInstance(name);
            mac.init(new SecretKeySpec(key(secret, spelling), name));
            return mac.doFinal(data);
        } catch (IllegalArgumentException _) {
            // Its own message would quote a character of the secret.
            throw Failure.validation("The secret is not %s.".formatted(spelling));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static byte[] key(byte[] secret, String spelling) {
        String text = new String(secret, UTF_8).strip();
        return switch (spelling) {
            case "utf8" -> secret;
            case "base64" -> Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/'));
            case "hex" -> HexFormat.of().parseHex(text);
            default ->
                throw Failure.validation("A key is utf8, base64 or hex, not %s.".formatted(Json.quoted(spelling)));
        };
    }
}
