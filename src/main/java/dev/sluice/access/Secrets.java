package dev.sluice.access;

import static dev.sluice.server.jooq.Tables.SECRETS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.server.AccessCache;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.SecretsRecord;
import dev.sluice.value.Authority;
import dev.sluice.value.Failure;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.Help;
import java.net.URI;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** Secrets can be set and sent to allowed hosts, but never read back. Each belongs to the team, and is managed by admins, or to one user. */
@Service
public class Secrets {
    /** The owner id of the team's secrets. */
    public static final UUID TEAM = new UUID(0, 0);

    private static final int MAX_LENGTH = 16_384;
    private static final int MAX_SECRETS = 1_000;
    private static final int MAX_HOSTS = 100;

    /**
     * @param hosts those that it may be sent to: any, if there are none
     * @param sharedWith the roles and users who may use it in their flows, besides admins
     */
    public record Secret(String value, List<String> hosts, List<String> sharedWith) {
        boolean mayGoTo(URI address) {
            return allows(hosts, Authority.of(address));
        }

        @Override
        public String toString() {
            return "Secret";
        }
    }

    /** Fields that are left out keep their stored values, so that replacing a value never widens where it can be sent. */
    public record NewSecret(
            String value,

            @Help("Those that it may be sent to: any, if the list is empty. Left out, they stay as they are.") @Nullable
            List<String> hosts,

            @Help("Roles, and users' names with @ in front. Left out, they stay as they are.") @Nullable
            List<String> sharedWith) {
        @Override
        public String toString() {
            return "NewSecret";
        }
    }

    public record Listed(String name, List<String> hosts, List<String> sharedWith, Instant updatedAt)
            implements Named {}

    private final Database database;
    private final Cluster cluster;
    private final MasterKey key;

    /** The decrypted secrets, by owner and name. A secret that no master key decrypts is an empty Optional. */
    private final AccessCache<UUID, Map<String, Optional<Secret>>> opened;

    Secrets(Database database, Cluster cluster, MasterKey key) {
        this.database = database;
        this.cluster = cluster;
        this.key = key;
        opened = new AccessCache<>(cluster, 1_000, this::openAll);
    }

    /** Whether a secret with these hosts may be sent there. */
    public static boolean allows(List<String> hosts, Authority to) {
        return hosts.isEmpty()
                || hosts.stream()
                        .anyMatch(allowed ->
                                allowed.equalsIgnoreCase(to.host()) || allowed.equalsIgnoreCase(to.toString()));
    }

    /** Whose secrets the caller is working on. Not even an admin can reach another user's personal ones. */
    private static UUID owner(User caller, boolean personal) {
        if (personal) caller.requireMayAct("keep secrets");
        else caller.requireAdmin("manage the team's secrets");
        return personal ? caller.id() : TEAM;
    }

    public Listed put(User caller, boolean personal, String name, NewSecret given) {
        Optional<Listed> was = Named.find(of(database.sql(), owner(caller, personal)), name);
        return put(
                caller,
                personal,
                name,
                new Secret(
                        given.value(),
                        requireNonNullElse(given.hosts(), was.map(Listed::hosts).orElse(List.of())),
                        requireNonNullElse(
                                given.sharedWith(), was.map(Listed::sharedWith).orElse(List.of()))));
    }

    /** Hosts can be set only together with the value. Otherwise someone who doesn't know the value could have it sent to their own host. */
    public Listed put(User caller, boolean personal, String name, Secret secret) {
        UUID owner = owner(caller, personal);
        Names.require(name);
        check(secret, personal);
        var row = new SecretsRecord(
                name,
                owner,
                key.seal(owner, name, secret.value()),
                secret.hosts().toArray(String[]::new),
                secret.sharedWith().toArray(String[]::new),
                OffsetDateTime.now(ZoneOffset.UTC));
        cluster.change(Cluster.Topic.ACCESS, sql -> {
            if (sql.fetchCount(SECRETS, SECRETS.OWNER.eq(owner), SECRETS.NAME.ne(name)) >= MAX_SECRETS)
                throw Failure.limit("The team, and each person, can have at most %s."
                        .formatted(Texts.count(MAX_SECRETS, "secret")));
            sql.insertInto(SECRETS).set(row).onDuplicateKeyUpdate().set(row).execute();
            return Audit.add(
                    sql,
                    caller.name(),
                    Audit.Action.SECRET_SET,
                    name,
                    (secret.hosts().isEmpty() ? "any host" : Audit.listing("hosts", secret.hosts())) + "; "
                            + (personal ? "personal" : Audit.listing("shared with", secret.sharedWith())));
        });
        return listed(row);
    }

