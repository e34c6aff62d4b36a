package dev.sluice.connect;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The tokens of one account. This is a stored format, encrypted like a secret.
 *
 * @param refresh empty if the provider gave none
 */
record OAuthTokens(
        OAuthClient client,
        String access,
        String refresh,
        @Nullable Instant expiresAt) {
    boolean isStale() {
        return expiresAt != null && Instant.now().plusSeconds(30).isAfter(expiresAt);
    }

    @Override
    public String toString() {
        return "OAuthTokens";
    }
}
