package dev.sluice.access;

import static dev.sluice.store.jooq.Tables.API_KEYS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.store.Cluster;
import dev.sluice.store.Database;
import dev.sluice.store.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** API keys. Only a key's hash is stored; a key is 256 random bits, so a fast hash is enough. */
@Service
public class Keys {
    /** A key as it is listed: {@code ending} is enough to recognise it by. */
    public record Listed(UUID id, String ending, Instant createdAt) {}

    /** A new key, the one time that it is shown. */
    public record Issued(UUID id, String key) {}

    private final Database database;
    private final Cluster cluster;
    private final Users users;
    private final @Nullable String adminKeyHash;
    private final Cache<String, @Nullable UUID> owners =
            Caffeine.newBuilder().maximumSize(10_000).build();

    Keys(Database database, Cluster cluster, Users users, Settings settings) {
        this.database = database;
        this.cluster = cluster;
        this.users = users;
        String adminKey = settings.adminKey();
        adminKeyHash = adminKey == null ? null : hash(adminKey);
        cluster.onChange(Cluster.Topic.ACCESS, owners::invalidateAll);
    }

    public Issued issue(User caller, String userName) {
        var issued = new Issued(UUID.randomUUID(), "sl_" + Ids.token());
        database.sql()
                .insertInto(API_KEYS, API_KEYS.ID, API_KEYS.USER_ID, API_KEYS.HASH, API_KEYS.ENDING)
                .values(
                        issued.id(),
                        users.named(caller, userName).id(),
                        hash(issued.key()),
                        issued.key().substring(issued.key().length() - 4))
                .execute();
        return issued;
    }

    public List<Listed> list(User caller, String userName) {
        return database.sql()
                .selectFrom(API_KEYS)
                .where(API_KEYS.USER_ID.eq(users.named(caller, userName).id()))
                .orderBy(API_KEYS.CREATED_AT)
                .fetch(row -> new Listed(
                        row.getId(), row.getEnding(), row.getCreatedAt().toInstant()));
    }

    public void revoke(User caller, String userName, UUID id) {
        UUID owner = users.named(caller, userName).id();
        int revoked = cluster.change(
                Cluster.Topic.ACCESS,
                sql -> sql.deleteFrom(API_KEYS)
                        .where(API_KEYS.ID.eq(id), API_KEYS.USER_ID.eq(owner))
                        .execute());
        if (revoked == 0) throw Failure.notFound("key", id);
    }

    /** The user whose key is in this Authorization header. */
    public User caller(String authorization) {
        String key = bearer(authorization)
                .orElseThrow(() -> new Failure(
                        Failure.UNAUTHENTICATED, "Send an API key in the header Authorization: Bearer <key>."));
        return Optional.ofNullable(owners.get(hash(key), this::lookUp))
                .map(users::get)
                .orElseThrow(() ->
                        new Failure(Failure.UNAUTHENTICATED, "This API key is not known. It may have been revoked."));
    }

    public static Optional<String> bearer(String authorization) {
        String scheme = "Bearer ";
        return Optional.of(authorization)
                .filter(header -> header.regionMatches(true, 0, scheme, 0, scheme.length()))
                .map(header -> header.substring(scheme.length()).strip());
    }

    private @Nullable UUID lookUp(String hash) {
        if (hash.equals(adminKeyHash)) return users.admin().id();
        return database.sql()
                .select(API_KEYS.USER_ID)
                .from(API_KEYS)
                .where(API_KEYS.HASH.eq(hash))
                .fetchOne(API_KEYS.USER_ID);
    }

    private static String hash(String key) {
        return org.apache.commons.codec.digest.DigestUtils.sha256Hex(key);
    }
}
