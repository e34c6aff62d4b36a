package dev.sluice.trigger.hook;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.JWSKeySelector;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.Resource;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.SignedJWT;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import dev.sluice.access.ApiKeys;
import dev.sluice.access.Guest;
import dev.sluice.access.SecretRef;
import dev.sluice.access.Secrets;
import dev.sluice.flow.trigger.Auth;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.Network;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.io.IOException;
import java.net.MalformedURLException;
import java.net.URI;
import java.text.ParseException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import javax.crypto.spec.SecretKeySpec;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;

/** Checks the tokens with which an embedding app vouches for its users. */
@Component
public final class EmbedTokens {
    private static final Duration FETCH_TIME = Duration.ofSeconds(10);

    private final Secrets secrets;
    private final Network network;

    /** Each keeps its keys for five minutes, and asks again, twice in half a minute at most, for one that it doesn't know. */
    private final LoadingCache<String, JWKSource<SecurityContext>> keySets =
            Caffeine.newBuilder().maximumSize(1_000).build(this::keySet);

    EmbedTokens(Secrets secrets, Network network) {
        this.secrets = secrets;
        this.network = network;
    }

    /** @param realm the trigger, as a subject is a different guest at each */
    public Guest guest(Auth.Token auth, String authorization, String realm) {
        JWTClaimsSet expected = auth.issuer() == null
                ? null
                : new JWTClaimsSet.Builder().issuer(auth.issuer()).build();
        var processor = new DefaultJWTProcessor<SecurityContext>();
        // Apps put all sorts into typ, and the keys and the audience already say whom a token is for.
        processor.setJWSTypeVerifier((_, _) -> {});
        processor.setJWSKeySelector(keys(auth));
        processor.setJWTClaimsSetVerifier(
                new DefaultJWTClaimsVerifier<>(auth.audience(), expected, new HashSet<>(List.of("sub", "exp"))));
        try {
            SignedJWT token = SignedJWT.parse(ApiKeys.bearer(authorization)
                    .orElseThrow(() -> refusal("Send it in the header Authorization: Bearer <token>.")));
            JWTClaimsSet claims = processor.process(token, null);
            // The library gives a minute's grace, which suits a token that has just been made and not one that is over.
            if (claims.getExpirationTime() == null
                    || claims.getExpirationTime().toInstant().isBefore(Instant.now())) throw refusal("It has expired.");
            // A provider's keys sign the tokens of all its apps (RFC 7519, section 4.1.3).
            if (auth.jwksUrl() != null
                    && auth.audience() == null
                    && !claims.getAudience().isEmpty())
                throw refusal("It is meant for an audience, and this trigger names none. Set audience in its auth.");
            if (claims.getSubject() == null || claims.getSubject().isBlank()) throw refusal("Its sub is empty.");
            return Guest.in(
                    realm, claims.getSubject(), Json.parse(token.getPayload().toBytes()));
        } catch (ParseException _) {
            throw refusal("It is not a signed JWT.");
        } catch (RateLimitReachedException _) {
            throw refusal("Its key is not known.");
        } catch (KeySourceException e) {
            LoggerFactory.getLogger(EmbedTokens.class)
                    .warn("Could not fetch the keys at {}: {}", auth.jwksUrl(), e.getMessage());
            throw new Failure(Failure.UNAVAILABLE, "The keys for this endpoint's tokens can't be fetched. Try again.");
        } catch (BadJOSEException | JOSEException e) {
            throw refusal(e.getMessage() + ".");
        }
    }

    /** A secret and a key set each allow only their own algorithms, so that a public key can't be passed off as a secret. */
    private JWSKeySelector<SecurityContext> keys(Auth.Token auth) {
        SecretRef secret = auth.secret();
        if (secret == null)
            return new JWSVerificationKeySelector<>(
                    Set.copyOf(Stream.concat(JWSAlgorithm.Family.RSA.stream(), JWSAlgorithm.Family.EC.stream())
                            .toList()),
                    keySets.get(requireNonNull(auth.jwksUrl())));
        byte[] key = Hooks.hidingDetails(() -> secrets.signingKey(secret.name()));
        // The library refuses a key shorter than the hash, which most signers allow. HMAC pads it with zeros just so.
        var padded = new SecretKeySpec(Arrays.copyOf(key, Math.max(key.length, 64)), "HMAC");
        return (header, _) ->
                JWSAlgorithm.Family.HMAC_SHA.contains(header.getAlgorithm()) ? List.of(padded) : List.of();
    }

    private JWKSource<SecurityContext> keySet(String url) throws MalformedURLException {
        URI address = HttpRequest.url(url);
        return JWKSourceBuilder.<SecurityContext>create(address.toURL(), _ -> fetch(address))
                .refreshAheadCache(false)
                .outageTolerant(true)
                .build();
    }

    private Resource fetch(URI address) throws IOException {
        try {
            return network.send(
                    new HttpRequest("GET", address, List.of(), Map.of(), Optional.empty(), FETCH_TIME), answer -> {
                        if (answer.status() != 200) throw new IOException("it answered " + answer.status());
                        return new Resource(Json.spliced(answer.value()), null);
                    });
        } catch (InterruptedException | Failure e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    private static Failure refusal(String why) {
        return new Failure(Failure.UNAUTHENTICATED, "The token was refused. " + why);
    }
}
