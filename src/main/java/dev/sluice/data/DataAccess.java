package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.sql.Dialect;
import dev.sluice.data.sql.SqlQuery;
import dev.sluice.data.sql.SqlResult;
import dev.sluice.data.sql.SqlRunner;
import dev.sluice.server.LongWork;
import dev.sluice.value.Failure;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.memory.Bytes;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads and writes for one caller: it puts their grants on each request to a store. */
record DataAccess(DataStore store, Grants grants, @Nullable UUID run, Consumer<List<Change>> onSaved)
        implements DataWriter, BulkReader {

    @Override
    public List<JsonNode> find(Query query) {
        return store.find(query, grants.readFilters(query, query.sortPaths()));
    }

    @Override
    public void forEachPage(Query query, BiConsumer<List<JsonNode>, ValueReader> reader) {
        Stream<DataClass> referenced = query.from().references().stream()
                .flatMap(reference -> grants.schema().find(reference.objectClass()).stream())
                .filter(grants::mayRead);
        Stream<DataClass> compared = classesOn(Stream.concat(query.filter().paths(), query.sortPaths()));
        List<DataClass> classes = Stream.concat(Stream.of(query.from()), Stream.concat(referenced, compared))
                .flatMap(read -> Stream.concat(
                        Stream.of(read),
                        classesOn(grants.allowing(read, Grant.Operation.READ).paths())))
                .distinct()
                .toList();
        try (var _ = LongWork.EXPORT.awaitTurnIn(query.from().database())) {
            store.inSnapshot(
                    classes,
                    snapshot ->
                            new BulkAccess(new DataAccess(snapshot, grants, run, onSaved)).forEachPage(query, reader));
        }
    }

    private Stream<DataClass> classesOn(Stream<PropertyPath> paths) {
        return paths.flatMap(path -> path.references().reversed().stream()).map(grants.schema()::target);
    }

    @Override
    public long count(Query query) {
        return store.count(query, grants.readFilters(query, Stream.empty()));
    }

    @Override
    public List<Aggregate.Group> aggregate(Query query, Aggregate aggregate) {
        List<Aggregate.Group> groups = store.aggregate(query, aggregate, grants.readFilters(query, aggregate.paths()));
        if (groups.size() > Aggregate.MAX_GROUPS)
            throw Failure.limit("There are more than %d groups. Narrow the filter.".formatted(Aggregate.MAX_GROUPS));
        return groups;
    }

    @Override
    public SqlResult query(SqlQuery query) {
        return new SqlRunner(new GrantedSqlSource(store.sqlSource(grants.readFilters()), grants)).run(query);
    }

    @Override
    public Dialect dialect(DataClass dataClass) {
        return store.sqlSource(DataStore.ReadFilters.NONE).dialect();
    }

    Passages passages(DataClass dataClass, Filter filter) {
        return FileStore.of(store)
                .passages(dataClass, filter, grants.readFilters(Query.of(dataClass, filter, 0), Stream.empty()));
    }

    @Override
    public FileContent content(DataClass dataClass, JsonNode file, @Nullable UUID staged) {
        FileContent stored = unloaded(dataClass, file, staged);
        return new FileContent(stored.name(), stored.mimeType(), FileContent.spooled(stored.content()));
    }

    /** Its bytes are read as they are asked for, so this is for outside a transaction. */
    FileContent unloaded(DataClass dataClass, JsonNode file, @Nullable UUID staged) {
        String id = ObjectClass.idOf(file);
        if (staged == null && find(Query.byIds(dataClass, List.of(id))).isEmpty()) throw FileStore.gone();
        FileStore files = FileStore.of(store);
        Bytes bytes = staged == null
                ? files.read(id)
                : dataClass.isBuiltIn()
                        ? files.readAttachment(staged, grants.user().id())
                        : files.readStaged(staged);
        return new FileContent(
                file.path("name").stringValue(), file.path("mimeType").stringValue(), bytes);
    }

    @Override
    public UUID stage(FileContent file) {
        return FileStore.of(store).stage(file.content(), run);
    }

    @Override
    public void lockValuesOf(DataClass dataClass, Property property) {
        store.lockValuesOf(dataClass, property);
    }

    @Override
    public List<Change> save(List<Write> writes, Instant now) {
        List<Change> changes = new BatchWriter(store, grants, now, run).save(writes, false);
        onSaved.accept(changes);
        return changes;
    }
}
