package dev.sluice.access;

import static dev.sluice.server.jooq.Tables.USERS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import java.security.MessageDigest;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.security.crypto.password.DelegatingPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.security.crypto.password.Pbkdf2PasswordEncoder;
import org.springframework.stereotype.Service;

/** Signing in by password, and the one-time link that sets the admin's first password. */
@Service
public class Passwords {
    public static final int MIN_LENGTH = 10;
    private static final int MAX_LENGTH = 1_000;

    // Each hash names its algorithm, so that a later one can take over without locking anyone out.
    private static final PasswordEncoder ENCODER = new DelegatingPasswordEncoder(
            "pbkdf2", Map.of("pbkdf2", Pbkdf2PasswordEncoder.defaultsForSpringSecurity_v5_8()));

    private final Database database;
    private final Users users;
    private final String setupToken = Ids.token();

    private final SignInThrottle throttle = new SignInThrottle();
    private final Cluster cluster;

    Passwords(Database database, Cluster cluster, Users users) {
        this.cluster = cluster;
        this.database = database;
        this.users = users;
    }

    static void check(String password, boolean service) {
        if (service) throw Failure.validation("A service account has keys, not a password.");
        if (password.length() < MIN_LENGTH || password.length() > MAX_LENGTH) {
            throw Failure.validation("A password must have %d to %d characters.".formatted(MIN_LENGTH, MAX_LENGTH));
        }
    }

    static String hash(String password) {
        return requireNonNull(ENCODER.encode(password));
    }

    /** Throws a {@code busy} failure after too many wrong passwords. */
    public Optional<User> signIn(String name, String password, String address) {
        Optional<User> user = throttle.attempt(name.strip(), address, () -> userWith(name.strip(), password));
        // An unknown name is not logged, as it may be a password that was typed in the wrong field.
        Audit.add(
                database.sql(),
                user.or(() -> users.find(name.strip())).map(User::name).orElse("(unknown)"),
                user.isPresent() ? Audit.Action.SIGNIN_SUCCEEDED : Audit.Action.SIGNIN_FAILED,
                address,
                "by password");
        return user;
    }

    private Optional<User> userWith(String name, String password) {
        if (password.length() > MAX_LENGTH) return Optional.empty();
        Optional<User> user = users.find(name).filter(User::active);
        Optional<String> stored = user.flatMap(this::storedHash);
        // Hash anyway, so that an unknown name takes as long as a wrong password.
        if (stored.isEmpty()) hash(password);
        return stored.filter(hash -> ENCODER.matches(password, hash)).flatMap(_ -> user);
    }

    /** An admin may set anyone's; everyone else must give their current one. It ends all of that user's sign-ins. */
    public void set(User caller, String name, String password, @Nullable String current) {
        User user = users.named(caller, name);
        if (!caller.isAdmin()
                && throttle.attempt(name, "", () -> userWith(name, requireNonNullElse(current, "")))
                        .isEmpty()) {
            throw Failure.permission("The current password is wrong.");
        }
        store(caller, user, password, DSL.noCondition());
    }

    /** The token for the set-up link, until the admin has a password. It lasts only while this server runs. */
    public Optional<String> setupToken() {
        return storedHash(users.admin()).isPresent() ? Optional.empty() : Optional.of(setupToken);
    }

    public boolean opensSetup(String token) {
        return setupToken()
                .filter(ours -> MessageDigest.isEqual(ours.getBytes(UTF_8), token.getBytes(UTF_8)))
                .isPresent();
    }

    public User setUp(String token, String password) {
        User admin = users.admin();
        if (!opensSetup(token) || !store(admin, admin, password, USERS.PASSWORD_HASH.isNull())) {
            throw Failure.permission("This link has been used, or is from an earlier start.");
        }
        return admin;
    }

    private boolean store(User caller, User user, String password, Condition only) {
        check(password, user.service());
        String hash = hash(password);
        return cluster.change(Cluster.Topic.ACCESS, sql -> {
            boolean stored = sql.update(USERS)
                            .set(USERS.PASSWORD_HASH, hash)
                            .set(USERS.STAMP, UUID.randomUUID())
                            .where(USERS.ID.eq(user.id()), only)
                            .execute()
                    == 1;
            if (stored) Audit.add(sql, caller.name(), Audit.Action.PASSWORD_SET, user.name(), "");
            return stored;
        });
    }

    private Optional<String> storedHash(User user) {
        return database.sql()
                .select(USERS.PASSWORD_HASH)
                .from(USERS)
                .where(USERS.ID.eq(user.id()))
                .fetchOptional(USERS.PASSWORD_HASH);
    }
}
