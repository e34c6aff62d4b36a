package dev.sluice.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.RemovalCause;
import dev.sluice.access.ConnectionRef;
import dev.sluice.access.SecretRef;
import dev.sluice.access.Secrets;
import dev.sluice.access.UsableResources;
import dev.sluice.access.User;
import dev.sluice.connect.SignedInRequests.NoAccount;
import dev.sluice.outbound.BodySecret;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.HttpValue;
import dev.sluice.outbound.Network;
import dev.sluice.outbound.SecretMarkers;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.memory.MemoryRefusal;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** Lists and calls the tools of MCP servers. A run keeps one session with each server, as a server may keep state between calls. */
@Service
public class McpClient {

    /** @param connect set instead of the tools if the caller has to connect an account first: the message that tells them how */
    public record Listing(List<McpFunction> tools, @Nullable String connect) {}

    private record Key(UUID run, UUID caller, McpTarget target) {}

    private final Network network;
    private final McpServers servers;
    private final Accounts accounts;
    private final LocalMcpServers localServers;
    private final SignedInRequests signedIn;
    private final OtherInstallations installations;

    /** Marks the secrets in calls that are under way. The SDK serialises the messages, so the secrets' places are found again by their markers. */
    private final SecretMarkers markers = new SecretMarkers();

    private final Cache<UUID, Map<Key, McpSession>> byRun = Caffeine.newBuilder()
            .expireAfterAccess(McpSession.TOOL_TIMEOUT)
            .executor(Thread::startVirtualThread)
            .removalListener((@Nullable UUID _, @Nullable Map<Key, McpSession> sessions, RemovalCause _) ->
                    requireNonNull(sessions)
                            .values()
                            .forEach(session -> session.closing().run()))
            .build();

    McpClient(
            Network network,
            McpServers servers,
            Accounts accounts,
            LocalMcpServers localServers,
            SignedInRequests signedIn,
            OtherInstallations installations) {
        this.installations = installations;
        this.network = network;
        this.servers = servers;
        this.accounts = accounts;
        this.localServers = localServers;
        this.signedIn = signedIn;
    }

    /** Lists a server's tools outside a run, for a builder or for an admin who is testing the connection. */
    public List<McpFunction> show(User caller, McpTarget target) throws InterruptedException {
        if (!caller.builds()) throw Failure.permission("Only a builder may list an MCP server's tools.");
        if (target instanceof McpTarget.Connected connected
                && (!caller.isAmong(installations
                                .find(target.name())
                                .map(OtherInstallation::sharedWith)
                                .orElseGet(() -> servers.get(target.name()).sharedWith()))
                        || !UsableResources.mayPin(caller, connected.account())))
            throw Failure.notFound("MCP server", target.name());
        UUID temporaryRun = UUID.randomUUID();
        try {
            Listing listing = list(temporaryRun, caller, target);
            if (listing.connect() != null) throw Failure.conflict(listing.connect());
            return listing.tools();
        } finally {
            end(temporaryRun);
        }
    }

    public Listing list(UUID run, User caller, McpTarget target) throws InterruptedException {

        try {
            return new Listing(using(new Key(run, caller.id(), target), true, McpSession::tools), null);
        } catch (NoAccount none) {
            return new Listing(List.of(), howToConnect(none, caller, target));
        }
    }

    /** @param secrets by their places in the input */
    public JsonNode call(
            UUID run, User caller, McpTarget target, String tool, JsonNode input, Map<String, HttpValue.Secret> secrets)
            throws InterruptedException {
        if (!secrets.isEmpty() && programOf(target) != null)
            throw Failure.configuration(
                    "The MCP server %s is a local program, and a secret goes only to hosts. Its operator can give it one in env."
                            .formatted(target.name()));
        JsonNode marked = markers.mark(input, secrets);
        try {
            return using(new Key(run, caller.id(), target), false, session -> session.call(tool, marked));
        } catch (NoAccount none) {
            throw Failure.permission(howToConnect(none, caller, target));
        } finally {
            markers.forget(marked);
        }
    }

    /** Closes the sessions of a run that has ended or has left this server. */
    public void end(UUID run) {
        byRun.invalidate(run);
    }

    private Map<Key, McpSession> sessions(Key key) {
        return byRun.get(key.run(), _ -> new ConcurrentHashMap<>());
    }

    private String howToConnect(NoAccount none, User caller, McpTarget target) {
        return accounts.howToConnect(none.service, ((McpTarget.Connected) target).account(), caller);
    }