    private static void check(Secret secret, boolean personal) {
        var problems = new Problems();
        if (secret.value().isEmpty() || secret.value().length() > MAX_LENGTH)
            problems.add("/value", "A secret must have 1 to %d characters.".formatted(MAX_LENGTH));
        checkHosts(secret.hosts(), problems);
        if (personal && secret.hosts().isEmpty())
            problems.add("/hosts", "A personal secret needs hosts, or any flow that you run could send it anywhere.");
        if (personal && !secret.sharedWith().isEmpty())
            problems.add("/sharedWith", "A personal secret can't be shared.");
        Users.checkAudience(secret.sharedWith(), problems);
        problems.throwAs(Failure.VALIDATION);
    }

    public static void checkHosts(List<String> hosts, Problems problems) {
        if (hosts.size() > MAX_HOSTS) problems.add("/hosts", "There can be at most %d hosts.".formatted(MAX_HOSTS));
        for (int i = 0; i < hosts.size(); i++) {
            if (!hosts.get(i).matches("[\\w.:\\[\\]-]{1,260}"))
                problems.add("/hosts/" + i, "This must be a host such as api.example.com, with or without a port.");
        }
    }

    public Listed share(User caller, String name, List<String> with) {
        var problems = new Problems();
        Users.checkAudience(with, problems);
        Condition it = named(owner(caller, false), name);
        problems.throwAs(Failure.VALIDATION);
        return cluster.change(Cluster.Topic.ACCESS, sql -> {
            SecretsRecord row = sql.update(SECRETS)
                    .set(SECRETS.SHARED_WITH, with.toArray(String[]::new))
                    .where(it)
                    .returning()
                    .fetchOptional()
                    .orElseThrow(() -> Failure.notFound("secret", name));
            Audit.add(sql, caller.name(), Audit.Action.SECRET_SHARED, name, Audit.listing("shared with", with));
            return listed(row);
        });
    }

    private static Condition named(UUID owner, String name) {
        return Names.isName(name) ? SECRETS.OWNER.eq(owner).and(SECRETS.NAME.eq(name)) : DSL.falseCondition();
    }

    public List<Listed> list(User caller, boolean personal) {
        return of(database.sql(), personal ? caller.id() : owner(caller, false));
    }

    /** Uses the given connection, as a transaction that asks the pool for a second one can deadlock. */
    static List<Listed> of(DSLContext sql, UUID owner) {
        return sql.selectFrom(SECRETS)
                .where(SECRETS.OWNER.eq(owner), DSL.not(SECRETS.NAME.startsWith(InternalSecrets.MARK)))
                .orderBy(SECRETS.NAME)
                .fetch(Secrets::listed);
    }

    private static Listed listed(SecretsRecord row) {
        return new Listed(
                row.getName(),
                List.of(row.getHosts()),
                List.of(row.getSharedWith()),
                row.getUpdatedAt().toInstant());
    }

    public void delete(User caller, boolean personal, String name) {
        Condition it = named(owner(caller, personal), name);
        cluster.change(Cluster.Topic.ACCESS, sql -> {
            if (sql.deleteFrom(SECRETS).where(it).execute() == 0) throw Failure.notFound("secret", name);
            return Audit.add(sql, caller.name(), Audit.Action.SECRET_DELETED, name, personal ? "personal" : "");
        });
    }

    /** The value, if it may be sent to that address. Only for outbound requests and for OAuth sign-in. */
    public String revealFor(UUID owner, String name, URI address) {
        Secret secret = get(owner, name);
        if (!secret.mayGoTo(address))
            throw Failure.permission("The secret %s may not be sent to %s."
                    .formatted(name, Authority.of(address).host()));
        return secret.value();
    }

    /** The values of the team's secrets that may have been sent to this address, so that they can be scrubbed from its responses. */
    public List<String> knownAt(URI address) {
        return opened.get(TEAM).values().stream()
                .flatMap(Optional::stream)
                .filter(secret -> secret.mayGoTo(address))
                .map(Secret::value)
                .toList();
    }

    /** The value as a key for making or verifying a signature, which sends it nowhere. */
    public byte[] signingKey(String name) {
        return get(TEAM, name).value().getBytes(UTF_8);
    }

    private Secret get(UUID owner, String name) {
        Optional<Secret> secret = opened.get(owner).get(name);
        if (secret == null)
            throw Failure.configuration((owner.equals(TEAM)
                            ? "The secret %s has not been set."
                            : "This needs a secret of your own called %s. Add it under Settings, Account.")
                    .formatted(name));
        return secret.orElseThrow(() -> Failure.configuration(
                "The secret %s was stored under another SLUICE_SECRET_KEY. Restore that key, or set the secret again."
                        .formatted(name)));
    }

    private Map<String, Optional<Secret>> openAll(UUID owner) {
        return database.sql()
                .selectFrom(SECRETS)
                .where(SECRETS.OWNER.eq(owner), DSL.not(SECRETS.NAME.startsWith(InternalSecrets.MARK)))
                .fetchMap(
                        SECRETS.NAME,
                        row -> key.open(row)
                                .map(found -> new Secret(
                                        found.value(), List.of(row.getHosts()), List.of(row.getSharedWith()))));
    }
}
