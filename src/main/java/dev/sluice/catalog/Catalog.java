package dev.sluice.catalog;

import static dev.sluice.store.jooq.Tables.CLASSES;
import static dev.sluice.store.jooq.Tables.FLOWS;
import static dev.sluice.store.jooq.Tables.FLOW_VERSIONS;
import static dev.sluice.store.jooq.Tables.LIBRARIES;
import static dev.sluice.store.jooq.Tables.MODELS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.access.User;
import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.Flow;
import dev.sluice.flow.Library;
import dev.sluice.model.Model;
import dev.sluice.store.Cluster;
import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jooq.DSLContext;
import org.jooq.JSON;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** What is published, kept in memory and loaded again when any server changes it. */
@Service
public class Catalog {
    private record VersionId(UUID flow, int number) {}

    private record StoredClass(String id, JsonNode definition, JsonNode columns, List<UUID> owners) {}

    /** A revision, as it is stored. */
    private record Contents(List<JsonNode> models, List<StoredClass> classes, List<VersionId> flows) {}

    private final Database database;
    // Versions never change, so a reload parses only those that are new.
    private final Cache<VersionId, Library.@Nullable Version> versions =
            Caffeine.newBuilder().maximumSize(5_000).build();
    // Queued runs keep the revision that they began with, and there may be thousands of them.
    private final Cache<Long, Library> earlier = Caffeine.newBuilder()
            .maximumSize(20)
            .expireAfterWrite(Duration.ofMinutes(1))
            .build();
    // Every change loads all models and classes, of which it has changed few.
    private final LoadingCache<JSON, JsonNode> parsed =
            Caffeine.newBuilder().maximumSize(20_000).build(stored -> Database.json(stored));
    private final LoadingCache<JsonNode, Model> readModels =
            Caffeine.newBuilder().weakKeys().build(json -> Shapes.read(Model.class, json));
    private final LoadingCache<JsonNode, ObjectClass> readClasses =
            Caffeine.newBuilder().weakKeys().build(json -> Shapes.read(ObjectClass.class, json));

    private volatile Library library;

    Catalog(Database database, Cluster cluster) {
        this.database = database;
        cluster.onChange(Cluster.Topic.CATALOG, this::reload);
        library = loadConsistently();
    }

    public Library library() {
        return library;
    }

    private synchronized void reload() {
        library = loadConsistently();
    }

    private Library loadConsistently() {
        return database.transaction(sql -> {
            sql.execute("set transaction isolation level repeatable read");
            return load(sql);
        });
    }

    /** What was published at some time. A flow that has been deleted since is missing from it. */
    public Library library(long revision) {
        Library now = library;
        // Revision 0 is from before anything was published, and is not stored.
        return revision == now.revision() || revision == 0
                ? now
                : earlier.get(
                        revision,
                        _ -> open(
                                database.sql(),
                                revision,
                                stored(database.sql(), revision).orElseThrow()));
    }

    Library load(DSLContext sql) {
        return open(sql, latestRevision(sql), contents(sql));
    }

    /** Notes what is now published as the next revision, unless that is what the last one says. */
    void keepRevision(DSLContext transaction) {
        JSON contents = Database.json(contents(transaction));
        if (contents.equals(transaction
                .select(LIBRARIES.CONTENTS)
                .from(LIBRARIES)
                .orderBy(LIBRARIES.REVISION.desc())
                .limit(1)
                .fetchOne(LIBRARIES.CONTENTS))) return;
        transaction.insertInto(LIBRARIES).set(LIBRARIES.CONTENTS, contents).execute();
    }

    private static long latestRevision(DSLContext sql) {
        return sql.fetchSingle(DSL.select(DSL.coalesce(DSL.max(LIBRARIES.REVISION), 0L))
                        .from(LIBRARIES))
                .value1();
    }

    private static Optional<Contents> stored(DSLContext sql, long revision) {
        return sql.fetchOptional(LIBRARIES, LIBRARIES.REVISION.eq(revision))
                .map(row -> Json.MAPPER.readValue(row.getContents().data(), Contents.class));
    }

    private Contents contents(DSLContext sql) {
        return new Contents(
                sql.selectFrom(MODELS).orderBy(MODELS.NAME).fetch(row -> parsed.get(row.getDefinition())),
                sql.selectFrom(CLASSES)
                        .orderBy(CLASSES.ID)
                        .fetch(row -> new StoredClass(
                                row.getId(),
                                parsed.get(row.getDefinition()),
                                parsed.get(row.getColumns()),
                                List.of(row.getOwners()))),
                sql.select(FLOWS.ID, FLOWS.VERSION)
                        .from(FLOWS)
                        .where(FLOWS.VERSION.isNotNull())
                        .orderBy(FLOWS.ID)
                        .fetch(row -> new VersionId(row.value1(), row.value2())));
    }

    private Library open(DSLContext sql, long revision, Contents contents) {
        NavigableMap<String, Model> models = new TreeMap<>();
        contents.models().stream().map(readModels::get).forEach(model -> models.put(model.name(), model));
        List<ClassTable> classes = contents.classes().stream()
                .map(stored -> {
                    Map<String, String> columns = new HashMap<>();
                    stored.columns().forEachEntry((property, column) -> columns.put(property, column.stringValue()));
                    return new ClassTable(stored.id(), readClasses.get(stored.definition()), columns, stored.owners());
                })
                .toList();
        NavigableMap<String, Library.Version> flows = new TreeMap<>();
        contents.flows()
                .forEach(id -> find(sql, id)
                        .ifPresent(version -> flows.put(version.flow().name(), version)));
        return new Library(revision, models, new Schema(classes), flows);
    }

    public Library.Version version(UUID flowId, int number) {
        return find(database.sql(), new VersionId(flowId, number))
                .orElseThrow(() -> Failure.notFound("version", number));
    }

    private Optional<Library.Version> find(DSLContext sql, VersionId id) {
        return Optional.ofNullable(versions.get(
                id,
                _ -> sql.select(FLOW_VERSIONS.DEFINITION)
                        .from(FLOW_VERSIONS)
                        .where(FLOW_VERSIONS.FLOW_ID.eq(id.flow()), FLOW_VERSIONS.VERSION.eq(id.number()))
                        .fetchOne(row -> new Library.Version(
                                id.flow(), id.number(), Shapes.read(Flow.class, Database.json(row.value1()))))));
    }

    /** The part of the published bundle that the caller may open, in an order and a spelling that never vary. */
    JsonNode export(User caller, Set<UUID> openFlows) {
        Library now = library;
        return ShapeWriter.write(new Bundle(
                Bundle.FORMAT,
                caller.builds() ? List.copyOf(now.models().values()) : List.of(),
                now.schema().classes().stream()
                        .filter(table -> table.isOpenTo(caller))
                        .map(ClassTable::definition)
                        .toList(),
                now.flows().values().stream()
                        .filter(version -> openFlows.contains(version.flowId()))
                        .map(Library.Version::flow)
                        .toList()));
    }
}
