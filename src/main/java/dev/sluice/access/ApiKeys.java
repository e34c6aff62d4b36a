package dev.sluice.access;

import static dev.sluice.server.jooq.Tables.API_KEYS;

import dev.sluice.server.AccessCache;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.Settings;
import dev.sluice.server.jooq.tables.records.ApiKeysRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.SchemaName;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Default;
import dev.sluice.value.shape.Help;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** API keys. Only a key's hash is stored; a key is 256 random bits, so a fast hash is enough. */
@Service
@SchemaName("Keys")
public class ApiKeys {
    private static final int MAX_NAME = 100;
    private static final int MAX_KEYS = 200;

    public record NewKey(
            @Help("What it is for.") @Default("") String name,

            @Help("A time such as 2027-03-28T09:00:00Z. Left out, it lasts until it is revoked.") @Nullable
            String expiresAt) {}

    /** A key as it is listed: {@code ending} is enough to recognise it by. */
    public record Listed(
            UUID id,
            String name,
            String ending,
            Instant createdAt,
            @Nullable Instant expiresAt) {}

    private record StoredKey(UUID user, @Nullable Instant expiresAt) {}

    /** A new key. This is the only time that its value is shown. */
    public record Issued(UUID id, String key, @Nullable Instant expiresAt) {}

    private final Database database;
    private final Cluster cluster;
    private final Users users;
    private final @Nullable String adminKeyHash;
    private final AccessCache<String, @Nullable StoredKey> known;

    ApiKeys(Database database, Cluster cluster, Users users, Settings settings) {
        this.database = database;
        this.cluster = cluster;
        this.users = users;
        String adminKey = settings.adminKey();
        adminKeyHash = adminKey == null ? null : hash(adminKey);
        known = new AccessCache<>(cluster, 10_000, this::lookUp);
    }

    /** @param latest the expiry of the key that makes this request, if it has one. The new key never expires later */
    public Issued issue(User caller, String userName, NewKey wanted, Optional<Instant> latest) {
        User owner = users.named(caller, userName);
        if (wanted.name().length() > MAX_NAME || wanted.name().chars().anyMatch(Character::isISOControl))
            throw Failure.validation("A key's name is one line of at most %d characters.".formatted(MAX_NAME));
        Optional<Instant> asked = Optional.ofNullable(wanted.expiresAt()).map(ApiKeys::future);
        Instant expiresAt = Stream.concat(asked.stream(), latest.stream())
                .min(Comparator.naturalOrder())
                .orElse(null);
        var issued = new Issued(UUID.randomUUID(), "sl_" + Ids.token(), expiresAt);
        String ending = issued.key().substring(issued.key().length() - 4);
        database.transaction(sql -> {
            if (sql.fetchCount(API_KEYS, API_KEYS.USER_ID.eq(owner.id())) >= MAX_KEYS)
                throw Failure.limit("A user can have at most %d keys. Revoke one first.".formatted(MAX_KEYS));
            sql.executeInsert(new ApiKeysRecord(
                    issued.id(),
                    owner.id(),
                    hash(issued.key()),
                    ending,
                    wanted.name(),
                    expiresAt == null ? null : expiresAt.atOffset(ZoneOffset.UTC),
                    OffsetDateTime.now(ZoneOffset.UTC)));
            return Audit.add(
                    sql, caller.name(), Audit.Action.KEY_CREATED, owner.name(), describe(wanted.name(), ending));
        });
        return issued;
    }

    private static Instant future(String text) {
        try {
            Instant time = Instant.parse(ValueType.of(Type.DATETIME)
                    .accept(Json.of(text), ValueType.Spelling.EXACT)
                    .stringValue());
            if (time.isAfter(Instant.now())) return time;
        } catch (Failure wrong) {
            throw Failure.validation("expiresAt %s.".formatted(wrong.getMessage()));
        }
        throw Failure.validation("expiresAt has passed.");
    }

    private static String describe(String name, String ending) {
        return (name + " sl_…" + ending).strip();
    }

    public List<Listed> list(User caller, String userName) {
        return database.sql()
                .selectFrom(API_KEYS)
                .where(API_KEYS.USER_ID.eq(users.named(caller, userName).id()))
                .orderBy(API_KEYS.CREATED_AT)
                .fetch(row -> new Listed(
                        row.getId(),
                        row.getName(),
                        row.getEnding(),
                        row.getCreatedAt().toInstant(),
                        expiry(row)));
    }

    private static @Nullable Instant expiry(ApiKeysRecord row) {
        return row.getExpiresAt() == null ? null : row.getExpiresAt().toInstant();
    }

    public void revoke(User caller, String userName, UUID id) {
        User owner = users.named(caller, userName);
        cluster.change(Cluster.Topic.ACCESS, sql -> {
            ApiKeysRecord row = sql.deleteFrom(API_KEYS)
                    .where(API_KEYS.ID.eq(id), API_KEYS.USER_ID.eq(owner.id()))
                    .returning()
                    .fetchOptional()
                    .orElseThrow(() -> Failure.notFound("key", id));
            return Audit.add(
                    sql,
                    caller.name(),
                    Audit.Action.KEY_REVOKED,
                    owner.name(),
                    describe(row.getName(), row.getEnding()));
        });
    }

    /** The user whose key is in this Authorization header. */
    public User caller(String authorization) {
        return users.get(storedKey(authorization).user()).requireActive();
    }

    public Optional<Instant> expiry(String authorization) {
        return Optional.ofNullable(storedKey(authorization).expiresAt());
    }

    private StoredKey storedKey(String authorization) {
        String key = bearer(authorization)
                .orElseThrow(() -> new Failure(
                        Failure.UNAUTHENTICATED, "Send an API key in the header Authorization: Bearer <key>."));
        StoredKey stored = known.get(hash(key));
        if (stored == null)
            throw new Failure(Failure.UNAUTHENTICATED, "This API key is not known. It may have been revoked.");
        Instant end = stored.expiresAt();
        if (end != null && end.isBefore(Instant.now()))
            throw new Failure(Failure.UNAUTHENTICATED, "This API key expired at %s.".formatted(end));
        return stored;
    }

    public static Optional<String> bearer(String authorization) {
        String scheme = "Bearer ";
        return Optional.of(authorization)
                .filter(header -> header.regionMatches(true, 0, scheme, 0, scheme.length()))
                .map(header -> header.substring(scheme.length()).strip());
    }

    private @Nullable StoredKey lookUp(String hash) {
        if (hash.equals(adminKeyHash)) return new StoredKey(users.admin().id(), null);
        return database.sql()
                .selectFrom(API_KEYS)
                .where(API_KEYS.HASH.eq(hash))
                .fetchOne(row -> new StoredKey(row.getUserId(), expiry(row)));
    }

    private static String hash(String key) {
        return DigestUtils.sha256Hex(key);
    }
}
