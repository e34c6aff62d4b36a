package dev.sluice.catalog;

import static dev.sluice.store.jooq.Tables.CLASSES;
import static dev.sluice.store.jooq.Tables.FLOWS;
import static dev.sluice.store.jooq.Tables.FLOW_VERSIONS;
import static dev.sluice.store.jooq.Tables.MODELS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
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
import dev.sluice.value.shape.ShapeWriter;
import dev.sluice.value.shape.Shapes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jooq.DSLContext;
import org.springframework.stereotype.Service;
import tools.jackson.databind.JsonNode;

/** What is published, kept in memory and loaded again when any server changes it. */
@Service
public class Catalog {
    private record VersionId(UUID flow, int number) {}

    private final Database database;
    // Versions never change, so a reload parses only those that are new.
    private final Cache<VersionId, Library.Version> versions =
            Caffeine.newBuilder().maximumSize(5_000).build();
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

    Library load(DSLContext sql) {
        NavigableMap<String, Model> models = new TreeMap<>();
        sql.fetch(MODELS)
                .forEach(
                        row -> models.put(row.getName(), Shapes.read(Model.class, Database.json(row.getDefinition()))));
        List<ClassTable> classes = sql.fetch(CLASSES).map(row -> {
            Map<String, String> columns = new HashMap<>();
            Database.json(row.getColumns())
                    .forEachEntry((property, column) -> columns.put(property, column.stringValue()));
            return new ClassTable(
                    row.getId(),
                    Shapes.read(ObjectClass.class, Database.json(row.getDefinition())),
                    columns,
                    row.getCreator());
        });
        NavigableMap<String, Library.Version> flows = new TreeMap<>();
        sql.select(FLOWS.NAME, FLOWS.ID, FLOWS.VERSION)
                .from(FLOWS)
                .where(FLOWS.VERSION.isNotNull())
                .fetch()
                .forEach(row -> flows.put(row.value1(), version(sql, row.value2(), row.value3())));
        return new Library(models, new Schema(classes), flows);
    }

    public Library.Version version(UUID flowId, int number) {
        return version(database.sql(), flowId, number);
    }

    private Library.Version version(DSLContext sql, UUID flowId, int number) {
        return versions.get(
                new VersionId(flowId, number),
                _ -> sql.select(FLOW_VERSIONS.DEFINITION)
                        .from(FLOW_VERSIONS)
                        .where(FLOW_VERSIONS.FLOW_ID.eq(flowId), FLOW_VERSIONS.VERSION.eq(number))
                        .fetchOptional(row -> new Library.Version(
                                flowId, number, Shapes.read(Flow.class, Database.json(row.value1()))))
                        .orElseThrow(() -> Failure.notFound("version", number)));
    }

    /** The part of the published bundle that the caller may open, in an order and a spelling that never vary. */
    public JsonNode export(User caller, Set<UUID> openFlows) {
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
