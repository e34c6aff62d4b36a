package dev.sluice.connect;

import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import java.io.IOException;
import java.net.URI;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/** An MCP server or a connection whose requests need OAuth tokens. {@link Accounts} keeps those alike for both. */
public abstract sealed class OAuthService implements Named permits McpOAuth, ConnectionOAuth {
    /**
     * Where a person signs in.
     *
     * @param query says what the tokens are for
     * @param isIssuer whether the {@code iss} that a sign-in comes back with, which may be empty, is this provider's
     */
    record Authorization(URI endpoint, OAuthClient client, Map<String, String> query, Predicate<String> isIssuer) {}

    /** Such as "The MCP server crm". */
    abstract String subject();

    /** The path of the screen where an account is connected. */
    public abstract String connectPath();

    /** What each owner's tokens are stored under. */
    abstract String tokensName();

    /** False once an admin has changed or deleted it. */
    abstract boolean isCurrent();

    /** Whether people sign in there. Otherwise Sluice does by itself, for the team. */
    abstract boolean hasAccounts();

    abstract Authorization authorization(String callback) throws InterruptedException;

    /** Tokens for a person's code or refresh token. Nothing if the provider no longer takes that. */
    abstract Optional<OAuthTokens> exchange(OAuthClient client, Map<String, String> grant) throws InterruptedException;

    /** Tokens in the place of these. Nothing if someone has to sign in first. */
    Optional<OAuthTokens> renew(Optional<OAuthTokens> old) throws InterruptedException {
        return old.isEmpty() || old.get().refresh().isEmpty()
                ? Optional.empty()
                : exchange(
                        old.get().client(),
                        Map.of(
                                "grant_type",
                                "refresh_token",
                                "refresh_token",
                                old.get().refresh()));
    }

    Failure failure(String what) {
        return new Failure(Failure.HTTP, "%s %s.".formatted(subject(), what));
    }

    Failure unreachable(URI url, IOException cause) {
        return failure("needs %s, which could not be reached: %s".formatted(url.getAuthority(), cause.getMessage()))
                .retryable(true);
    }
}
