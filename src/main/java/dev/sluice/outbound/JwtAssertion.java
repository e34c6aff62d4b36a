package dev.sluice.outbound;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.Payload;
import com.nimbusds.jose.crypto.RSASSASigner;
import dev.sluice.value.Json;
import java.security.interfaces.RSAPrivateKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.pem.PemContent;
import tools.jackson.databind.node.ObjectNode;

/** What a service account proves itself with, in the JWT bearer grant of RFC 7523. */
public record JwtAssertion(String privateKey, @Nullable String keyId, ObjectNode claims) {
    public static final String GRANT_TYPE = "urn:ietf:params:oauth:grant-type:jwt-bearer";

    /** The grant's fields. Nothing if the key is no RSA key of at least 2,048 bits in PEM form. */
    public Optional<Map<String, String>> grant(Duration life) {
        long now = Instant.now().getEpochSecond();
        var token = new JWSObject(
                new JWSHeader.Builder(JWSAlgorithm.RS256)
                        .type(JOSEObjectType.JWT)
                        .keyID(keyId)
                        .build(),
                new Payload(Json.bytes(Json.copy(claims).put("iat", now).put("exp", now + life.toSeconds()))));
        try {
            if (!(PemContent.of(privateKey).getPrivateKey() instanceof RSAPrivateKey key)) return Optional.empty();
            token.sign(new RSASSASigner(key));
        } catch (JOSEException | IllegalArgumentException | IllegalStateException _) {
            return Optional.empty();
        }
        return Optional.of(Map.of("grant_type", GRANT_TYPE, "assertion", token.serialize()));
    }

    @Override
    public String toString() {
        return "JwtAssertion";
    }
}
