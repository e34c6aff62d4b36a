package dev.sluice.data.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.Aggregate;
import dev.sluice.data.DataStore;
import dev.sluice.data.FileStore;
import dev.sluice.data.PropertyGrants;
import dev.sluice.data.Query;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.sql.SqlSource;
import dev.sluice.server.Database;
import dev.sluice.server.ObjectLocks;
import dev.sluice.server.SizedReads;
import dev.sluice.server.SqlSession;
import dev.sluice.value.Json;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.memory.Memory;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.JSON;
import org.jooq.SQL;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** The classes in Sluice's own database. Opened on a run's transaction, its writes commit together with the run's journal entry. */
public final class PostgresStore implements DataStore {
    private final DSLContext sql;
    private final Schema schema;

    public PostgresStore(SqlSession session, Schema schema) {
        this.sql = session.sql();
        this.schema = schema;
    }

    @Override
    public Optional<FileStore> files() {
        return Optional.of(new PostgresFiles(sql, schema));
    }

    @Override
    public List<JsonNode> find(Query query, ReadFilters readable) {
        var row = new ObjectSql(query.from(), schema, readable);
        JsonNode after = query.after();
        Condition later = after == null
                ? DSL.noCondition()
                : DSL.condition(
                        "({0}, {1}) > (cast({2} as timestamptz), cast({3} as uuid))",
                        row.column(ObjectClass.CREATED_AT),
                        row.column(ObjectClass.ID),
                        DSL.val(after.path("createdAt").stringValue()),
                        DSL.val(ObjectClass.idOf(after)));
        // The page is picked first. In one select, PostgreSQL would turn every match into JSON before sorting.
        Condition wanted = row.readableAnd(query.filter()).and(later);
        PropertyGrants granted = readable.properties(query.from());
        List<Field<Boolean>> passes = new ObjectSql(query.from(), schema, ReadFilters.NONE).passes(granted.tests());
        java.util.function.LongFunction<SizedReads.Plan> first = limit -> row.plan(
                DSL.select(row.columns())
                        .select(passes)
                        .from(row.from())
                        .where(wanted)
                        .orderBy(row.order(query))
                        .offset(query.offset())
                        .limit(limit),
                passes);
        Function<org.jooq.Record, JsonNode> read = found -> {
            Row one = row.row(found, passes.size());
            return one.object().asObject().without(granted.refused(one.passes()));
        };
        long tooMany = SizedReads.SENT_AT_ONCE / row.bytesPerRow() + 1;
        return explained(() -> {
            if (query.limit() > tooMany) {
                Optional<List<JsonNode>> few = SizedReads.fetchIfFew(sql, first.apply(tooMany), read);
                if (few.isPresent()) return few.get();
                // Counting them is far quicker than sorting and measuring them, and decides most refusals and waits.
                long most = Math.min(query.limit(), Memory.account().possible() / row.bytesPerRow() + 1);
                Memory.await(row.bytesPerRow()
                        * sql.fetchCount(DSL.selectOne()
                                .from(row.from())
                                .where(wanted)
                                .offset(query.offset())
                                .limit(most)));
            }
            return SizedReads.fetch(sql, first.apply(query.limit()), read);
        });
    }

    @Override
    public Stream<Value> values(Query query, Property property, ReadFilters readable) {
        var row = new ObjectSql(query.from(), schema, readable);
        var select = sql.select(
                        row.column(ObjectClass.ID),
                        DSL.field("to_json({0})", JSON.class, row.value(PropertyPath.of(property))))
                .from(row.from())
                .where(row.readableAnd(query.filter()))
                .orderBy(row.order(query))
                .fetchSize(1_000);
        return explained(select::fetchLazy).stream()
                .map(found -> new Value(found.value1().toString(), value(found.value2(), PropertyPath.of(property))));
    }

    @Override
    public long count(Query query, ReadFilters readable) {
        var row = new ObjectSql(query.from(), schema, readable);
        return explained(() -> sql.fetchCount(row.from(), row.readableAnd(query.filter())));
    }

    @Override
    public List<Aggregate.Group> aggregate(Query query, Aggregate aggregate, ReadFilters readable) {
        var row = new ObjectSql(query.from(), schema, readable);
        PropertyPath of = requireNonNullElse(aggregate.property(), PropertyPath.of(ObjectClass.ID));
        PropertyPath by = aggregate.groupBy();
        Table<?> found = DSL.select(
                        (by == null ? DSL.field("null::text") : row.compared(by)).as("k"),
                        row.value(of).as("v"))
                .from(row.from())
                .where(row.readableAnd(query.filter()))
                .asTable("found");
        Field<Object> key = DSL.field("k");
        Field<JSON> figure = DSL.field("to_json({0})", JSON.class, figure(aggregate.function(), of));
        var select = by == null
                ? sql.select(DSL.inline(null, JSON.class), figure).from(found)
                : sql.select(DSL.field("to_json(k)", JSON.class), figure)
                        .from(found)
                        .groupBy(key)
                        .orderBy(ValueSql.ordered(key, by).asc().nullsLast(), key)
                        .limit(Aggregate.MAX_GROUPS + 1);
        boolean keepsType =
                aggregate.function() == Aggregate.Function.MIN || aggregate.function() == Aggregate.Function.MAX;
        return explained(() -> select.fetch(
                group -> new Aggregate.Group(value(group.value1(), by), value(group.value2(), keepsType ? of : null))));
    }

