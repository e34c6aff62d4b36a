package dev.sluice.data;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.Columns;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.Filter;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.SQL;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** One set of writes. It takes a fixed number of statements for each class, however many objects there are. */
final class BatchWriter {
    private final DSLContext sql;
    private final Grants grants;
    private final Instant now;
    private final Map<String, JsonNode> before = new HashMap<>();
    private final Map<String, JsonNode> after = new HashMap<>();

    private final Set<String> unreadable = new HashSet<>();
    private final Map<String, UUID> bytesBefore = new HashMap<>();
    private final @Nullable UUID run;

    /** @param run keeps the content of the files that it deletes or replaces, so that it can be undone */
    BatchWriter(DSLContext sql, Grants grants, Instant now, @Nullable UUID run) {
        this.run = run;
        this.sql = sql;
        this.grants = grants;
        this.now = now;
    }

    List<Change> save(List<Write> writes) {
        // Before anything else, or a unique clash would tell someone with no grant which values exist.
        each(Write.Create.class, writes, (dataClass, _) -> requireMayCreate(dataClass, grants));
        each(Write.Update.class, writes, (dataClass, updates) -> lock(dataClass, updates, Grant.Operation.UPDATE));
        each(Write.Delete.class, writes, (dataClass, deletes) -> lock(dataClass, deletes, Grant.Operation.DELETE));
        Conflicts.refuse(writes.stream()
                .flatMap(
                        write -> Conflicts.of(
                                write, before.getOrDefault(write.id(), Json.NULL), !unreadable.contains(write.id()))
                                .stream())
                .toList());
        sql.execute("set constraints all deferred");

        each(Write.Delete.class, writes, this::delete);
        each(Write.Update.class, writes, this::update);
        each(Write.Create.class, writes, this::insert);

        each(Write.Update.class, writes, (dataClass, updates) -> readBack(dataClass, updates, Grant.Operation.UPDATE));
        each(Write.Create.class, writes, this::checkCreated);
        var references = new References(sql, grants);
        each(Write.class, writes, (dataClass, ofTable) -> references.check(dataClass, ofTable, before, after));
        sql.execute("set constraints all immediate");
        attach(writes);
        return writes.stream().map(this::change).toList();
    }

    /** Puts changes in place that have passed every check once, stamps and all. The transaction must be rolled back. */
    List<Change> restore(List<Change> changes) {
        List<Write> writes = changes.stream()
                .map(change -> {
                    Write write = change.write(grants.schema().get(change.objectClass()));
                    if (write instanceof Write.Update update)
                        Stream.of("updatedAt", "updatedBy")
                                .forEach(stamp -> update.values()
                                        .set()
                                        .asObject()
                                        .set(stamp, change.after().get(stamp)));
                    return write;
                })
                .toList();
        // In the order of every save, or a real run could lose a deadlock to a rehearsal.
        each(
                Write.class,
                writes.stream()
                        .filter(write -> !(write instanceof Write.Create))
                        .toList(),
                (dataClass, stored) -> {
                    var row = new ObjectSql(dataClass, grants);
                    sql.select(row.whole())
                            .from(row.from())
                            .where(row.isOneOf(ids(stored)))
                            .orderBy(row.column(ObjectClass.ID))
                            .forNoKeyUpdate()
                            .fetch(found -> row.object(found.value1()))
                            .forEach(object -> before.put(object.path("id").stringValue(), object));
                });
        sql.execute("set constraints all deferred");
        each(Write.Delete.class, writes, this::delete);
        // They may have been committed meanwhile, by the rehearsal that started this one.
        each(Write.Create.class, writes, this::delete);
        each(Write.Update.class, writes, this::update);
        each(Write.Create.class, writes, this::insert);
        attach(writes);
        return changes;
    }

    private void attach(List<Write> writes) {
        var files = new StoredFiles(sql);
        List<Write> withContent =
                writes.stream().filter(write -> write.content() != null).toList();
        bytesBefore.putAll(files.release(ids(withContent), run));
        withContent.forEach(write -> files.attach(write.dataClass(), write.id(), requireNonNull(write.content())));
    }

    static void requireMayCreate(DataClass dataClass, Grants grants) {
        if (grants.allowing(dataClass, Grant.Operation.CREATE).equals(Filter.nothing()))
            throw forbidden(dataClass, Grant.Operation.CREATE);
    }

    /** Classes are always taken in the same order, so that two saves don't wait for each other's locks. */
    private static <W extends Write> void each(
            Class<W> kind, List<Write> writes, BiConsumer<DataClass, List<W>> action) {
        writes.stream()
                .filter(kind::isInstance)
                .map(kind::cast)
                .collect(Collectors.groupingBy(write -> write.dataClass().id(), TreeMap::new, Collectors.toList()))
                .values()
                .forEach(ofTable -> action.accept(ofTable.getFirst().dataClass(), ofTable));
    }

    private void lock(DataClass dataClass, List<? extends Write> writes, Grant.Operation operation) {
        var row = new ObjectSql(dataClass, grants);
        var select = sql.select(row.whole(), isTrue(row.allows(operation)), isTrue(row.allows(Grant.Operation.READ)))
                .from(row.from())
                .where(row.isOneOf(ids(writes)), row.allows(operation).or(row.allows(Grant.Operation.READ)))
                .orderBy(row.column(ObjectClass.ID));
        // The stronger lock would also stop new references to it, and two saves could then wait for each other.
        for (var found : operation == Grant.Operation.DELETE ? select.forUpdate() : select.forNoKeyUpdate()) {
            if (!found.value2()) throw forbidden(dataClass, operation);
            JsonNode object = row.object(found.value1());
            before.put(object.path("id").stringValue(), object);
            if (!found.value3()) unreadable.add(object.path("id").stringValue());
        }
        for (Write write : writes)
            if (!before.containsKey(write.id())) throw Failure.notFound(dataClass.name() + " with the id", write.id());
    }

