package dev.sluice.connect;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.sluice.access.InternalSecrets;
import dev.sluice.access.Secrets;
import dev.sluice.access.UsableResources;
import dev.sluice.access.User;
import dev.sluice.outbound.Network;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** The MCP servers that admins have connected. */
@Service
public class McpServers {
    private static final int MAX_SERVERS = 200;

    /** @param own whether the caller has connected an account */
    public record Listed(
            String name,
            @Nullable JsonNode definition,
            boolean oauth,
            boolean own,
            boolean team,
            @Nullable String connectUrl,
            @Nullable String trouble) {}

    private final StoredConnections connections;
    private final Accounts accounts;
    private final LocalMcpServers localServers;

    private final Network network;
    private final Secrets secrets;
    private final Cache<List<Object>, OAuthClient> registered = Caffeine.newBuilder()
            .maximumSize(1_000)
            .expireAfterWrite(Duration.ofMinutes(10))
            .build();

    McpServers(
            StoredConnections connections,
            Accounts accounts,
            LocalMcpServers localServers,
            Network network,
            Secrets secrets) {
        this.connections = connections;
        this.accounts = accounts;
        this.localServers = localServers;
        this.network = network;
        this.secrets = secrets;
    }

    /** For its accounts. */
    public OAuthService oauth(McpServer server) {
        return new McpOAuth(server, network, secrets, connections, registered);
    }

    public Set<String> programs() {
        return localServers.names();
    }

    /** A server to connect to. Throws if its stored definition can't be read. */
    public McpServer get(String name) {
        trouble(name).ifPresent(why -> {
            throw Failure.configuration(why);
        });
        return asFarAsReadable(name);
    }

    /** A server to show, change or delete, with as much of its stored definition as can be read. */
    public McpServer asFarAsReadable(String name) {
        return find(name).orElseThrow(() -> Failure.notFound("MCP server", name));
    }

    private Optional<McpServer> find(String name) {
        return Optional.ofNullable(connections.of(UsableResources.MCP).get(name))
                .map(json -> new ShapeReader()
                        .read(
                                McpServer.class,
                                (json.isObject() ? json.deepCopy().asObject() : Json.object()).put("name", name)));
    }

    private Optional<String> trouble(String name) {
        return connections.trouble(UsableResources.MCP, name, McpServer.class, "The MCP server " + name);
    }

    /** The servers that the caller may use in flows or has an account at. Only admins get their definitions. */
    public List<Listed> list(User caller) {
        return connections.of(UsableResources.MCP).keySet().stream()
                .map(this::asFarAsReadable)
                .filter(server -> caller.isAmong(server.sharedWith()) || accounts.exists(oauth(server), caller.id()))
                .map(server -> listed(caller, server))
                .toList();
    }

    private Listed listed(User caller, McpServer server) {
        return new Listed(
                server.name(),
                caller.isAdmin() ? ShapeWriter.write(server) : null,
                server.usesOAuth(),
                accounts.exists(oauth(server), caller.id()),
                accounts.exists(oauth(server), Secrets.TEAM),
                server.usesOAuth() ? accounts.link(oauth(server)) : null,
                trouble(server.name()).orElse(null));
    }

    public Listed put(User caller, McpServer server) {
        caller.requireAdmin("connect an MCP server");
        server.check(localServers.names());
        if (connections.of(UsableResources.INSTALLATION).containsKey(server.name()))
            throw Failure.conflict("Another installation is called %s, and flows could not tell the two apart."
                    .formatted(server.name()));
        Set<String> taken = connections.of(UsableResources.MCP).keySet();
        if (!taken.contains(server.name()) && taken.size() >= MAX_SERVERS)
            throw Failure.limit("At most %d MCP servers can be connected.".formatted(MAX_SERVERS));
        boolean keepsAccounts = find(server.name())
                .filter(old -> Objects.equals(old.url(), server.url())
                        && old.credentials().equals(server.credentials()))
                .isPresent();
        // People gave their tokens to one address, so a new address or new credentials drop all accounts.
        connections.set(caller, UsableResources.MCP, server.name(), ShapeWriter.write(server), sql -> {
            if (!keepsAccounts)
                InternalSecrets.forgetForAllOwners(sql, oauth(server).tokensName());
        });
        return listed(caller, server);
    }

    public void delete(User caller, String name) {
        caller.requireAdmin("delete an MCP server");
        McpServer server = asFarAsReadable(name);
        connections.set(
                caller,
                UsableResources.MCP,
                name,
                null,
                sql -> InternalSecrets.forgetForAllOwners(sql, oauth(server).tokensName()));
    }
}
