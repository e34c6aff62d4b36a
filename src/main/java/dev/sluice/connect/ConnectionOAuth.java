package dev.sluice.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.Network;
import dev.sluice.outbound.SecretScrubber;
import dev.sluice.value.Failure;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.springframework.web.util.UriUtils;

/** The OAuth provider of one connection. An admin has set its addresses, so they may be private ones. */
final class ConnectionOAuth extends OAuthService {
    private final String name;
    private final String tokensName;
    private final SignInMethod.OAuth2 settings;
    private final Network network;
    private final BooleanSupplier isCurrent;

    ConnectionOAuth(
            String name, String tokensName, SignInMethod.OAuth2 settings, Network network, BooleanSupplier isCurrent) {
        this.name = name;
        this.tokensName = tokensName;
        this.settings = settings;
        this.network = network;
        this.isCurrent = isCurrent;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    String subject() {
        return "The connection " + name;
    }

    @Override
    public String connectPath() {
        return "connections/%s/connect".formatted(UriUtils.encodePathSegment(name, UTF_8));
    }

    @Override
    String tokensName() {
        return tokensName;
    }

    @Override
    boolean isCurrent() {
        return isCurrent.getAsBoolean();
    }

    @Override
    boolean hasAccounts() {
        return settings.grant() == SignInMethod.OAuth2.Grant.AUTHORIZATION_CODE;
    }

    private OAuthClient client(List<String> scopes) {
        return new OAuthClient(
                HttpRequest.url(requireNonNull(settings.tokenUrl())),
                "",
                String.join(" ", scopes),
                requireNonNull(settings.clientId()),
                "",
                false);
    }

    @Override
    Authorization authorization(String callback) {
        OAuthDiscovery provider =
                OAuthDiscovery.undescribed(requireNonNull(settings.authorizationUrl()), settings.scopes());
        OAuthClient client = client(provider.scopes());
        Map<String, String> query = new HashMap<>(provider.access(client));
        query.putAll(settings.params());
        query.values().removeIf(String::isEmpty);
        return new Authorization(provider.endpoint("authorization"), client, query, _ -> true);
    }

    @Override
    Optional<OAuthTokens> exchange(OAuthClient client, Map<String, String> grant) throws InterruptedException {
        Asked asked = ask(client, grant);
        return asked.answer().endsAccount()
                ? Optional.empty()
                : Optional.of(tokens(asked, grant.getOrDefault("refresh_token", "")));
    }

    @Override
    Optional<OAuthTokens> renew(Optional<OAuthTokens> old) throws InterruptedException {
        // A flow chooses the path, so one 401 doesn't show that a token is dead, and only a person could replace this
        // one.
        if (hasAccounts()
                && old.filter(tokens -> tokens.refresh().isEmpty() && !tokens.isStale())
                        .isPresent()) return old;
        if (hasAccounts()) return super.renew(old);
        OAuthClient client = old.map(OAuthTokens::client).orElseGet(() -> client(settings.scopes()));
        if (settings.grant() == SignInMethod.OAuth2.Grant.JWT_BEARER)
            return Optional.of(
                    tokens(new Asked(client, send(client, settings.assertion().orElseThrow())), ""));
        Map<String, String> grant = new HashMap<>(settings.params());
        grant.put("grant_type", "client_credentials");
        if (!client.scope().isEmpty()) grant.put("scope", client.scope());
        return Optional.of(tokens(ask(client, grant), ""));
    }

    private record Asked(OAuthClient client, OAuthAnswer answer) {}

    private OAuthTokens tokens(Asked asked, String refresh) {
        if (asked.answer().hasToken()) return asked.answer().tokens(asked.client(), refresh);
        Failure none = asked.answer().noToken(this);
        throw hasAccounts() ? none : withDescription(none, asked.answer());
    }

    /** For the admin who tests it. A run keeps only the message, as the description could quote what was sent. */
    private Failure withDescription(Failure failure, OAuthAnswer answer) {
        if (answer.description().equals(answer.error())) return failure;
        var scrubber = new SecretScrubber();
        scrubber.addLong(List.of(settings.secret()));
        return failure.shownAs("%s It says: %s".formatted(failure.getMessage(), scrubber.scrub(answer.description())));
    }

    /** RFC 6749 has every provider take the secret in a Basic header, yet some take it only in the form. The tokens keep which worked. */
    private Asked ask(OAuthClient client, Map<String, String> grant) throws InterruptedException {
        boolean isInHeader = !settings.secret().isEmpty() && !client.postsSecret();
        Map<String, String> form = new HashMap<>(grant);
        if (!isInHeader) form.put("client_id", client.id());
        OAuthAnswer answer = send(client, form);
        if (!isInHeader
                || answer.hasToken()
                || answer.endsAccount()
                || answer.status() == 429
                || answer.status() >= 500) return new Asked(client, answer);
        Asked again = ask(client.postingSecret(), grant);
        // If the form is refused too, the first answer may be the one that names the cause, such as a wrong scope.
        return again.answer().error().equals("invalid_client") ? new Asked(client, answer) : again;
    }

    private OAuthAnswer send(OAuthClient client, Map<String, String> form) throws InterruptedException {
        try {
            return network.sendTrusted(OAuthAnswer.tokenRequest(client, settings.secret(), form), OAuthAnswer::read);
        } catch (IOException e) {
            throw unreachable(client.tokenEndpoint(), e);
        }
    }
}
