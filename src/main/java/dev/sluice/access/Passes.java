package dev.sluice.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.sluice.store.Settings;
import java.io.IOException;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.codec.digest.HmacAlgorithms;
import org.apache.commons.codec.digest.HmacUtils;
import org.springframework.stereotype.Service;

/** Short-lived tokens with which a signed-in user's browser talks to their chats and reads flows' descriptions. They open nothing else. */
@Service
public class Passes {
    public static final Duration LIFE = Duration.ofMinutes(15);

    private static final Pattern PASS = Pattern.compile("(sp_([\\p{XDigit}-]{36})\\.(\\d{1,12}))\\.(\\p{XDigit}{64})");

    private final Users users;
    private final String key;

    private final Keys keys;

    Passes(Users users, Keys keys, Settings settings) throws IOException {
        this.keys = keys;
        this.users = users;
        key = "chat passes " + settings.keyMaterial();
    }

    public String issue(User user) {
        String claim = "sp_%s.%d".formatted(user.id(), Instant.now().plus(LIFE).getEpochSecond());
        return claim + "." + sign(claim);
    }

    /** The user whose pass, or else whose key, is in this Authorization header. */
    public User caller(String authorization) {
        return holder(authorization).orElseGet(() -> keys.caller(authorization));
    }

    private Optional<User> holder(String authorization) {
        return Keys.bearer(authorization)
                .map(PASS::matcher)
                .filter(Matcher::matches)
                .filter(pass -> MessageDigest.isEqual(
                                sign(pass.group(1)).getBytes(UTF_8),
                                pass.group(4).getBytes(UTF_8))
                        && Long.parseLong(pass.group(3)) > Instant.now().getEpochSecond())
                .map(pass -> users.get(UUID.fromString(pass.group(2))).requireActive());
    }

    private String sign(String claim) {
        return new HmacUtils(HmacAlgorithms.HMAC_SHA_256, key).hmacHex(claim);
    }
}
