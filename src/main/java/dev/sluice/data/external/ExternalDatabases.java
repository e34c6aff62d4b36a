package dev.sluice.data.external;

import dev.sluice.access.InternalSecrets;
import dev.sluice.access.Secrets;
import dev.sluice.access.UsableResources;
import dev.sluice.access.User;
import dev.sluice.connect.StoredConnections;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.server.Database;
import dev.sluice.server.PeriodicTasks;
import dev.sluice.value.Failure;
import dev.sluice.value.Ids;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Names;
import dev.sluice.value.SchemaName;
import dev.sluice.value.memory.Memory;
import dev.sluice.value.shape.ShapeReader;
import dev.sluice.value.shape.ShapeWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** The databases that admins have connected. They belong to the installation, and are in no bundle. */
@Service
public class ExternalDatabases implements AutoCloseable {
    private static final int MAX_DATABASES = 100;
    private static final int MAX_TABLES_AT_ONCE = 500;

    /** In what is stored. It is new each time, so that every server notices a new password too. */
    private static final String REVISION = "revision";

    /** @param definition its settings without the password, for admins only */
    @SchemaName("ConnectedDatabase")
    public record Listed(
            String name, boolean writable, @Nullable JsonNode definition) implements Named {}

    /**
     * What a database has said about itself.
     *
     * @param trouble why it could not be reached, in which case the rest is unset
     */
    @SchemaName("DatabaseStatus")
    public record Status(
            String name,
            @Nullable String server,
            @Nullable Boolean encrypted,
            @Nullable String trouble) {}

    /** @param idKey see {@link DatabaseClient} */
    private record Sealed(@Nullable String password, String idKey) {}

    private record Opened(JsonNode revision, DatabaseClient client) {}

    private final Database own;
    private final StoredConnections connections;
    private final InternalSecrets secrets;
    private final Map<String, Opened> opened = new ConcurrentHashMap<>();

    ExternalDatabases(
            Database own, StoredConnections connections, InternalSecrets secrets, PeriodicTasks periodicTasks) {
        this.own = own;
        this.connections = connections;
        this.secrets = secrets;
        periodicTasks.every(
                Duration.ofSeconds(30),
                "close the databases that are no longer connected",
                () -> opened.keySet().forEach(this::closeIfGone));
    }

    private SortedMap<String, JsonNode> stored() {
        return connections.of(UsableResources.DATABASE);
    }

    private Optional<DatabaseSettings> settings(String name) {
        return Optional.ofNullable(stored().get(name))
                .map(json -> new ShapeReader()
                        .read(DatabaseSettings.class, Json.copy(json).without(REVISION)));
    }

    private Optional<Sealed> sealed(String name) {
        return secrets.get(own.sql(), Secrets.TEAM, secretOf(name))
                .map(json -> Json.MAPPER.readValue(json, Sealed.class));
    }

    private static String secretOf(String name) {
        return "database/" + name;
    }

    /** For the data gate, which decides who may use it. */
    public DatabaseClient client(String name) {
        JsonNode definition = stored().get(name);
        if (definition == null)
            throw Failure.configuration(
                    "The database %s is not connected. An admin can connect it under Settings, Databases."
                            .formatted(name));
        Opened known = opened.get(name);
        if (known != null && known.revision().equals(definition.path(REVISION))) return known.client();
        Sealed sealed = sealed(name)
                .orElseThrow(() -> Failure.configuration(
                        "The password of the database %s was stored under another SLUICE_SECRET_KEY. Restore that key, or set the password again."
                                .formatted(name)));
        DatabaseSettings settings = settings(name)
                .orElseThrow(() -> Failure.notFound("database", name))
                .withPassword(sealed.password());
        return opened.compute(name, (_, last) -> {
                    if (last != null && last.revision().equals(definition.path(REVISION))) return last;
                    if (last != null) last.client().close();
                    return new Opened(definition.path(REVISION), new DatabaseClient(name, settings, sealed.idKey()));
                })
                .client();
    }

    public ExternalTransaction begin(String name) {
        return new ExternalTransaction(client(name));
    }

    public ExternalTransaction.Outcome outcome(ExternalTransaction.Receipt receipt) {
        return Failure.attempt(() -> client(receipt.database()))
                .map(client -> ExternalTransaction.outcome(client, receipt))
                .orElse(ExternalTransaction.Outcome.UNKNOWN);
    }

