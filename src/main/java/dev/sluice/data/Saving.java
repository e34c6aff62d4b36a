package dev.sluice.data;

import static java.util.Objects.requireNonNull;

import dev.sluice.data.classes.ClassTable;
import dev.sluice.data.classes.Columns;
import dev.sluice.data.classes.Grant;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.store.Database;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.filter.Filter;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.JSON;
import org.jooq.Record2;
import org.jooq.SQL;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** One set of writes. It takes a fixed number of statements for each class, however many objects there are. */
final class Saving {
    private final DSLContext sql;
    private final Grants grants;
    private final Instant now;
    private final Map<String, JsonNode> before = new HashMap<>();
    private final Map<String, JsonNode> after = new HashMap<>();

    private final Map<String, UUID> bytesBefore = new HashMap<>();
    private final @Nullable UUID run;

    /** @param run keeps the content of the files that it deletes or replaces, so that it can be undone */
    Saving(DSLContext sql, Grants grants, Instant now, @Nullable UUID run) {
        this.run = run;
        this.sql = sql;
        this.grants = grants;
        this.now = now;
    }

    List<Change> save(List<Write> writes) {
        // Before anything else, or a unique clash would tell someone with no grant which values exist.
        each(Write.Create.class, writes, (table, _) -> requireMayCreate(table, grants));
        each(Write.Update.class, writes, (table, updates) -> lock(table, updates, Grant.Operation.UPDATE));
        each(Write.Delete.class, writes, (table, deletes) -> lock(table, deletes, Grant.Operation.DELETE));
        sql.execute("set constraints all deferred");

        each(Write.Delete.class, writes, this::delete);
        each(Write.Update.class, writes, this::update);
        each(Write.Create.class, writes, this::insert);

        each(Write.Update.class, writes, (table, updates) -> readBack(table, updates, Grant.Operation.UPDATE));
        each(Write.Create.class, writes, this::checkCreated);
        var references = new References(sql, grants);
        each(Write.class, writes, (table, ofTable) -> references.check(table, ofTable, before, after));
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
                (table, stored) -> {
                    var row = new Row(table, grants);
                    sql.selectOne()
                            .from(row.from())
                            .where(row.isOneOf(ids(stored)))
                            .orderBy(row.column(ObjectClass.ID))
                            .forNoKeyUpdate()
                            .execute();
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
        withContent.forEach(write -> files.attach(write.table(), write.id(), requireNonNull(write.content())));
    }

    static void requireMayCreate(ClassTable table, Grants grants) {
        if (grants.allowing(table, Grant.Operation.CREATE).equals(Filter.nothing()))
            throw forbidden(table, Grant.Operation.CREATE);
    }

    /** Classes are always taken in the same order, so that two saves don't wait for each other's locks. */
    private static <W extends Write> void each(
            Class<W> kind, List<Write> writes, BiConsumer<ClassTable, List<W>> action) {
        writes.stream()
                .filter(kind::isInstance)
                .map(kind::cast)
                .collect(Collectors.groupingBy(write -> write.table().id(), TreeMap::new, Collectors.toList()))
                .values()
                .forEach(ofTable -> action.accept(ofTable.getFirst().table(), ofTable));
    }

    private void lock(ClassTable table, List<? extends Write> writes, Grant.Operation operation) {
        var row = new Row(table, grants);
        var found = sql.select(row.whole(), isTrue(row.allows(operation)))
                .from(row.from())
                .where(row.isOneOf(ids(writes)), row.allows(operation).or(row.allows(Grant.Operation.READ)))
                .orderBy(row.column(ObjectClass.ID))
                .forUpdate()
                .fetch();
        keep(found, row, before, () -> forbidden(table, operation));
        for (Write write : writes)
            if (!before.containsKey(write.id())) throw Failure.notFound(table.name() + " with the id", write.id());
    }

    private void readBack(ClassTable table, List<? extends Write> writes, Grant.Operation operation) {
        var row = new Row(table, grants);
        var found = sql.select(row.whole(), isTrue(row.allows(operation)))
                .from(row.from())
                .where(row.isOneOf(ids(writes)))
                .fetch();
        keep(found, row, after, () -> notWithTheseValues(table, operation));
    }

    /** A new object is stored exactly as it was given, so only its grant has to be asked about. */
    private void checkCreated(ClassTable table, List<Write.Create> creates) {
        creates.forEach(create -> after.put(create.id(), create.object()));
        var row = new Row(table, grants);
        if (!grants.user().isAdmin()
                && sql.fetchExists(
                        row.from(),
                        row.isOneOf(ids(creates)),
                        isTrue(row.allows(Grant.Operation.CREATE)).isFalse())) {
            throw notWithTheseValues(table, Grant.Operation.CREATE);
        }
    }

    private static Failure notWithTheseValues(ClassTable table, Grant.Operation operation) {
        return Failure.permission("You may not %s a %s with these values.".formatted(operation, table.name()));
    }

    private static void keep(
            List<Record2<JSON, Boolean>> found, Row row, Map<String, JsonNode> into, Supplier<Failure> refusal) {
        for (Record2<JSON, Boolean> one : found) {
            if (!one.value2()) throw refusal.get();
            JsonNode object = row.object(one.value1());
            into.put(object.path("id").stringValue(), object);
        }
    }

    static Field<Boolean> isTrue(org.jooq.Condition condition) {
        return DSL.field("({0}) is true", Boolean.class, condition);
    }

    private void delete(ClassTable table, List<? extends Write> deletes) {
        var row = new Row(table, grants);
        sql.deleteFrom(row.from()).where(row.isOneOf(ids(deletes))).execute();
        if (table.isFile()) bytesBefore.putAll(new StoredFiles(sql).release(ids(deletes), run));
    }

    private void update(ClassTable table, List<Write.Update> updates) {
        var byProperties = updates.stream()
                .collect(Collectors.groupingBy(
                        update -> Set.copyOf(update.values().propertyNames())));
        byProperties.forEach((names, alike) -> {
            List<Property> changed = table.allProperties().stream()
                    .filter(property -> names.contains(property.name())
                            || List.of(ObjectClass.ID, ObjectClass.UPDATED_AT, ObjectClass.UPDATED_BY)
                                    .contains(property))
                    .toList();
            List<JsonNode> rows = alike.stream()
                    .<JsonNode>map(update -> Json.object()
                            .put("id", update.id())
                            .put("updatedAt", now.toString())
                            .put("updatedBy", grants.user().id().toString())
                            .setAll(update.values().asObject()))
                    .toList();
            List<SQL> assignments = changed.stream()
                    .skip(1)
                    .map(property -> DSL.sql("{0} = r.{0}", DSL.name(table.column(property))))
                    .toList();
            sql.execute(
                    "update {0} t set {1} from {2} where t.id = r.id",
                    table.table(), DSL.list(assignments), rows(table, changed, rows));
        });
    }

    private void insert(ClassTable table, List<Write.Create> creates) {
        List<Property> all = table.allProperties();
        sql.execute(
                "insert into {0} ({1}) select * from {2}",
                table.table(),
                DSL.list(all.stream()
                        .map(property -> DSL.name(table.column(property)))
                        .toList()),
                rows(table, all, creates.stream().map(Write.Create::object).toList()));
    }

    /** The objects as a table called r, sent as one parameter. */
    private static SQL rows(ClassTable table, List<Property> properties, List<JsonNode> objects) {
        ArrayNode rows = Json.array();
        for (JsonNode object : objects) {
            ObjectNode row = rows.addObject();
            properties.forEach(property -> row.set(
                    table.column(property),
                    Columns.toStored(property, object.path(property.name()).missingAs(Json.NULL))));
        }
        List<SQL> columns = properties.stream()
                .map(property ->
                        DSL.sql("{0} " + Columns.sqlType(property.valueType()), DSL.name(table.column(property))))
                .toList();
        return DSL.sql("json_to_recordset({0}) as r({1})", DSL.val(Database.json(rows)), DSL.list(columns));
    }

    private Change change(Write write) {
        UUID had = bytesBefore.get(write.id());
        return Change.between(
                write.table().name(),
                write.id(),
                before.getOrDefault(write.id(), Json.NULL),
                after.getOrDefault(write.id(), Json.NULL),
                had == null && write.content() == null ? null : new Change.Bytes(had, write.content()));
    }

    private static List<String> ids(List<? extends Write> writes) {
        return writes.stream().map(Write::id).toList();
    }

    private static Failure forbidden(ClassTable table, Grant.Operation operation) {
        return Failure.permission("You may not %s %s %s."
                .formatted(operation, operation == Grant.Operation.CREATE ? "a" : "this", table.name()));
    }
}
