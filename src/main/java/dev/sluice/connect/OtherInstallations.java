package dev.sluice.connect;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.access.InternalSecrets;
import dev.sluice.access.Secrets;
import dev.sluice.access.UsableResources;
import dev.sluice.access.User;
import dev.sluice.access.Users;
import dev.sluice.outbound.HttpRequest;
import dev.sluice.outbound.HttpValue;
import dev.sluice.outbound.Network;
import dev.sluice.server.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.Problems;
import dev.sluice.value.SchemaName;
import dev.sluice.value.memory.Bytes;
import dev.sluice.value.shape.Help;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** The other installations that admins have added. Each one's key is sealed, and goes only to the address that it was given with. */
@Service
public class OtherInstallations {
    private static final int MAX_INSTALLATIONS = 20;
    private static final int MAX_LENGTH = 500;

    public record NewInstallation(
            @Help("Where its screens are, such as https://sluice.example.com.")
            String url,

            @Help("An API key of that installation. Left out, it stays as it is, and so must the url.") @Nullable
            String key,

            @Help(
                    "Who may use its flows as tools, besides admins: roles, and users as @name. Left out, they stay as they are.")
            @Nullable
            List<String> sharedWith) {
        @Override
        public String toString() {
            return "NewInstallation";
        }
    }

    /**
     * Who answers at an address.
     *
     * @param name what it calls itself
     * @param user whose key it is there
     */
    @SchemaName("InstallationIdentity")
    public record Identity(@Nullable String name, String user, List<String> roles) {}

    /** What its API has answered, with the key scrubbed. */
    public record Answer(int status, JsonNode body) {}

    private final Database database;
    private final StoredConnections connections;
    private final InternalSecrets secrets;
    private final Network network;

    OtherInstallations(Database database, StoredConnections connections, InternalSecrets secrets, Network network) {
        this.database = database;
        this.connections = connections;
        this.secrets = secrets;
        this.network = network;
    }

    public List<OtherInstallation> list(User caller) {
        caller.requireAdmin("see the other installations");
        return connections.of(UsableResources.INSTALLATION).keySet().stream()
                .flatMap(name -> find(name).stream())
                .toList();
    }

    public OtherInstallation get(User caller, String name) {
        return Named.find(list(caller), name).orElseThrow(() -> Failure.notFound("installation", name));
    }

    Optional<OtherInstallation> find(String name) {
        return Optional.ofNullable(connections.of(UsableResources.INSTALLATION).get(name))
                .map(json -> new ShapeReader().read(OtherInstallation.class, json));
    }

    public OtherInstallation put(User caller, String name, NewInstallation given) {
        List<OtherInstallation> all = list(caller);
        Optional<OtherInstallation> old = Named.find(all, Names.require(name));
        if (connections.of(UsableResources.MCP).containsKey(name))
            throw Failure.conflict(
                    "An MCP server is called %s, and flows could not tell the two apart.".formatted(name));
        if (old.isEmpty() && all.size() >= MAX_INSTALLATIONS)
            throw Failure.limit("At most %d other installations can be added.".formatted(MAX_INSTALLATIONS));
        var added = new OtherInstallation(
                name,
                given.url().strip().replaceFirst("(/api/v1)?/*$", ""),
                requireNonNullElse(
                        given.sharedWith(),
                        old.map(OtherInstallation::sharedWith).orElse(List.of())));
        String key = given.key() == null ? null : given.key().strip();
        check(added, key, old);
        connections.set(caller, UsableResources.INSTALLATION, name, ShapeWriter.write(added), sql -> {
            if (key != null) secrets.put(sql, Secrets.TEAM, keyName(added), key);
            old.filter(was -> !was.url().equals(added.url()))
                    .ifPresent(was -> InternalSecrets.forget(sql, Secrets.TEAM, keyName(was)));
        });
        return added;
    }