    private <T> T using(Key key, boolean isHarmless, Function<McpSession, T> work) throws InterruptedException {
        for (boolean isKept = sessions(key).containsKey(key); ; isKept = false) {
            try {
                return work.apply(session(key));
            } catch (RuntimeException e) {
                Throwable cause = NestedExceptionUtils.getMostSpecificCause(e);
                // A 404 means that the server has forgotten the session and ignored the request, so it is safe to
                // retry.
                if (isKept && cause instanceof McpTransport.Refused refused && refused.status == 404) {
                    sessions(key).remove(key);
                    continue;
                }
                if (Thread.interrupted() || cause instanceof InterruptedException) throw new InterruptedException();
                throw switch (cause) {
                    case Failure failure -> failure;
                    case MemoryRefusal refusal -> refusal.failure();
                    case NoAccount none -> none;
                    case McpTransport.Refused refused ->
                        failure(key.target(), refused.getMessage())
                                .retryable(Set.of(429, 503).contains(refused.status));
                    case IOException broken ->
                        failure(
                                        key.target(),
                                        "could not be reached: %s.%s"
                                                .formatted(
                                                        broken.getMessage(),
                                                        isHarmless
                                                                ? ""
                                                                : " The call may or may not have taken effect."))
                                .retryable(isHarmless);
                    default ->
                        failure(
                                key.target(),
                                "failed: "
                                        + Texts.shorten(
                                                requireNonNullElse(cause.getMessage(), cause.toString()), 2_000));
                };
            }
        }
    }

    private static Failure failure(McpTarget target, @Nullable String what) {
        return new Failure(Failure.HTTP, "The MCP server %s %s".formatted(target.name(), what));
    }

    private @Nullable String programOf(McpTarget target) {
        return target instanceof McpTarget.Connected
                        && installations.find(target.name()).isEmpty()
                ? servers.get(target.name()).program()
                : null;
    }

    private McpSession session(Key key) {
        String program = programOf(key.target());
        if (program != null) return localServers.session(program);
        McpSession kept = sessions(key).get(key);
        if (kept != null) return kept;
        // Outside the map's lock, as an interrupt must be able to end the wait.
        McpSession fresh = McpSession.open(new McpTransport(sender(key)));
        McpSession other = sessions(key).putIfAbsent(key, fresh);
        if (other != null) fresh.closing().run();
        return requireNonNullElse(other, fresh);
    }

    private McpTransport.Sender sender(Key key) {
        return new McpTransport.Sender() {
            @Override
            public <T> T send(
                    String method,
                    Map<String, String> headers,
                    Optional<byte[]> body,
                    Duration timeout,
                    Network.Reading<T> reading)
                    throws IOException, InterruptedException {
                BiFunction<URI, Map<String, HttpValue>, HttpRequest> request = (url, credentials) -> {
                    Map<String, HttpValue> all = new HashMap<>(credentials);
                    headers.forEach((name, value) -> all.put(name, markers.header(value)));
                    Optional<SecretMarkers.Located> located =
                            body.map(bytes -> markers.locate(new String(bytes, UTF_8), BodySecret.Encoding.JSON));
                    return new HttpRequest(
                            method,
                            url,
                            List.of(),
                            all,
                            located.map(found -> Bytes.of(found.text())),
                            timeout,
                            located.map(SecretMarkers.Located::secrets).orElse(List.of()));
                };
                if (key.target() instanceof McpTarget.ByUrl at)
                    return network.send(request.apply(at.url(), at.headers()), reading);
                OtherInstallation other =
                        installations.find(key.target().name()).orElse(null);
                if (other != null)
                    return network.sendTrustedForFlow(
                            request.apply(other.address("/mcp"), installations.credentials(other)), reading);
                McpServer server = servers.get(key.target().name());
                return switch (server.credentials()) {
                    case McpServer.Credentials.None _ ->
                        network.sendTrustedForFlow(request.apply(server.address(), Map.of()), reading);
                    case McpServer.Credentials.Key(SecretRef secret, String header, String prefix) ->
                        network.sendTrustedForFlow(
                                request.apply(
                                        server.address(),
                                        Map.of(header, new HttpValue.Secret(Secrets.TEAM, secret.name(), prefix))),
                                reading);
                    case McpServer.Credentials.OAuth _ ->
                        asAccount(key, server, request.apply(server.address(), Map.of()), reading);
                    case McpServer.Credentials.Through(ConnectionRef connection) ->
                        signedIn.through(
                                connection.name(),
                                ((McpTarget.Connected) key.target()).account(),
                                key.caller(),
                                request.apply(server.address(), Map.of()),
                                reading,
                                network::sendTrustedForFlow);
                };
            }
        };
    }

    /** A server that turns down a renewed token too has withdrawn the account. */
    private <T> T asAccount(Key key, McpServer server, HttpRequest request, Network.Reading<T> reading)
            throws IOException, InterruptedException {
        OAuthService service = servers.oauth(server);
        try {
            return signedIn.withToken(
                    service,
                    ((McpTarget.Connected) key.target()).account(),
                    key.caller(),
                    request,
                    reading,
                    network::sendTrustedForFlow);
        } catch (McpTransport.Refused e) {
            throw e.status == 401 ? new NoAccount(service) : e;
        }
    }
}
