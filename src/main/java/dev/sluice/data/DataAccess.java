package dev.sluice.data;

import static java.util.Objects.requireNonNullElse;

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
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.filter.Sort;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.JSON;
import org.jooq.OrderField;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Reads and writes for one caller, on one connection or pool. */
final class DataAccess implements Writes {
    private final DSLContext sql;
    private final Grants grants;

    private final Consumer<List<Change>> saved;

    private final @Nullable UUID run;

    DataAccess(DSLContext sql, Grants grants, @Nullable UUID run, Consumer<List<Change>> saved) {
        this.run = run;
        this.saved = saved;
        this.sql = sql;
        this.grants = grants;
    }

    @Override
    public List<JsonNode> find(Query query) {
        var row = new ObjectSql(query.from(), grants);
        List<OrderField<?>> order = new ArrayList<>();
        for (Sort.By key : query.sort().keys()) {
            Field<Object> value = ObjectSql.ordered(
                    row.compared(key.property()), key.property().last().valueType());
            order.add((key.descending() ? value.desc() : value.asc()).nullsLast());
        }
        query.filter()
                .leaves()
                .filter(Filter.Words.class::isInstance)
                .forEach(search -> order.add(row.rank((Filter.Words) search).desc()));
        order.addAll(List.of(row.column(ObjectClass.CREATED_AT), row.column(ObjectClass.ID)));
        JsonNode after = query.after();
        Condition later = after == null
                ? DSL.noCondition()
                : DSL.condition(
                        "({0}, {1}) > (cast({2} as timestamptz), cast({3} as uuid))",
                        row.column(ObjectClass.CREATED_AT),
                        row.column(ObjectClass.ID),
                        DSL.val(after.path("createdAt").stringValue()),
                        DSL.val(after.path("id").stringValue()));
        // The page is picked first. In one select, PostgreSQL would turn every match into JSON before sorting.
        Table<?> page = row.as(DSL.select(row.columns())
                .from(row.from())
                .where(matching(row, query), later)
                .orderBy(order)
                .offset(query.offset())
                .limit(query.limit()));
        return ConstraintErrors.explained(
                grants.schema(), () -> sql.select(row.whole()).from(page).fetch(found -> row.object(found.value1())));
    }

    @Override
    public long count(Query query) {
        var row = new ObjectSql(query.from(), grants);
        return ConstraintErrors.explained(grants.schema(), () -> sql.fetchCount(row.from(), matching(row, query)));
    }

    @Override
    public List<Aggregate.Group> aggregate(Query query, Aggregate aggregate) {
        var row = new ObjectSql(query.from(), grants);
        PropertyPath of = requireNonNullElse(aggregate.property(), PropertyPath.of(ObjectClass.ID));
        PropertyPath by = aggregate.groupBy();
        Table<?> found = DSL.select(
                        (by == null ? DSL.field("null::text") : row.compared(by)).as("k"),
                        row.value(of).as("v"))
                .from(row.from())
                .where(matching(row, query))
                .asTable("found");
        Field<Object> key = DSL.field("k");
        Field<JSON> figure = DSL.field(
                "to_json({0})",
                JSON.class, figure(aggregate.function(), of.last().valueType()));
        var select = by == null
                ? sql.select(DSL.inline(null, JSON.class), figure).from(found)
                : sql.select(DSL.field("to_json(k)", JSON.class), figure)
                        .from(found)
                        .groupBy(key)
                        .orderBy(
                                ObjectSql.ordered(key, by.last().valueType())
                                        .asc()
                                        .nullsLast(),
                                key)
                        .limit(Aggregate.MAX_GROUPS + 1);
        boolean keepsType =
                aggregate.function() == Aggregate.Function.MIN || aggregate.function() == Aggregate.Function.MAX;
        List<Aggregate.Group> groups = ConstraintErrors.explained(
                grants.schema(),
                () -> select.fetch(group ->
                        new Aggregate.Group(value(group.value1(), by), value(group.value2(), keepsType ? of : null))));
        if (groups.size() > Aggregate.MAX_GROUPS)
            throw Failure.limit("There are more than %d groups. Narrow the filter.".formatted(Aggregate.MAX_GROUPS));
        return groups;
    }

    private static Field<Object> figure(Aggregate.Function function, ValueType type) {
        Field<Object> value = DSL.field("v");
        return switch (function) {
            case COUNT -> DSL.field("count(v)");
            case SUM -> DSL.field("coalesce(sum(v), 0)");
            case AVG -> DSL.field("trim_scale(avg(v))");
            // An array orders by its first item, so this finds the text whose folded form is first or last.
            case MIN, MAX ->
                ObjectSql.isText(type)
                        ? DSL.field(
                                "(%s(array[{0}, v collate \"C\"]) filter (where v is not null))[2]".formatted(function),
                                ObjectSql.ordered(value, type))
                        : DSL.field("%s(v)".formatted(function));
        };
    }

    private static JsonNode value(@Nullable JSON stored, @Nullable PropertyPath property) {
        if (stored == null) return Json.NULL;
        return property == null ? Database.json(stored) : Columns.fromStored(property.last(), Database.json(stored));
    }

    private Condition matching(ObjectSql row, Query query) {
        if (!query.isLookUp()) grants.requireRead(query.from());
        return row.allows(Grant.Operation.READ).and(row.matches(query.filter()));
    }

    @Override
    public FileContent content(DataClass dataClass, JsonNode file, @Nullable UUID staged) {
        String id = file.path("id").stringValue();
        if (staged == null && find(Query.byIds(dataClass, List.of(id))).isEmpty()) throw StoredFiles.gone();
        var files = new StoredFiles(sql);
        return new FileContent(
                file.path("name").stringValue(),
                file.path("mimeType").stringValue(),
                staged == null
                        ? files.of(id)
                        : dataClass.isBuiltIn()
                                ? files.attached(staged, grants.user().id())
                                : files.staged(staged));
    }

    @Override
    public UUID stage(FileContent file) {
        return new StoredFiles(sql).stage(file.bytes(), run);
    }

    @Override
    public void lockValuesOf(DataClass dataClass, Property property) {
        ConstraintErrors.explained(
                grants.schema(),
                () -> sql.execute(
                        "select pg_advisory_xact_lock(?, ?)",
                        dataClass.id().hashCode(),
                        dataClass.column(property).hashCode()));
    }

    @Override
    public List<Change> save(List<Write> writes, Instant now) {
        List<Change> changes =
                ConstraintErrors.explained(grants.schema(), () -> new BatchWriter(sql, grants, now, run).save(writes));
        saved.accept(changes);
        return changes;
    }
}