    public boolean isWritable(String name) {
        return settings(name).filter(DatabaseSettings::writable).isPresent();
    }

    /** Those that the caller may make classes on. */
    public List<Listed> list(User caller) {
        return stored().keySet().stream()
                .flatMap(name -> find(caller, name).stream())
                .toList();
    }

    public Listed get(User caller, String name) {
        return find(caller, name).orElseThrow(() -> Failure.notFound("database", name));
    }

    private Optional<Listed> find(User caller, String name) {
        return settings(name)
                .filter(settings -> caller.builds() && caller.isAmong(settings.sharedWith()))
                .map(settings ->
                        new Listed(name, settings.writable(), caller.isAdmin() ? ShapeWriter.write(settings) : null));
    }

    /** Connects with these settings, and saves nothing. Throws if that fails. */
    public Status test(User caller, String name, DatabaseSettings given) {
        caller.requireAdmin("connect a database");
        return tried(name, withKeptPassword(name, given.accepted()));
    }

    private static Status tried(String name, DatabaseSettings settings) {
        try (var client = new DatabaseClient(name, settings, "")) {
            DatabaseDriver.Server server = client.server();
            return new Status(name, server.dialect() + " " + server.version(), server.isEncrypted(), null);
        }
    }

    /** A password was given for one address and account, and goes to no other. */
    private DatabaseSettings withKeptPassword(String name, DatabaseSettings given) {
        boolean isSame = settings(name)
                .filter(old -> old.url().equals(given.url())
                        && Objects.equals(old.user(), given.user())
                        && Objects.equals(old.certificate(), given.certificate()))
                .isPresent();
        return given.password() != null || !isSame
                ? given
                : given.withPassword(sealed(name).map(Sealed::password).orElse(null));
    }

    /** Settings that the database refuses are not saved. One that is out of reach may be back later, so that is only reported. */
    public Status put(User caller, String name, DatabaseSettings given) {
        caller.requireAdmin("connect a database");
        Names.require(name);
        if (!stored().containsKey(name) && stored().size() >= MAX_DATABASES)
            throw Failure.limit("At most %d databases can be connected.".formatted(MAX_DATABASES));
        DatabaseSettings settings = withKeptPassword(name, given.accepted());
        Status status;
        try {
            status = tried(name, settings);
        } catch (Failure failure) {
            if (!failure.code().equals(Failure.DATABASE)) throw failure;
            status = new Status(name, null, null, failure.getMessage());
        }
        var sealed =
                new Sealed(settings.password(), sealed(name).map(Sealed::idKey).orElseGet(Ids::token));
        JsonNode definition = ShapeWriter.write(settings.withPassword(null))
                .asObject()
                .put(REVISION, Ids.now().toString());
        connections.set(
                caller,
                UsableResources.DATABASE,
                name,
                definition,
                sql -> secrets.put(sql, Secrets.TEAM, secretOf(name), Json.text(sealed)));
        return status;
    }

    /** Its classes stay, and work again once a database of that name is connected. */
    public void delete(User caller, String name) {
        caller.requireAdmin("disconnect a database");
        var _ = get(caller, name);
        connections.set(
                caller,
                UsableResources.DATABASE,
                name,
                null,
                sql -> InternalSecrets.forgetForAllOwners(sql, secretOf(name)));
        closeIfGone(name);
    }

    private void closeIfGone(String name) {
        if (!stored().containsKey(name))
            Optional.ofNullable(opened.remove(name))
                    .ifPresent(last -> last.client().close());
    }

    public List<TableInfo> tables(User caller, String name) {
        return Memory.kept(client(get(caller, name).name()).allTables());
    }

    /**
     * A class for each of these tables. One that the caller has on a table already keeps its settings, and is brought into line with the table.
     *
     * @param wanted their names, with the schema and a dot in front where several have the same
     */
    public List<ObjectClass> classes(User caller, String name, List<String> wanted, Schema schema) {
        if (wanted.isEmpty() || wanted.size() > MAX_TABLES_AT_ONCE)
            throw Failure.validationAt("/tables", "Choose 1 to %d tables.".formatted(MAX_TABLES_AT_ONCE));
        List<TableInfo> all = tables(caller, name);
        return new ClassProposal(client(name), all, schema, caller).classes(wanted);
    }

    @Override
    public void close() {
        opened.values().forEach(last -> last.client().close());
    }
}
