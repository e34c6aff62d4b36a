package dev.sluice.connect;

import static dev.sluice.server.jooq.Tables.CONNECTIONS;

import dev.sluice.access.Audit;
import dev.sluice.access.User;
import dev.sluice.server.AccessCache;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.ConnectionsRecord;
import dev.sluice.value.Json;
import dev.sluice.value.shape.ShapeReader;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jooq.DSLContext;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;
import tools.jackson.databind.JsonNode;

/** The stored connections (APIs, MCP servers, databases and the search provider), cached on every server. */
@Component
public class StoredConnections {
    private final Cluster cluster;
    private final AccessCache<String, SortedMap<String, JsonNode>> byKind;

    StoredConnections(Database database, Cluster cluster) {
        this.cluster = cluster;
        byKind = new AccessCache<>(
                cluster,
                100,
                kind -> new TreeMap<>(database.sql()
                        .selectFrom(CONNECTIONS)
                        .where(CONNECTIONS.KIND.eq(kind))
                        .fetchMap(CONNECTIONS.NAME, row -> Database.json(row.getDefinition()))));
    }

    public SortedMap<String, JsonNode> of(String kind) {
        return byKind.get(kind);
    }

    /** A message that it is out of service, if its stored definition can't be read. */
    Optional<String> trouble(String kind, String name, Class<?> type, String subject) {
        var reader = new ShapeReader();
        Optional.ofNullable(of(kind).get(name)).ifPresent(json -> reader.read(type, json));
        return reader.problems().list().stream()
                .findFirst()
                .map(problem ->
                        "%s is out of service, as what is stored of it can't be read at %s. An admin can save it again under Settings, Connections."
                                .formatted(subject, Json.quoted(problem.path())));
    }

    /**
     * @param definition null to delete it
     * @param also is done in the same transaction
     */
    public void set(User admin, String kind, String name, @Nullable JsonNode definition, Consumer<DSLContext> also) {
        cluster.change(Cluster.Topic.ACCESS, sql -> {
            also.accept(sql);
            if (definition == null) {
                sql.deleteFrom(CONNECTIONS)
                        .where(CONNECTIONS.KIND.eq(kind), CONNECTIONS.NAME.eq(name))
                        .execute();
                return Audit.add(sql, admin.name(), Audit.Action.CONNECTION_DELETED, name, "");
            }
            var row = new ConnectionsRecord(kind, name, Database.json(definition));
            sql.insertInto(CONNECTIONS).set(row).onDuplicateKeyUpdate().set(row).execute();
            return Audit.add(sql, admin.name(), Audit.Action.CONNECTION_SET, name, Json.text(definition));
        });
    }
}
