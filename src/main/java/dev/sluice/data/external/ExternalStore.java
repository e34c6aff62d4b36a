package dev.sluice.data.external;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import dev.sluice.data.Aggregate;
import dev.sluice.data.DataStore;
import dev.sluice.data.FileStore;
import dev.sluice.data.Query;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sql.Sql;
import dev.sluice.data.sql.SqlSource;
import dev.sluice.value.Json;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.memory.Memory;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * The classes on one connected database's tables. It writes only in a transaction that someone else commits. What is to be rolled back is never
 * sent, as that would fire triggers, use up sequences and take locks: it is staged here, and laid over what is read.
 */
public final class ExternalStore implements DataStore {
    private final DatabaseSession session;
    private final Schema schema;
    private final @Nullable StagedRows staged;
    private final ExternalReads reads;

    /** @param seconds a time limit, which counts where it is shorter than the database's own */
    public ExternalStore(DatabaseClient client, @Nullable ExternalTransaction transaction, int seconds, Schema schema) {
        this(
                new DatabaseSession(
                        transaction == null ? client : transaction.client(),
                        transaction,
                        Math.min(seconds, client.settings().timeoutSeconds())),
                schema,
                null);
    }

    private ExternalStore(DatabaseSession session, Schema schema, @Nullable StagedRows staged) {
        this.session = session;
        this.schema = schema;
        this.staged = staged;
        reads = new ExternalReads(session, schema, requireNonNullElseGet(staged, StagedRows::new));
    }

    @Override
    public Optional<String> whyReadOnly(DataClass dataClass) {
        DatabaseClient client = session.client();
        if (staged == null && !client.settings().writable())
            return Optional.of(
                    "%s can't be changed: the database %s is connected for reading only. An admin can make it writable."
                            .formatted(dataClass.name(), client.name()));
        return session.table(dataClass)
                .info()
                .whyReadOnly()
                .map(why -> "%s can't be changed: %s."
                        .formatted(
                                dataClass.name(),
                                why.replaceFirst("^it ", "its table ")
                                        .replaceFirst("^its storage", "its table's storage")));
    }

    @Override
    public boolean hasKey(DataClass dataClass) {
        return !session.table(dataClass).key().isEmpty();
    }

    @Override
    public List<String> keyColumns(DataClass dataClass) {
        return session.table(dataClass).info().key();
    }

    @Override
    public String expectedId(DataClass dataClass, JsonNode object) {
        List<JsonNode> key = session.table(dataClass).givenKey(object);
        return key.isEmpty() || key.contains(Json.NULL)
                ? ObjectClass.idOf(object)
                : MappedTable.id(key.stream().map(JsonNode::stringValue).toList());
    }

    @Override
    public Optional<FileStore> files() {
        return Optional.empty();
    }

    @Override
    public List<JsonNode> find(Query query, ReadFilters readable) {
        return new PageRead(reads, query, readable).objects();
    }

    @Override
    public Stream<Value> values(Query query, Property property, ReadFilters readable) {
        return reads.values(query, property, readable);
    }

    @Override
    public Optional<Stream<JsonNode>> objects(Query query, ReadFilters readable) {
        return Optional.of(reads.objects(query, readable));
    }

    @Override
    public long count(Query query, ReadFilters readable) {
        return reads.count(query, readable);
    }

    @Override
    public List<Aggregate.Group> aggregate(Query query, Aggregate aggregate, ReadFilters readable) {
        return new ExternalAggregate(reads, reads.row(query.from(), readable), aggregate).of(query);
    }

    @Override
    public SqlSource sqlSource(ReadFilters readable) {
        return new ExternalSqlSource(reads, readable);
    }

    @Override
    public List<Row> select(DataClass dataClass, Filter filter, List<Filter> tests, Lock lock) {
        boolean isWeaker = lock == Lock.FOR_UPDATE && session.client().address().isPostgres();
        return reads.select(
                dataClass,
                filter,
                tests,
                lock == Lock.NONE || staged != null ? "" : isWeaker ? " for no key update" : " for update");
    }

    /** A lock would need the right to change that table. Its foreign keys do this work, where it has any. */
    @Override
    public Set<String> lockAgainstDelete(DataClass dataClass, Filter filter) {
        try (var _ = Memory.scope();
                Stream<Value> found = values(
                        Query.of(dataClass, filter, 0), dataClass.definition().id(), ReadFilters.NONE)) {
            return found.map(Value::id).collect(Collectors.toSet());
        }
    }

    @Override
    public void lockValuesOf(DataClass dataClass, Property property) {
        transaction().lock(dataClass.id() + "/" + dataClass.propertyId(property));
    }

    @Override
    public boolean deferConstraints() {
        return false;
    }

    /** Those that the database itself has put off must not be met only at the commit, when the save has been reported. */
    @Override
    public void checkConstraints() {
        if (staged != null || !session.client().address().isPostgres()) return;
        var _ = session.explained(
                null,
                () -> session.with(connection -> {
                    session.execute(connection, Sql.of("set constraints all immediate"));
                    session.execute(connection, Sql.of("set constraints all deferred"));
                    return true;
                }));
    }

    @Override
    public List<String> insert(DataClass dataClass, List<JsonNode> objects, boolean restores) {
        return staged == null
                ? writer(dataClass).insert(objects, restores)
                : new StagedWriter(reads, dataClass).insert(objects, restores);
    }

    @Override
    public void update(DataClass dataClass, List<JsonNode> values) {
        if (staged == null) writer(dataClass).update(values);
        else new StagedWriter(reads, dataClass).update(values);
    }

    @Override
    public void delete(DataClass dataClass, List<String> ids) {
        if (staged == null) writer(dataClass).delete(ids);
        else new StagedWriter(reads, dataClass).delete(ids);
    }

    private TableWriter writer(DataClass dataClass) {
        var _ = transaction();
        return new TableWriter(session, session.table(dataClass));
    }

    private ExternalTransaction transaction() {
        return requireNonNull(
                session.transaction(), "a connected database is changed only in a transaction that was begun for it");
    }

    @Override
    public <T> T inTransaction(Function<DataStore, T> work) {
        if (staged == null) return transaction().nested(() -> work.apply(this));
        StagedRows tried = staged.copy();
        T result = work.apply(new ExternalStore(session, schema, tried));
        staged.replaceWith(tried);
        return result;
    }

    @Override
    public <T> T rolledBack(Function<DataStore, T> work) {
        return work.apply(new ExternalStore(session, schema, staged == null ? new StagedRows() : staged.copy()));
    }

    @Override
    public void inSnapshot(List<DataClass> classes, Consumer<DataStore> reader) {
        try (var snapshot = new ExternalTransaction(session.client())) {
            var inside = new DatabaseSession(session.client(), snapshot, session.seconds());
            var _ = inside.explained(
                    null,
                    () -> inside.with(connection -> {
                        inside.execute(
                                connection, Sql.of("set transaction isolation level repeatable read, read only"));
                        return true;
                    }));
            reader.accept(new ExternalStore(inside, schema, null));
        }
    }
}
