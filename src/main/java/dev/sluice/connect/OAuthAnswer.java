package dev.sluice.connect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.outbound.Credentials;
import dev.sluice.outbound.FormBodies;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.HttpResponse;
import dev.sluice.outbound.HttpValue;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Bytes;
import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What an OAuth provider, or a server behind one, has answered.
 *
 * @param challenge its WWW-Authenticate header
 * @param body JSON's null unless it is JSON
 */
record OAuthAnswer(int status, String challenge, JsonNode body) {
    private static final Duration TIMEOUT = Duration.ofSeconds(20);

    static HttpRequest request(String method, URI url, Map<String, HttpValue> headers, @Nullable String body) {
        Map<String, HttpValue> all = new HashMap<>(headers);
        all.putIfAbsent("Accept", new HttpValue.Plain("application/json"));
        return new HttpRequest(
                method, url, List.of(), all, Optional.ofNullable(body).map(Bytes::of), TIMEOUT);
    }

    /** @param secret the client's, or empty if it has none */
    static HttpRequest tokenRequest(OAuthClient client, String secret, Map<String, String> fields) {
        Map<String, String> form = new HashMap<>(fields);
        if (!secret.isEmpty() && client.postsSecret()) form.put("client_secret", secret);
        HttpRequest request = request(
                "POST",
                client.tokenEndpoint(),
                Map.of("Content-Type", new HttpValue.Plain("application/x-www-form-urlencoded")),
                FormBodies.encoded(form));
        return secret.isEmpty() || client.postsSecret()
                ? request
                : request.signedWith(
                        new Credentials.Basic(URLEncoder.encode(client.id(), UTF_8), URLEncoder.encode(secret, UTF_8)));
    }

    /** Not scrubbed, or a token that the provider returns unchanged would be blanked out. */
    static OAuthAnswer read(HttpResponse answer) throws IOException {
        byte[] said = answer.body().readNBytes(1 << 20);
        return new OAuthAnswer(
                answer.status(),
                answer.header("www-authenticate"),
                Failure.attempt(() -> Json.parse(said)).orElse(Json.NULL));
    }

    boolean hasToken() {
        return !body.path("access_token").stringValue("").isEmpty();
    }

    /** @param refresh the refresh token that was used, which stays good if the answer has no other */
    OAuthTokens tokens(OAuthClient client, String refresh) {
        long seconds = body.path("expires_in").asLong(0);
        return new OAuthTokens(
                client,
                body.path("access_token").stringValue(),
                body.path("refresh_token").stringValue(refresh),
                seconds > 0 ? Instant.now().plusSeconds(Math.min(seconds, Integer.MAX_VALUE)) : null);
    }

    /** Whether the person has to sign in again. */
    boolean endsAccount() {
        return error().matches("invalid_grant|interaction_required");
    }

    /** Only its code, as a description could quote the token that was sent. */
    String error() {
        return Texts.shorten(body.path("error").stringValue("HTTP " + status), 40);
    }

    /** For a request that had no token in it. */
    String description() {
        return Texts.shorten(body.path("error_description").stringValue(error()), 300);
    }

    Failure noToken(OAuthService service) {
        return service.failure("got no token from its provider (%s)".formatted(error()))
                .retryable(status == 429 || status >= 500);
    }
}
