package dev.sluice.outbound;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Expiry;
import dev.sluice.value.Authority;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Bytes;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.stream.Stream;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Gets access tokens for Google Cloud with a service account's key, by the JWT bearer grant of RFC 7523. */
@Service
public class GoogleTokens {
    private static final String SCOPE = "https://www.googleapis.com/auth/cloud-platform";

    /** A token is renewed this long before it ends, so that it outlasts the request that it is for. */
    private static final Duration MARGIN = Duration.ofMinutes(5);

    private record Token(String value, Duration life) {}

    private final Network network;

    /** By the key file's hash. */
    private final Cache<String, Token> tokens = Caffeine.newBuilder()
            .maximumSize(1_000)
            .expireAfter(Expiry.<String, Token>writing((_, token) -> token.life()))
            .build();

    /** So that runs which start together ask once. Unlike a cache's loader, waiting for it can be interrupted. */
    private final ReentrantLock fetching = new ReentrantLock();

    GoogleTokens(Network network) {
        this.network = network;
    }

    /** @param keyFile the JSON that Google gives for the account. An admin has set it, so its token address is trusted */
    String of(String keyFile) throws IOException, InterruptedException {
        String key = Bytes.of(keyFile).sha256();
        Token known = tokens.getIfPresent(key);
        if (known != null) return known.value();
        fetching.lockInterruptibly();
        try {
            Token token = tokens.getIfPresent(key);
            if (token == null) {
                token = fetch(Json.tryParse(keyFile).orElse(Json.NULL));
                tokens.put(key, token);
            }
            return token.value();
        } finally {
            fetching.unlock();
        }
    }

    private Token fetch(JsonNode account) throws IOException, InterruptedException {
        if (!Stream.of("client_email", "private_key", "token_uri")
                .allMatch(name -> account.path(name).isString())) throw notAKey();
        URI url = HttpRequest.url(account.path("token_uri").stringValue());
        String form = FormBodies.encoded(grant(account));
        var request = new HttpRequest(
                "POST",
                url,
                List.of(),
                Map.of("Content-Type", new HttpValue.Plain("application/x-www-form-urlencoded")),
                Optional.of(Bytes.of(form)),
                Duration.ofSeconds(30));
        return network.sendTrusted(request, answer -> {
            JsonNode said = answer.value();
            if (said.path("access_token").isString())
                return new Token(
                        said.path("access_token").stringValue(),
                        Duration.ofSeconds(Math.max(0, said.path("expires_in").asLong(3_600) - MARGIN.toSeconds())));
            String why = "%s gave the service account no token (HTTP %d): %s"
                    .formatted(
                            Authority.of(url).host(),
                            answer.status(),
                            Texts.shorten(said.path("error_description").stringValue(Json.spliced(said)), 300));
            if (answer.status() == 429 || answer.status() >= 500) throw new IOException(why);
            throw Failure.configuration(why);
        });
    }

    private static Map<String, String> grant(JsonNode account) {
        return new JwtAssertion(
                        account.path("private_key").stringValue(),
                        account.path("private_key_id").stringValue(null),
                        Json.object()
                                .put("iss", account.path("client_email").stringValue())
                                .put("aud", account.path("token_uri").stringValue())
                                .put("scope", SCOPE))
                .grant(Duration.ofHours(1))
                .orElseThrow(GoogleTokens::notAKey);
    }

    private static Failure notAKey() {
        return Failure.configuration(
                "A service account's key is the whole JSON file that Google gives for it, with client_email, private_key and token_uri.");
    }
}
