package dev.sluice.access;

import static dev.sluice.server.jooq.Tables.SECRETS;

import dev.sluice.server.jooq.tables.records.SecretsRecord;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.springframework.stereotype.Service;

/** Secrets that Sluice itself keeps for an owner, such as OAuth tokens. They are in no list, and no flow can refer to one. */
@Service
public class InternalSecrets {
    /** The prefix of their stored names, which no ordinary secret's name can have. */
    static final String MARK = ":";

    private final MasterKey key;

    InternalSecrets(MasterKey key) {
        this.key = key;
    }

    public void put(DSLContext sql, UUID owner, String name, String value) {
        var row = new SecretsRecord(
                MARK + name,
                owner,
                key.seal(owner, MARK + name, value),
                new String[0],
                new String[0],
                OffsetDateTime.now(ZoneOffset.UTC));
        sql.insertInto(SECRETS).set(row).onDuplicateKeyUpdate().set(row).execute();
    }

    public Optional<String> get(DSLContext sql, UUID owner, String name) {
        return sql.fetchOptional(SECRETS, named(owner, name)).flatMap(key::open).map(MasterKey.Opened::value);
    }

    /** Others who ask for it wait, whether or not it exists yet, and so does whoever deletes it. */
    public static void lock(DSLContext transaction, UUID owner, String name) {
        transaction.execute("select pg_advisory_xact_lock(hashtext('secret'), hashtext(?))", owner + name);
        transaction
                .selectOne()
                .from(SECRETS)
                .where(named(owner, name))
                .forUpdate()
                .execute();
    }

    /** Deletes the secret, and returns whether it existed. */
    public static boolean forget(DSLContext sql, UUID owner, String name) {
        return sql.deleteFrom(SECRETS).where(named(owner, name)).execute() > 0;
    }

    public static Set<UUID> owners(DSLContext sql, String name) {
        return sql.select(SECRETS.OWNER)
                .from(SECRETS)
                .where(SECRETS.NAME.eq(MARK + name))
                .fetchSet(SECRETS.OWNER);
    }

    public static void forgetForAllOwners(DSLContext sql, String name) {
        sql.deleteFrom(SECRETS).where(SECRETS.NAME.eq(MARK + name)).execute();
    }

    public static void forgetAllStartingWith(DSLContext sql, String start) {
        sql.deleteFrom(SECRETS).where(SECRETS.NAME.startsWith(MARK + start)).execute();
    }

    private static Condition named(UUID owner, String name) {
        return SECRETS.OWNER.eq(owner).and(SECRETS.NAME.eq(MARK + name));
    }
}
