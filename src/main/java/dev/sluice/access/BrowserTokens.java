package dev.sluice.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.server.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.ValueType;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.springframework.stereotype.Service;

/** Short-lived tokens that let a signed-in user's browser use their chats and read flows' API descriptions, or send one form, and nothing else. */
@Service
public class BrowserTokens {
    public static final Duration LIFE = Duration.ofMinutes(15);
    private static final Duration FORM_LIFE = Duration.ofHours(12);

    private static final Pattern FORMAT =
            Pattern.compile("(sp_([\\p{XDigit}-]{36})\\.(\\d{1,15})\\.(\\d{1,12}))\\.(\\p{XDigit}{64})");

    private record Token(SignIn signIn, Instant expiry) {}

    private final Users users;
    private final String key;
    private final ApiKeys keys;
    private final SignIns signIns;

    BrowserTokens(Users users, ApiKeys keys, SignIns signIns, Settings settings) throws IOException {
        this.keys = keys;
        this.users = users;
        this.signIns = signIns;
        key = "chat passes " + settings.keyMaterial();
    }

    /** The token is valid for {@link #LIFE}, or until the sign-in ends if that is sooner. */
    public String issue(SignIn signIn) {
        return issue(signIn, LIFE, "");
    }

    /** A token for one form and nothing else. A form can take long to fill in, and may be sent after the session has been lost. */
    public String issueForForm(SignIn signIn, String form) {
        return issue(signIn, FORM_LIFE, " " + form);
    }

    private String issue(SignIn signIn, Duration life, String purpose) {
        String claim = "sp_%s.%d.%d"
                .formatted(signIn.user(), signIn.id(), Instant.now().plus(life).getEpochSecond());
        return claim + "." + sign(claim + purpose, signIn);
    }

    /** The user whose browser token or API key is in this Authorization header. */
    public User caller(String authorization) {
        return caller(authorization, "");
    }

    /** The user whose token for that form, or whose API key, is in this Authorization header. */
    public User callerOfForm(String authorization, String form) {
        return caller(authorization, " " + form);
    }

    private User caller(String authorization, String purpose) {
        return read(authorization, purpose)
                .filter(token -> token.expiry().isAfter(Instant.now()))
                .map(token -> users.get(token.signIn().user()).requireActive())
                .orElseGet(() -> keys.caller(authorization));
    }

    /**
     * Lets a long response check that its token or API key has not been revoked. A token's expiry is ignored here, and a header with neither
     * always passes.
     */
    public BooleanSupplier validityCheck(String authorization) {
        if (read(authorization, "").isPresent())
            return () -> read(authorization, "").isPresent();
        return isKey(authorization) ? () -> isKey(authorization) : () -> true;
    }

    private boolean isKey(String authorization) {
        return Failure.attempt(() -> keys.caller(authorization)).isPresent();
    }

    private Optional<Token> read(String authorization, String purpose) {
        Matcher token = FORMAT.matcher(ApiKeys.bearer(authorization).orElse(""));
        if (!token.matches()) return Optional.empty();
        return ValueType.id(token.group(2))
                .map(user -> new SignIn(user, Long.parseLong(token.group(3)), signIns.stamp(user)))
                .filter(signIn -> MessageDigest.isEqual(
                        sign(token.group(1) + purpose, signIn).getBytes(UTF_8),
                        token.group(5).getBytes(UTF_8)))
                .filter(signIns::isValid)
                .map(signIn -> new Token(signIn, Instant.ofEpochSecond(Long.parseLong(token.group(4)))));
    }

    private String sign(String claim, SignIn signIn) {
        return new HmacUtils(HmacAlgorithms.HMAC_SHA_256, key).hmacHex(claim + " " + signIn.stamp());
    }
}
