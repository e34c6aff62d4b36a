package dev.sluice.flow.trigger;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.SecretRef;
import dev.sluice.flow.check.Check;
import dev.sluice.flow.check.Checked;
import dev.sluice.flow.trigger.Signing.Source.InHeader;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.Kind;
import dev.sluice.value.shape.Range;
import dev.sluice.value.shape.VisibleWhen;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** How a trigger learns who is calling. */
public sealed interface Auth {
    @Kind(
            name = "key",
            label = "API key",
            icon = "key-round",
            help =
                    "The caller is one of Sluice's users, by an API key or, in a chat or a form, by being signed in. The run acts as them.")
    record ApiKey() implements Auth {}

    @Kind(name = "public", label = "Public", icon = "globe", help = "Anyone may call it, within a rate limit.")
    record Anyone(
            @Help("Calls from one address to one server. Further ones get 429.")
            @Range(min = 1, max = 1_000_000)
            @Default("120")
            int perMinute)
            implements Auth {}

    @Kind(
            name = "basic",
            label = "Name and password",
            icon = "rectangle-ellipsis",
            help = "The sender uses HTTP Basic auth, as in https://name:password@your-server.")
    record Basic(
            String username,

            @Help("The secret whose value is the password.") SecretRef secret) implements Auth, Checked {
        @Override
        public void check(Check check) {
            new SenderChecks(this, check).text("username", username);
            if (username.contains(":")) check.problem(this, "username", "Basic auth allows no colon in a name.");
        }
    }

    @Kind(
            name = "header",
            label = "Secret in a header",
            icon = "lock-keyhole",
            help = "The sender puts a secret that you share in a header, as GitLab and Telegram do.")
    record Header(
            @Help("Such as X-Gitlab-Token or Authorization.")
            String header,

            @Help("What stands before the secret, such as Bearer.") @Default("")
            String prefix,

            SecretRef secret)
            implements Auth, Checked {
        @Override
        public void check(Check check) {
            var checks = new SenderChecks(this, check);
            checks.header("header", header);
            checks.text("prefix", prefix);
        }
    }

    @Kind(
            name = "hmac",
            label = "Signature (HMAC)",
            icon = "signature",
            help = "The sender signs each request with a secret that you share. Choose its scheme, or describe it.")
    record Signed(
            @Help("Whose way of signing it is. With custom, the settings below say how.") @Default("custom")
            SigningScheme scheme,

            SecretRef secret,

            @Help("The secret whose value you give Meta as the verify token.")
            @VisibleWhen(setting = "scheme", is = "meta")
            @Nullable
            SecretRef verifyToken,

            @Help("The one that has the signature.") @VisibleWhen(setting = "scheme", is = "custom") @Nullable
            String header,

            @Help("What stands before the signature, such as sha256= or v1=.")
            @VisibleWhen(setting = "scheme", is = "custom")
            @Default("")
            String prefix,

            @VisibleWhen(setting = "scheme", is = "custom") @Default("sha256")
            Signing.Algorithm algorithm,

            @Help("How the signature is written.") @VisibleWhen(setting = "scheme", is = "custom") @Default("hex")
            Signing.Encoding encoding,

            @Help(
                    "What the sender signs: any text with {body}, {timestamp}, {url}, {method}, {form}, {header.NAME} or {field.NAME}.")
            @VisibleWhen(setting = "scheme", is = "custom")
            @Default("{body}")
            String signed,

            @Help("The header that {timestamp} comes from. It may be the signature's.")
            @VisibleWhen(setting = "scheme", is = "custom")
            @Nullable
            String timestampHeader,

            @Help("What stands before the timestamp, such as t=.")
            @VisibleWhen(setting = "timestampHeader", isNot = "")
            @Default("")
            String timestampPrefix,

            @Help("Whether the key is the secret's own text, or the bytes that it spells.")
            @VisibleWhen(setting = "scheme", is = "custom")
            @Default("text")
            Signing.SecretEncoding secretEncoding,

            @Help("How far a timestamp may be from now. Left out, it is 5 minutes, and for Mailgun a day.")
            @VisibleWhen(
                    setting = "scheme",
                    isNot = {"github", "meta", "shopify", "square", "twilio", "typeform"})
            @Range(min = 1, max = 604_800)
            @Nullable
            Integer toleranceSeconds)
            implements Auth, Checked {
        public Signing signing() {
            return scheme.preset()
                    .orElseGet(() -> new Signing(
                            new InHeader(requireNonNullElse(header, ""), prefix),
                            encoding,
                            signed,
                            timestampHeader == null ? null : new InHeader(timestampHeader, timestampPrefix),
                            algorithm,
                            secretEncoding));
        }

        public Duration tolerance() {
            return Duration.ofSeconds(requireNonNullElse(toleranceSeconds, scheme.toleranceSeconds()));
        }

        @Override
        public void check(Check check) {
            new SenderChecks(this, check).signature(this);
        }
    }

    @Kind(
            name = "jwt",
            label = "Token (JWT)",
            icon = "id-card",
            help =
                    "Your app signs its own users in. The token's sub is who they are, its claims are $user.attributes, and the account that it runs as lends them its roles.")
    record Token(
            @Help("For tokens signed with HS256, HS384 or HS512.") @Nullable
            SecretRef secret,

            @Help("Where the public keys are, for tokens signed with RSA or an elliptic curve.") @Nullable
            String jwksUrl,

            @Help(
                    "What a token's aud must have. With a JWKS URL and no audience, only tokens that have no aud are taken.")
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

    /** The header that its callers prove themselves with, if there is one. */
    default Optional<String> credentialHeader() {
        return switch (this) {
            case ApiKey _, Token _, Basic _ -> Optional.of("Authorization");
            case Header header -> Optional.of(header.header());
            case Signed signed when signed.signing().signature() instanceof InHeader in -> Optional.of(in.name());
            case Signed _, Anyone _ -> Optional.empty();
        };
    }

    /** A caller with a key is a user. Any other needs an account to act as. */
    default void checkAccount(Trigger trigger, @Nullable RunAs runAs, Check check) {
        if (this instanceof ApiKey && runAs != null)
            check.warning(runAs, "With an API key, a run acts as the key's user, so runAs is not used.");
        if (!(this instanceof ApiKey) && runAs == null)
            check.problem(trigger, "runAs", "runAs is required, unless the caller has an API key.");
    }
}
