package dev.sluice.connect;

import dev.sluice.outbound.FormBodies;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Texts;
import java.net.URI;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;

/** A sign-in at a provider that is under way. The browser's session keeps it, so that nobody can finish someone else's. */
public final class PendingSignIn {
    private final String state = Ids.token();
    private final String verifier = Ids.token() + Ids.token();
    private final OAuthService service;
    private final boolean forTeam;
    private final OAuthService.Authorization authorization;
    private final String callback;

    PendingSignIn(OAuthService service, boolean forTeam, String callback) throws InterruptedException {
        this.service = service;
        this.forTeam = forTeam;
        this.callback = callback;
        authorization = service.authorization(callback);
    }

    public boolean isForTeam() {
        return forTeam;
    }

    public OAuthService service() {
        return service;
    }

    /** Where the person signs in. */
    public String url() {
        Map<String, String> query = new TreeMap<>(authorization.query());
        query.put("response_type", "code");
        query.put("client_id", authorization.client().id());
        query.put("redirect_uri", callback);
        query.put("state", state);
        query.put(
                "code_challenge", Base64.getUrlEncoder().withoutPadding().encodeToString(DigestUtils.sha256(verifier)));
        query.put("code_challenge_method", "S256");
        URI endpoint = authorization.endpoint();
        return endpoint + (endpoint.getRawQuery() == null ? "?" : "&") + FormBodies.encoded(query);
    }

    /** @param answer the query that the provider sent the browser back with */
    OAuthTokens finish(Function<String, String> answer) throws InterruptedException {
        if (!answer.apply("state").equals(state) || !authorization.isIssuer().test(answer.apply("iss")))
            throw Failure.validation("This answer is not for the sign-in that was begun here. Try again.");
        if (answer.apply("code").isEmpty())
            throw Failure.permission("The provider gave no access: %s. %s"
                    .formatted(
                            Texts.shorten(answer.apply("error").replace('_', ' '), 100),
                            Texts.shorten(answer.apply("error_description"), 300))
                    .strip());
        if (!service.isCurrent())
            throw Failure.conflict("An admin has changed %s meanwhile. Try again.".formatted(service.name()));
        return service.exchange(
                        authorization.client(),
                        Map.of(
                                "grant_type",
                                "authorization_code",
                                "code",
                                answer.apply("code"),
                                "redirect_uri",
                                callback,
                                "code_verifier",
                                verifier))
                .orElseThrow(() -> Failure.validation("The provider no longer takes this sign-in. Try again."));
    }
}
