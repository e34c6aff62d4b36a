package dev.sluice.catalog;

import static dev.sluice.server.jooq.Tables.CLASSES;
import static dev.sluice.server.jooq.Tables.ENV_VALUES;
import static dev.sluice.server.jooq.Tables.FLOWS;
import static dev.sluice.server.jooq.Tables.FLOW_VERSIONS;
import static dev.sluice.server.jooq.Tables.LIBRARIES;
import static dev.sluice.server.jooq.Tables.MODELS;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.flow.CatalogSnapshot;
import dev.sluice.model.Model;
import dev.sluice.script.Env;
import dev.sluice.server.Cluster;
import dev.sluice.server.Database;
import dev.sluice.server.jooq.tables.records.FlowsRecord;
import dev.sluice.value.BundlePart;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Unreadable;
import dev.sluice.value.memory.LastingMemory;
import dev.sluice.value.memory.MemoryBudget;
import dev.sluice.value.memory.Sizes;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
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
    private record Contents(
            List<JsonNode> models,
            List<StoredClass> classes,
            List<VersionId> flows,

            @JsonInclude(JsonInclude.Include.NON_EMPTY) @Nullable
            Map<String, JsonNode> env) {}

    private final Database database;
    // Versions never change, so a reload parses only those that are new. One stays for as long as a snapshot or a run
    // has it.
    private final Cache<VersionId, CatalogSnapshot.@Nullable FlowVersion> versions =
            Caffeine.newBuilder().weakValues().build();
    // Queued runs keep the revision that they began with, and there may be thousands of them.
    private final Cache<Long, CatalogSnapshot> earlier = Caffeine.newBuilder()
            .maximumSize(20)
            .expireAfterWrite(Duration.ofMinutes(1))
            .build();
    // Every change loads all models, classes and drafts, of which it has changed few.
    private final LoadingCache<JSON, JsonNode> parsed = Caffeine.newBuilder()
            .maximumWeight(MemoryBudget.HEAP.capacity() / 100)
            .weigher((JSON stored, JsonNode _) -> stored.data().length())
            .softValues()
            .build(stored -> Database.json(stored));
    private final Cache<JsonNode, StoredDefinition<Model>> readModels =
            Caffeine.newBuilder().weakKeys().build();
    private final Cache<JsonNode, StoredDefinition<ObjectClass>> readClasses =
            Caffeine.newBuilder().weakKeys().build();

    private final LoadingCache<CatalogSnapshot.FlowVersion, Long> sizes =
            Caffeine.newBuilder().weakKeys().build(version -> Sizes.of(version.flow()));
    private final LastingMemory memory = MemoryBudget.HEAP.lasting();

    private volatile CatalogSnapshot snapshot;

    Catalog(Database database, Cluster cluster) {
        this.database = database;
        cluster.onChange(Cluster.Topic.CATALOG, this::reload);
        snapshot = loadConsistently();
    }

    public CatalogSnapshot snapshot() {
        return snapshot;
    }

    private synchronized void reload() {
        snapshot = loadConsistently();
    }

    private CatalogSnapshot loadConsistently() {
        CatalogSnapshot loaded = database.transaction(sql -> {
            sql.execute("set transaction isolation level repeatable read");
            return load(sql);
        });
        memory.resize(loaded.flows().values().stream().mapToLong(sizes::get).sum());
        return loaded;
    }

    /** What was published at some time. A flow that has been deleted since is missing from it. */
    public CatalogSnapshot snapshot(long revision) {
        CatalogSnapshot now = snapshot;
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

    public CatalogSnapshot load(DSLContext sql) {
        return open(sql, latestRevision(sql), contents(sql));
    }

    /** For publishing, which reads every flow. The draft must not be altered. */
    public StoredFlow withCachedDraft(FlowsRecord row) {
        return StoredFlow.of(row, parsed.get(row.getDraft()));
    }

    /** Notes what is now published as the next revision, unless that is what the last one says. */
    public void keepRevision(DSLContext transaction) {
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
                sql.selectFrom(MODELS)
                        .orderBy(MODELS.NAME)
                        .fetch(row -> StoredDefinition.named(parsed.get(row.getDefinition()), row.getName())),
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
                        .fetch(row -> new VersionId(row.value1(), row.value2())),
                sql.selectFrom(ENV_VALUES)
                        .orderBy(ENV_VALUES.NAME)
                        .fetchMap(ENV_VALUES.NAME, row -> parsed.get(row.getValue())));
    }

    private CatalogSnapshot open(DSLContext sql, long revision, Contents contents) {
        List<Unreadable> unreadable = new ArrayList<>();
        NavigableMap<String, Model> models = new TreeMap<>();
        contents.models().stream()
                .map(json -> readModels
                        .get(
                                json,
                                _ -> StoredDefinition.read(
                                        BundlePart.MODEL,
                                        Model.class,
                                        json,
                                        json.path("name").stringValue("")))
                        .collectingInto(unreadable))
                .forEach(model -> models.put(model.name(), model));
        List<DataClass> classes = contents.classes().stream()
                .map(stored -> {
                    Map<String, String> columns = new HashMap<>();
                    stored.columns().forEachEntry((property, column) -> columns.put(property, column.stringValue()));
                    ObjectClass definition = readClasses
                            .get(
                                    stored.definition(),
                                    json -> StoredDefinition.read(
                                            BundlePart.CLASS, ObjectClass.class, json, stored.id()))
                            .collectingInto(unreadable);
                    return new DataClass(stored.id(), definition, columns, stored.owners());
                })
                .toList();
        NavigableMap<String, CatalogSnapshot.FlowVersion> flows = new TreeMap<>();
        contents.flows()
                .forEach(id -> find(sql, id)
                        .ifPresent(version -> flows.put(version.flow().name(), version)));
        flows.values()
                .forEach(version -> Optional.ofNullable(version.unreadable()).ifPresent(unreadable::add));
        var schema = new Schema(
                classes,
                unreadable.stream()
                        .filter(one -> one.part() == BundlePart.CLASS)
                        .toList());
        return new CatalogSnapshot(
                revision,
                models,
                schema,
                flows,
                List.copyOf(unreadable),
                new Env(requireNonNullElse(contents.env(), Map.of())));
    }

    public CatalogSnapshot.FlowVersion version(UUID flowId, int number) {
        return version(database.sql(), flowId, number);
    }

    public CatalogSnapshot.FlowVersion version(DSLContext sql, UUID flowId, int number) {
        return find(sql, new VersionId(flowId, number)).orElseThrow(() -> Failure.notFound("version", number));
    }

    private Optional<CatalogSnapshot.FlowVersion> find(DSLContext sql, VersionId id) {
        return Optional.ofNullable(versions.get(
                id,
                _ -> sql.select(FLOW_VERSIONS.DEFINITION, FLOWS.NAME)
                        .from(FLOW_VERSIONS)
                        .join(FLOWS)
                        .on(FLOWS.ID.eq(FLOW_VERSIONS.FLOW_ID))
                        .where(FLOW_VERSIONS.FLOW_ID.eq(id.flow()), FLOW_VERSIONS.VERSION.eq(id.number()))
                        .fetchOne(row -> StoredDefinition.flowVersion(
                                id.flow(), id.number(), Database.json(row.value1()), row.value2()))));
    }
}
