package dev.sluice.connect;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.Audit;
import dev.sluice.access.InternalSecrets;
import dev.sluice.access.Secrets;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.server.Database;
import dev.sluice.server.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;

/** People's and the team's accounts at MCP servers and connections: connects them by OAuth with PKCE, and keeps their tokens fresh. */
@Service
public class Accounts {
    public static final String CALLBACK = "connected";

    // How a flow says whose account it uses. The third way is a user's name with @ in front.
    public static final String CALLER = "caller";
    public static final String TEAM = "team";

    private final Database database;
    private final InternalSecrets internalSecrets;
    private final Users users;
    private final @Nullable String publicUrl;
    private final Map<List<Object>, CompletableFuture<Optional<OAuthTokens>>> renewals = new ConcurrentHashMap<>();
    private final Semaphore renewing = new Semaphore(4);

    Accounts(Database database, InternalSecrets internalSecrets, Users users, Settings settings) {
        this.database = database;
        this.internalSecrets = internalSecrets;
        this.users = users;
        publicUrl = settings.publicUrl();
    }

    String link(OAuthService service) {
        return requireNonNullElse(publicUrl, "") + "/" + service.connectPath();
    }

    boolean exists(OAuthService service, UUID owner) {
        return service.hasAccounts() && read(database.sql(), service, owner).isPresent();
    }

    private static UUID owner(User caller, boolean forTeam) {
        if (forTeam) caller.requireAdmin("connect the team's account");
        else caller.requireMayAct("connect an account");
        return forTeam ? Secrets.TEAM : caller.id();
    }

    /** @param origin the origin of Sluice's screens, as the person's browser sees it */
    public PendingSignIn begin(User caller, OAuthService service, boolean forTeam, String origin)
            throws InterruptedException {
        owner(caller, forTeam);
        if (!service.hasAccounts())
            throw Failure.conflict("%s has no accounts to connect.".formatted(service.subject()));
        return new PendingSignIn(service, forTeam, callbackAt(origin));
    }

    /** The redirect address, which the provider must know. */
    public static String callbackAt(String origin) {
        return origin + "/" + CALLBACK;
    }

    /** @param answer the query that the provider sent the browser back with */
    public void finish(User caller, PendingSignIn pending, Function<String, String> answer)
            throws InterruptedException {
        UUID owner = owner(caller, pending.isForTeam());
        OAuthTokens tokens = pending.finish(answer);
        database.transaction(sql -> {
            internalSecrets.put(sql, owner, pending.service().tokensName(), Json.text(tokens));
            return Audit.add(
                    sql,
                    caller.name(),
                    Audit.Action.ACCOUNT_CONNECTED,
                    pending.service().name(),
                    pending.isForTeam() ? "the team's" : "");
        });
    }

    public void disconnect(User caller, OAuthService service, boolean forTeam) {
        UUID owner = owner(caller, forTeam);
        database.transaction(sql -> {
            if (!InternalSecrets.forget(sql, owner, service.tokensName()))
                throw Failure.notFound("account at", service.name());
            return Audit.add(
                    sql, caller.name(), Audit.Action.ACCOUNT_DISCONNECTED, service.name(), forTeam ? "the team's" : "");
        });
    }

    /** The ids of the users who have connected an account there, and that of the team if it has. */
    public Set<UUID> owners(User caller, OAuthService service) {
        caller.requireAdmin("list who has connected an account");
        return service.hasAccounts() ? InternalSecrets.owners(database.sql(), service.tokensName()) : Set.of();
    }

    /**
     * A valid access token, renewed if need be. Empty if the account has to be connected first.
     *
     * @param account as a flow names it
     * @param refused a token that the server has just rejected, or an empty string
     */
    Optional<String> token(OAuthService service, String account, UUID caller, String refused)
            throws InterruptedException {
        Optional<UUID> owner = switch (service.hasAccounts() ? account : TEAM) {
            case CALLER -> Optional.of(caller);
            case TEAM -> Optional.of(Secrets.TEAM);
            default -> users.find(account.substring(1)).filter(User::active).map(User::id);
        };
        if (owner.isEmpty()) return Optional.empty();
        Optional<OAuthTokens> stored = read(database.sql(), service, owner.get());
        boolean isDue = stored.map(tokens -> tokens.isStale() || tokens.access().equals(refused))
                .orElse(!service.hasAccounts());
        return (isDue ? renewed(service, owner.get(), stored) : stored).map(OAuthTokens::access);
    }

    /** The one that is stored, whether or not it is still valid. */
    Optional<String> teamsToken(OAuthService service) {
        return read(database.sql(), service, Secrets.TEAM).map(OAuthTokens::access);
    }

    /** What tells the caller how to connect. Throws if the missing account is not one that they can connect. */
    String howToConnect(OAuthService service, String account, User caller) {
        if (!account.equals(CALLER))
            throw Failure.configuration("%s account at %s is not connected."
                    .formatted(account.equals(TEAM) ? "The team's" : "The pinned", service.name()));
        if (caller.service()
                || users.find(caller.name())
                        .filter(user -> user.id().equals(caller.id()))
                        .isEmpty())
            throw Failure.configuration(
                    "%s needs the caller's own account, and this caller can't sign in to connect one. Use the team's, or pin one."
                            .formatted(service.name()));
        return "%s has not connected an account at %s. To connect one, open %s"
                .formatted(caller.name(), service.name(), link(service));
    }

    /**
     * On a thread of its own: a refresh token works only once, so the new one must be stored even if this run is stopped. A renewal holds
     * a database connection while the provider answers, so runs share one, and only a few run at once.
     */
    private Optional<OAuthTokens> renewed(OAuthService service, UUID owner, Optional<OAuthTokens> old)
            throws InterruptedException {
        List<Object> account = List.of(service.tokensName(), owner);
        CompletableFuture<Optional<OAuthTokens>> renewal = renewals.computeIfAbsent(
                account,
                _ -> CompletableFuture.supplyAsync(
                        () -> {
                            renewing.acquireUninterruptibly();
                            try {
                                return database.transaction(sql -> renew(sql, service, owner, old));
                            } finally {
                                renewing.release();
                                renewals.remove(account);
                            }
                        },
                        Thread::startVirtualThread));
        try {
            return renewal.get();
        } catch (ExecutionException e) {
            throw (RuntimeException) requireNonNull(e.getCause());
        }
    }

    private Optional<OAuthTokens> renew(DSLContext sql, OAuthService service, UUID owner, Optional<OAuthTokens> old) {
        InternalSecrets.lock(sql, owner, service.tokensName());
        Optional<OAuthTokens> now = read(sql, service, owner);
        // Another server has been first.
        if (!now.equals(old) && (now.isPresent() || service.hasAccounts())) return now;
        try {
            Optional<OAuthTokens> fresh = service.renew(old);
            fresh.ifPresentOrElse(
                    tokens -> internalSecrets.put(sql, owner, service.tokensName(), Json.text(tokens)),
                    () -> InternalSecrets.forget(sql, owner, service.tokensName()));
            return fresh;
        } catch (InterruptedException _) {
            throw new Failure(Failure.UNAVAILABLE, "The server is stopping.");
        }
    }

    private Optional<OAuthTokens> read(DSLContext sql, OAuthService service, UUID owner) {
        return internalSecrets
                .get(sql, owner, service.tokensName())
                .map(json -> Json.MAPPER.readValue(json, OAuthTokens.class));
    }
}