    @Override
    public SqlSource sqlSource(ReadFilters readable) {
        return new PostgresSqlSource(sql, schema, readable);
    }

    private static Field<Object> figure(Aggregate.Function function, PropertyPath of) {
        return switch (function) {
            case COUNT -> DSL.field("count(v)");
            case SUM -> DSL.field("coalesce(sum(v), 0)");
            case AVG -> DSL.field("trim_scale(avg(v))");
            // An array orders by its first item, so this finds the text whose folded form is first or last.
            case MIN, MAX ->
                ValueSql.isText(of.last().valueType())
                        ? DSL.field(
                                "(%s(array[{0}, v collate \"C\"]) filter (where v is not null))[2]".formatted(function),
                                ValueSql.ordered(DSL.field("v"), of))
                        : DSL.field("%s(v)".formatted(function));
        };
    }

    private static JsonNode value(@Nullable JSON stored, @Nullable PropertyPath property) {
        if (stored == null) return Json.NULL;
        return property == null ? Database.json(stored) : Tables.fromStored(property.last(), Database.json(stored));
    }

    @Override
    public List<Row> select(DataClass dataClass, Filter filter, List<Filter> tests, Lock lock) {
        var row = new ObjectSql(dataClass, schema, ReadFilters.NONE);
        List<Field<Boolean>> passes = row.passes(tests);
        var select = DSL.select(row.columns()).select(passes).from(row.from()).where(row.matches(filter));
        var locking = switch (lock) {
            case NONE -> select;
            case FOR_UPDATE -> select.orderBy(row.column(ObjectClass.ID)).forNoKeyUpdate();
            case FOR_DELETE -> select.orderBy(row.column(ObjectClass.ID)).forUpdate();
        };
        return explained(() -> SizedReads.fetch(sql, row.plan(locking, passes), found -> row.row(found, tests.size())));
    }

    @Override
    public Set<String> lockAgainstDelete(DataClass dataClass, Filter filter) {
        var row = new ObjectSql(dataClass, schema, ReadFilters.NONE);
        return explained(() -> sql.select(row.column(ObjectClass.ID))
                .from(row.from())
                .where(row.matches(filter))
                .forKeyShare()
                .fetchSet(found -> found.value1().toString()));
    }

    @Override
    public void lockValuesOf(DataClass dataClass, Property property) {
        ObjectLocks.enter(List.of(dataClass.id() + "/" + dataClass.propertyId(property)));
        execute(
                "select pg_advisory_xact_lock(?, ?)",
                dataClass.id().hashCode(),
                dataClass.propertyId(property).hashCode());
    }

    @Override
    public boolean deferConstraints() {
        execute("set constraints all deferred");
        return true;
    }

    @Override
    public void checkConstraints() {
        execute("set constraints all immediate");
    }

    @Override
    public List<String> insert(DataClass dataClass, List<JsonNode> objects, boolean restores) {
        List<Property> all = dataClass.allProperties();
        execute(
                "insert into {0} ({1}) select * from {2}",
                Tables.name(dataClass),
                DSL.list(all.stream()
                        .map(property -> Tables.column(dataClass, property))
                        .toList()),
                Tables.rows(dataClass, all, objects));
        return objects.stream().map(ObjectClass::idOf).toList();
    }

    /** One statement for each set of properties. */
    @Override
    public void update(DataClass dataClass, List<JsonNode> values) {
        var byProperties = values.stream().collect(Collectors.groupingBy(one -> Set.copyOf(one.propertyNames())));
        byProperties.forEach((names, alike) -> {
            List<Property> given = dataClass.allProperties().stream()
                    .filter(property -> names.contains(property.name()))
                    .toList();
            List<SQL> assignments = given.stream()
                    .filter(property -> !property.equals(ObjectClass.ID))
                    .map(property -> DSL.sql("{0} = r.{0}", Tables.column(dataClass, property)))
                    .toList();
            execute(
                    "update {0} t set {1} from {2} where t.id = r.id",
                    Tables.name(dataClass), DSL.list(assignments), Tables.rows(dataClass, given, alike));
        });
    }

    @Override
    public void delete(DataClass dataClass, List<String> ids) {
        var row = new ObjectSql(dataClass, schema, ReadFilters.NONE);
        explained(sql.deleteFrom(row.from()).where(row.matches(Filter.Test.in(ObjectClass.ID, ids)))::execute);
    }

    @Override
    public <T> T inTransaction(Function<DataStore, T> work) {
        return sql.transactionResult(transaction -> work.apply(on(transaction.dsl())));
    }

    @Override
    public <T> T rolledBack(Function<DataStore, T> work) {
        return Database.rolledBack(sql, transaction -> work.apply(on(transaction)));
    }

    @Override
    public void inSnapshot(List<DataClass> classes, Consumer<DataStore> reader) {
        sql.transaction(transaction -> {
            PostgresStore store = on(transaction.dsl());
            store.execute("set transaction isolation level repeatable read");
            // Locked before the snapshot is taken, as a table that is rewritten after that would look empty in it.
            store.execute(
                    "lock table {0} in access share mode",
                    DSL.list(classes.stream().map(Tables::name).toList()));
            reader.accept(store);
        });
    }

    private PostgresStore on(DSLContext transaction) {
        return new PostgresStore(new SqlSession(transaction), schema);
    }

    private void execute(String statement, Object... parts) {
        explained(() -> sql.execute(statement, parts));
    }

    private <T> T explained(Supplier<T> statement) {
        return ConstraintErrors.explained(schema, statement);
    }
}