    private void check(OtherInstallation added, @Nullable String key, Optional<OtherInstallation> old) {
        var problems = new Problems();
        problems.catching("/url", () -> {
            if (added.url().length() > MAX_LENGTH || added.url().matches(".*[?#].*"))
                throw Failure.validation(
                        "Give just its address, with no query, in at most %d characters.".formatted(MAX_LENGTH));
            if (!network.isConfidential(added.address("")))
                throw Failure.validation(
                        "The key would cross the network unencrypted. Use https, or have the operator name this host and port in SLUICE_EGRESS_ALLOW.");
        });
        // Otherwise someone who doesn't know the key could have it sent to their own host.
        if (key == null && old.filter(was -> was.url().equals(added.url())).isEmpty())
            problems.add("/key", "Give an API key of the installation at this address.");
        if (key != null && !key.matches("[!-~]{1,%d}".formatted(MAX_LENGTH)))
            problems.add("/key", "An API key has 1 to %d characters, and no spaces.".formatted(MAX_LENGTH));
        Users.checkAudience(added.sharedWith(), problems);
        problems.throwAs(Failure.VALIDATION);
    }

    public void delete(User caller, String name) {
        OtherInstallation gone = get(caller, name);
        connections.set(
                caller,
                UsableResources.INSTALLATION,
                name,
                null,
                sql -> InternalSecrets.forget(sql, Secrets.TEAM, keyName(gone)));
    }

    /** With the address in it, so that a server which still knows an earlier address can't send the new key there. */
    private static String keyName(OtherInstallation other) {
        return "installation/%s/%s".formatted(other.name(), other.url());
    }

    Map<String, HttpValue> credentials(OtherInstallation other) {
        String key = secrets.get(database.sql(), Secrets.TEAM, keyName(other))
                .orElseThrow(() -> Failure.configuration(
                        "The key of the installation %s can't be read. An admin can give it again under Settings, Installation."
                                .formatted(other.name())));
        return Map.of("Authorization", new HttpValue.Unsaved(key, "Bearer "));
    }

    /** Throws unless it is a Sluice that takes the key, and that this one can work with. */
    public Identity identify(OtherInstallation other) throws InterruptedException {
        try {
            Duration limit = Duration.ofSeconds(15);
            JsonNode user = send(other, "GET", "me", null, limit).body();
            if (!user.path("name").isString()) throw notSluice(other);
            JsonNode settings = send(other, "GET", "settings", null, limit).body();
            // An earlier release would ignore dryRun, and apply.
            if (!settings.has("automations"))
                throw Failure.conflict("The installation %s has an earlier release of Sluice. Upgrade it first."
                        .formatted(other.name()));
            return new Identity(
                    settings.path("name").stringValue(null),
                    user.path("name").stringValue(),
                    user.path("roles").valueStream().map(Json::spliced).toList());
        } catch (IOException e) {
            throw unreachable(other, e);
        }
    }

    /**
     * Throws if it doesn't take the key, or answers as no Sluice would.
     *
     * @param path under /api/v1/
     */
    public Answer send(OtherInstallation other, String method, String path, @Nullable JsonNode body, Duration timeout)
            throws IOException, InterruptedException {
        Map<String, HttpValue> headers = new HashMap<>(credentials(other));
        headers.put("Content-Type", new HttpValue.Plain("application/json"));
        Answer answer = network.sendTrusted(
                new HttpRequest(
                        method,
                        other.address("/api/v1/" + path),
                        List.of(),
                        headers,
                        Optional.ofNullable(body).map(json -> Bytes.of(Json.bytes(json))),
                        timeout),
                response -> new Answer(response.status(), response.value()));
        if (answer.status() == 401)
            throw Failure.configuration(
                    "The installation %s doesn't take its key, which may have expired or been revoked."
                            .formatted(other.name()));
        // A proxy in front of it may have given up on a request that goes on.
        if (answer.status() >= 500 && !answer.body().has("code"))
            throw new IOException("it answered " + answer.status());
        if (!answer.body().isObject()) throw notSluice(other);
        return answer;
    }

    public static Failure unreachable(OtherInstallation other, IOException cause) {
        return new Failure(
                Failure.HTTP,
                "The installation %s could not be reached at %s: %s."
                        .formatted(other.name(), other.url(), cause.getMessage()));
    }

    private static Failure notSluice(OtherInstallation other) {
        return new Failure(
                Failure.HTTP,
                "What answers at %s is no Sluice. Check the address of the installation %s."
                        .formatted(other.url(), other.name()));
    }
}
