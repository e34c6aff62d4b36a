package dev.sluice.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.access.Audit;
import dev.sluice.access.InternalSecrets;
import dev.sluice.access.Secrets;
import dev.sluice.access.UsableResources;
import dev.sluice.access.User;
import dev.sluice.outbound.FormBodies;
import dev.sluice.outbound.Network;
import dev.sluice.server.Database;
import dev.sluice.server.Settings;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import dev.sluice.value.shape.ShapeWriter;
import java.net.URI;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.function.Function;
import org.apache.commons.codec.digest.DigestUtils;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import org.springframework.web.util.UriUtils;

/** People's and the team's accounts at MCP servers: connects them by OAuth with PKCE, and keeps their tokens fresh. */
@Service
public class McpAccounts {
    public static final String CALLBACK = "connected";

    /** A sign-in at a provider that is under way. The browser's session keeps it, so that nobody can finish someone else's. */
    public static final class Pending {
        private final String state = Ids.token();
        private final String verifier = Ids.token() + Ids.token();
        private final McpServer server;
        private final boolean forTeam;
        private final OAuthDiscovery provider;
        private final OAuthProvider.Client client;
        private final String callback;

        private Pending(
                McpServer server,
                boolean forTeam,
                OAuthDiscovery provider,
                OAuthProvider.Client client,
                String callback) {
            this.server = server;
            this.forTeam = forTeam;
            this.provider = provider;
            this.client = client;
            this.callback = callback;
        }

        public boolean isForTeam() {
            return forTeam;
        }

        public String server() {
            return server.name();
        }

        /** Where the person signs in. */
        public String url() {
            Map<String, String> query = new TreeMap<>(Map.of(
                    "response_type",
                    "code",
                    "client_id",
                    client.id(),
                    "redirect_uri",
                    callback,
                    "state",
                    state,
                    "code_challenge",
                    Base64.getUrlEncoder().withoutPadding().encodeToString(DigestUtils.sha256(verifier)),
                    "code_challenge_method",
                    "S256"));
            query.putAll(provider.access(client));
            URI endpoint = provider.endpoint("authorization");
            return endpoint + (endpoint.getRawQuery() == null ? "?" : "&") + FormBodies.encoded(query);
        }
    }

    private final Database database;
    private final Secrets secrets;
    private final InternalSecrets internalSecrets;
    private final Network network;
    private final Connections connections;
    private final @Nullable String publicUrl;

    private final Map<List<Object>, CompletableFuture<Optional<OAuthProvider.Tokens>>> renewals =
            new ConcurrentHashMap<>();
    private final Semaphore renewing = new Semaphore(4);

    /** Caches registrations, so that each person who connects doesn't register another client with the provider. */
    private final Cache<List<Object>, OAuthProvider.Client> registered = Caffeine.newBuilder()
            .maximumSize(1_000)
            .expireAfterWrite(Duration.ofMinutes(10))
            .build();

    McpAccounts(
            Database database,
            Secrets secrets,
            InternalSecrets internalSecrets,
            Network network,
            Connections connections,
            Settings settings) {
        this.database = database;
        this.secrets = secrets;
        this.internalSecrets = internalSecrets;
        this.network = network;
        this.connections = connections;
        publicUrl = settings.publicUrl();
    }

    String link(McpServer server) {
        return requireNonNullElse(publicUrl, "") + "/connect/" + UriUtils.encodePathSegment(server.name(), UTF_8);
    }

    boolean exists(McpServer server, UUID owner) {
        return server.usesOAuth()
                && internalSecrets.get(database.sql(), owner, server.name()).isPresent();
    }

    private static UUID owner(User caller, boolean forTeam) {
        if (forTeam) caller.requireAdmin("connect the team's account");
        else caller.requireMayAct("connect an account");
        return forTeam ? Secrets.TEAM : caller.id();
    }

    /** @param origin the origin of Sluice's screens, as the person's browser sees it */
    public Pending begin(User caller, McpServer server, boolean forTeam, String origin) throws InterruptedException {
        owner(caller, forTeam);
        if (!server.usesOAuth())
            throw Failure.conflict("The MCP server %s has no accounts to connect.".formatted(server.name()));
        var provider = new OAuthProvider(network, secrets, server);
        OAuthDiscovery found = provider.discover();
        String callback = origin + "/" + CALLBACK;
        List<Object> key = List.of(server, found.endpoint("token"), found.resource(), found.scopes(), callback);
        OAuthProvider.Client client = registered.getIfPresent(key);
        if (client == null) {
            client = provider.client(found, callback);
            registered.put(key, client);
        }
        return new Pending(server, forTeam, found, client, callback);
    }