    private void readBack(DataClass dataClass, List<? extends Write> writes, Grant.Operation operation) {
        var row = new ObjectSql(dataClass, grants);
        var found = sql.select(row.whole(), isTrue(row.allows(operation)))
                .from(row.from())
                .where(row.isOneOf(ids(writes)))
                .fetch();
        for (var one : found) {
            if (!one.value2()) throw notWithTheseValues(dataClass, operation);
            JsonNode object = row.object(one.value1());
            after.put(object.path("id").stringValue(), object);
        }
    }

    /** A new object is stored exactly as it was given, so only its grant has to be asked about. */
    private void checkCreated(DataClass dataClass, List<Write.Create> creates) {
        creates.forEach(create -> after.put(create.id(), create.object()));
        var row = new ObjectSql(dataClass, grants);
        if (!grants.user().isAdmin()
                && sql.fetchExists(
                        row.from(),
                        row.isOneOf(ids(creates)),
                        isTrue(row.allows(Grant.Operation.CREATE)).isFalse())) {
            throw notWithTheseValues(dataClass, Grant.Operation.CREATE);
        }
    }

    private static Failure notWithTheseValues(DataClass dataClass, Grant.Operation operation) {
        return Failure.permission("You may not %s a %s with these values.".formatted(operation, dataClass.name()));
    }

    static Field<Boolean> isTrue(org.jooq.Condition condition) {
        return DSL.field("({0}) is true", Boolean.class, condition);
    }

    private void delete(DataClass dataClass, List<? extends Write> deletes) {
        var row = new ObjectSql(dataClass, grants);
        sql.deleteFrom(row.from()).where(row.isOneOf(ids(deletes))).execute();
        if (dataClass.isFile()) bytesBefore.putAll(new StoredFiles(sql).release(ids(deletes), run));
    }

    private void update(DataClass dataClass, List<Write.Update> updates) {
        var byProperties = updates.stream()
                .map(this::values)
                .collect(Collectors.groupingBy(values -> Set.copyOf(values.propertyNames())));
        byProperties.forEach((names, alike) -> {
            List<Property> changed = dataClass.allProperties().stream()
                    .filter(property -> names.contains(property.name()))
                    .toList();
            List<SQL> assignments = changed.stream()
                    .skip(1)
                    .map(property -> DSL.sql("{0} = r.{0}", DSL.name(dataClass.column(property))))
                    .toList();
            sql.execute(
                    "update {0} t set {1} from {2} where t.id = r.id",
                    dataClass.table(), DSL.list(assignments), rows(dataClass, changed, alike));
        });
    }

    /** With its id and stamps. The object is locked, so an amount is added to what is really stored. */
    private JsonNode values(Write.Update update) {
        ObjectNode values = update.values().on(before.getOrDefault(update.id(), Json.NULL));
        for (String name : update.values().added().propertyNames())
            values.set(name, update.dataClass().writable(name).accept(values.get(name), ValueType.Spelling.EXACT));
        return Json.object()
                .put("id", update.id())
                .put("updatedAt", now.toString())
                .put("updatedBy", grants.user().id().toString())
                .setAll(values);
    }

    private void insert(DataClass dataClass, List<Write.Create> creates) {
        List<Property> all = dataClass.allProperties();
        sql.execute(
                "insert into {0} ({1}) select * from {2}",
                dataClass.table(),
                DSL.list(all.stream()
                        .map(property -> DSL.name(dataClass.column(property)))
                        .toList()),
                rows(dataClass, all, creates.stream().map(Write.Create::object).toList()));
    }

    /** The objects as a table called r, sent as one parameter. */
    private static SQL rows(DataClass dataClass, List<Property> properties, List<JsonNode> objects) {
        ArrayNode rows = Json.array();
        for (JsonNode object : objects) {
            ObjectNode row = rows.addObject();
            properties.forEach(property -> row.set(
                    dataClass.column(property),
                    Columns.toStored(property, object.path(property.name()).missingAs(Json.NULL))));
        }
        List<SQL> columns = properties.stream()
                .map(property ->
                        DSL.sql("{0} " + Columns.sqlType(property.valueType()), DSL.name(dataClass.column(property))))
                .toList();
        return DSL.sql("json_to_recordset({0}) as r({1})", DSL.val(Database.json(rows)), DSL.list(columns));
    }

    private Change change(Write write) {
        UUID had = bytesBefore.get(write.id());
        return Change.between(
                        write.dataClass().name(),
                        write.id(),
                        before.getOrDefault(write.id(), Json.NULL),
                        after.getOrDefault(write.id(), Json.NULL),
                        had == null && write.content() == null ? null : new Change.Bytes(had, write.content()))
                .adding(
                        write instanceof Write.Update update
                                ? update.values().added().propertyNames()
                                : List.of());
    }

    private static List<String> ids(List<? extends Write> writes) {
        return writes.stream().map(Write::id).toList();
    }

    private static Failure forbidden(DataClass dataClass, Grant.Operation operation) {
        return Failure.permission("You may not %s %s %s."
                .formatted(operation, operation == Grant.Operation.CREATE ? "a" : "this", dataClass.name()));
    }
}
