package dev.sluice.flow.trigger;

import dev.sluice.access.SecretRef;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How a trigger learns who is calling. */
public sealed interface Auth {
    @Kind(
            name = "key",
            label = "API key",
            icon = "key-round",
            help = "The caller sends an API key, and the run acts as that key's user.")
    record ApiKey() implements Auth {}

    @Kind(name = "public", label = "Public", icon = "globe", help = "Anyone may call it, within a rate limit.")
    record Anyone(
            @Help("Calls from one address to one server. Further ones get 429.")
            @Range(min = 1, max = 1_000_000)
            @Default("120")
            int perMinute)
            implements Auth {}

    @Kind(
            name = "hmac",
            label = "Signature (HMAC)",
            icon = "signature",
            help =
                    "The sender signs the body with a secret that you share. The query is not signed, so it fills no params.")
    record Signed(@Help("Whose way of signing it is.") Scheme scheme, SecretRef secret) implements Auth {
        public enum Scheme {
            GITHUB,
            STRIPE,
            SLACK;

            @Override
            public String toString() {
                return name().toLowerCase(Locale.ROOT);
            }
        }
    }

    @Kind(
            name = "jwt",
            label = "Token (JWT)",
            icon = "id-card",
            help =
                    "Your app signs its own users in. The token's sub is who they are, its claims are $user.attributes, and runAs lends them its roles.")
    record Token(
            @Help("For tokens signed with HS256, HS384 or HS512.") @Nullable
            SecretRef secret,

            @Help("Where the public keys are, for tokens signed with RSA or an elliptic curve.") @Nullable
            String jwksUrl,

            @Help(
                    "What a token's aud must have. With a jwksUrl and no audience, only tokens that have no aud are taken.")
            @Nullable
            String audience,

            @Help("What a token's iss must be.") @Nullable String issuer)
            implements Auth, Checked {
        @Override
        public void check(Check check) {
            if ((secret == null) == (jwksUrl == null))
                check.problem(this, "secret", "Give either a secret or a jwksUrl.");
            if (jwksUrl != null) check.catching(this, "jwksUrl", () -> HttpRequest.url(jwksUrl));
        }
    }

    /** A caller with a key is a user. Any other needs an account to act as. */
    default void checkAccount(Trigger trigger, @Nullable RunAs runAs, Check check) {
        if (this instanceof ApiKey && runAs != null)
            check.warning(runAs, "With an API key, a run acts as the key's user, so runAs is not used.");
        if (!(this instanceof ApiKey) && runAs == null)
            check.problem(trigger, "runAs", "runAs is required, unless the caller has an API key.");
    }
}
