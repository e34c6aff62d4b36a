package dev.sluice.access;

import static dev.sluice.server.jooq.Tables.SIGN_OUTS;
import static dev.sluice.server.jooq.Tables.USERS;

import dev.sluice.server.AccessCache;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.Oidc;
import dev.sluice.server.jooq.tables.records.UsersRecord;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Names;
import dev.sluice.value.Texts;
import java.time.Duration;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Signs in users through OpenID Connect, and tracks which sign-ins, of any kind, are still valid. */
@Service
public class SignIns {
    /** How long a sign-out is remembered. By then its cookie has expired, and each of its sessions has been refused or has timed out. */
    private static final Duration KEPT = Duration.ofDays(1);

    private record State(String stamp, Set<Long> signedOut) {}

    private final Database database;
    private final Cluster cluster;
    private final AccessCache<UUID, State> states;

    SignIns(Database database, Cluster cluster) {
        this.database = database;
        this.cluster = cluster;
        states = new AccessCache<>(cluster, 10_000, this::load);
    }

    private State load(UUID user) {
        DSLContext sql = database.sql();
        return new State(
                sql.fetchOptional(USERS, USERS.ID.eq(user), USERS.ACTIVE.isTrue())
                        .map(row -> row.getStamp().toString())
                        .orElse(""),
                sql.selectFrom(SIGN_OUTS).where(SIGN_OUTS.USER_ID.eq(user)).fetchSet(SIGN_OUTS.SIGN_IN));
    }

    /** The user's security stamp. A sign-in is valid only while this is unchanged. It is empty for a user who can't sign in. */
    public String stamp(UUID user) {
        return states.get(user).stamp();
    }

    public boolean isValid(SignIn signIn) {
        State state = states.get(signIn.user());
        return !state.stamp().isEmpty()
                && state.stamp().equals(signIn.stamp())
                && !state.signedOut().contains(signIn.id());
    }

    /** Ends this sign-in on every server. The user's other sign-ins stay valid. */
    public void signOut(SignIn signIn) {
        if (!isValid(signIn)) return;
        cluster.change(Cluster.Topic.ACCESS, sql -> {
            sql.deleteFrom(SIGN_OUTS)
                    .where(SIGN_OUTS.AT.lt(OffsetDateTime.now(ZoneOffset.UTC).minus(KEPT)))
                    .execute();
            return sql.insertInto(SIGN_OUTS, SIGN_OUTS.USER_ID, SIGN_OUTS.SIGN_IN)
                    .values(signIn.user(), signIn.id())
                    .onConflictDoNothing()
                    .execute();
        });
    }

    /**
     * Finds or adds the user, and gives them the roles in the claims. They are matched by the provider's subject alone: people choose their
     * own name and email address, so those must never lead into someone else's account.
     */
    public User signInByOidc(Oidc provider, JsonNode claims, String address) {
        String identity = provider.issuer() + " " + claims.path("sub").asString();
        List<String> roles =
                provider.roles(claims).stream().filter(Users::isWord).toList();
        String name = Stream.of("preferred_username", "email", "sub")
                .map(claim -> claims.path(claim).asString(""))
                .filter(Users::isWord)
                .findFirst()
                .orElse("user");
        User user = cluster.change(Cluster.Topic.ACCESS, sql -> {
                    UsersRecord row = sql.selectFrom(USERS)
                            .where(USERS.IDENTITY.eq(identity))
                            .forUpdate()
                            .fetchOne();
                    if (row == null && roles.isEmpty()) return Optional.<User>empty();
                    if (row == null) row = add(sql, name, identity);
                    if (!Set.copyOf(roles).equals(Set.copyOf(List.of(row.getRoles()))))
                        Audit.add(
                                sql,
                                row.getName(),
                                Audit.Action.USER_CHANGED,
                                row.getName(),
                                Audit.listing("roles from the provider", roles));
                    row.setRoles(roles.toArray(String[]::new));
                    row.store();
                    return Optional.of(Users.user(row));
                })
                .orElse(null);
        if (user == null || roles.isEmpty() || !user.active()) {
            String why = roles.isEmpty() ? "the provider gives them no role here" : "the user is deactivated";
            Audit.add(database.sql(), user == null ? name : user.name(), Audit.Action.SIGNIN_FAILED, address, why);
            throw Failure.permission("%s can't sign in: %s.".formatted(name, why));
        }
        String email = claims.path("email").asString("");
        if (claims.path("email_verified").asBoolean(true) && Users.isEmail(email) && !email.equals(user.email()))
            cluster.change(
                    Cluster.Topic.ACCESS,
                    sql -> sql.update(USERS)
                            .set(USERS.EMAIL, email)
                            .where(USERS.ID.eq(user.id()))
                            .execute());
        Audit.add(database.sql(), user.name(), Audit.Action.SIGNIN_SUCCEEDED, address, "by OpenID Connect");
        return user;
    }

    private static UsersRecord add(DSLContext sql, String wanted, String identity) {
        String stem = Texts.head(wanted, 120);
        String name = Names.unused(
                stem,
                sql.select(USERS.NAME)
                        .from(USERS)
                        .where(USERS.NAME.startsWithIgnoreCase(stem))
                        .fetch(USERS.NAME));
        Audit.add(sql, name, Audit.Action.USER_ADDED, name, "by OpenID Connect");
        return sql.insertInto(USERS)
                .set(USERS.ID, UUID.randomUUID())
                .set(USERS.NAME, name)
                .set(USERS.IDENTITY, identity)
                .set(USERS.ROLES, new String[0])
                .set(USERS.ATTRIBUTES, Database.json(Json.object()))
                .set(USERS.SERVICE, false)
                .returning()
                .fetchSingle();
    }
}