    /** @param answer the query that the provider sent the browser back with */
    public void finish(User caller, Pending pending, Function<String, String> answer) throws InterruptedException {
        UUID owner = owner(caller, pending.forTeam);
        if (!answer.apply("state").equals(pending.state) || !pending.provider.mayHaveSent(answer.apply("iss")))
            throw Failure.validation("This answer is not for the sign-in that was begun here. Try again.");
        if (answer.apply("code").isEmpty())
            throw Failure.permission("The provider gave no access: %s. %s"
                    .formatted(
                            Texts.shorten(answer.apply("error").replace('_', ' '), 100),
                            Texts.shorten(answer.apply("error_description"), 300))
                    .strip());
        McpServer server = pending.server;
        if (!Json.same(
                ShapeWriter.write(server),
                Json.of(connections.of(UsableResources.MCP).get(server.name()))))
            throw Failure.conflict("An admin has changed that server meanwhile. Try again.");
        OAuthProvider.Tokens tokens = new OAuthProvider(network, secrets, server)
                .tokens(
                        pending.client,
                        Map.of(
                                "grant_type",
                                "authorization_code",
                                "code",
                                answer.apply("code"),
                                "redirect_uri",
                                pending.callback,
                                "code_verifier",
                                pending.verifier))
                .orElseThrow(() -> Failure.validation("The provider no longer takes this sign-in. Try again."));
        database.transaction(sql -> {
            internalSecrets.put(sql, owner, server.name(), Json.text(tokens));
            return Audit.add(
                    sql,
                    caller.name(),
                    Audit.Action.ACCOUNT_CONNECTED,
                    server.name(),
                    pending.forTeam ? "the team's" : "");
        });
    }

    public void disconnect(User caller, McpServer server, boolean forTeam) {
        UUID owner = owner(caller, forTeam);
        database.transaction(sql -> {
            if (!InternalSecrets.forget(sql, owner, server.name())) throw Failure.notFound("account at", server.name());
            return Audit.add(
                    sql, caller.name(), Audit.Action.ACCOUNT_DISCONNECTED, server.name(), forTeam ? "the team's" : "");
        });
    }

    /** The ids of the users who have connected an account there, and that of the team if it has. */
    public Set<UUID> owners(User caller, McpServer server) {
        caller.requireAdmin("list the accounts at an MCP server");
        return InternalSecrets.owners(database.sql(), server.name());
    }

    static void dropAll(DSLContext transaction, McpServer server) {
        InternalSecrets.forgetForAllOwners(transaction, server.name());
    }

    /**
     * A valid access token, renewed if need be. Empty if the owner has to connect an account first.
     *
     * @param refused a token that the server has just rejected, or an empty string
     */
    Optional<String> token(McpServer server, UUID owner, String refused) throws InterruptedException {
        Optional<OAuthProvider.Tokens> stored = read(database.sql(), server, owner);
        if (stored.isEmpty()
                || !(stored.get().isStale() || stored.get().access().equals(refused)))
            return stored.map(OAuthProvider.Tokens::access);
        // Renew on a separate thread: a refresh token works only once, so the new one must be stored even if this run
        // is stopped. A renewal holds a database connection while the provider answers, so runs share one, and only a
        // few run at once.
        List<Object> account = List.of(server.name(), owner);
        CompletableFuture<Optional<OAuthProvider.Tokens>> renewal = renewals.computeIfAbsent(
                account,
                _ -> CompletableFuture.supplyAsync(
                        () -> {
                            renewing.acquireUninterruptibly();
                            try {
                                return database.transaction(sql -> renew(sql, server, owner, stored.get()));
                            } finally {
                                renewing.release();
                                renewals.remove(account);
                            }
                        },
                        Thread::startVirtualThread));
        try {
            return renewal.get().map(OAuthProvider.Tokens::access);
        } catch (ExecutionException e) {
            throw (RuntimeException) requireNonNull(e.getCause());
        }
    }

    private Optional<OAuthProvider.Tokens> renew(
            DSLContext sql, McpServer server, UUID owner, OAuthProvider.Tokens old) {
        InternalSecrets.lock(sql, owner, server.name());
        Optional<OAuthProvider.Tokens> now = read(sql, server, owner);
        if (!now.equals(Optional.of(old))) return now;
        try {
            Optional<OAuthProvider.Tokens> fresh = old.refresh().isEmpty()
                    ? Optional.empty()
                    : new OAuthProvider(network, secrets, server)
                            .tokens(
                                    old.client(),
                                    Map.of("grant_type", "refresh_token", "refresh_token", old.refresh()));
            fresh.ifPresentOrElse(
                    tokens -> internalSecrets.put(sql, owner, server.name(), Json.text(tokens)),
                    () -> InternalSecrets.forget(sql, owner, server.name()));
            return fresh;
        } catch (InterruptedException _) {
            throw new Failure(Failure.UNAVAILABLE, "The server is stopping.");
        }
    }

    private Optional<OAuthProvider.Tokens> read(DSLContext sql, McpServer server, UUID owner) {
        return internalSecrets
                .get(sql, owner, server.name())
                .map(json -> Json.MAPPER.readValue(json, OAuthProvider.Tokens.class));
    }
}
