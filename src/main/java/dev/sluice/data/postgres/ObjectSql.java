package dev.sluice.data.postgres;

import dev.sluice.data.DataStore;
import dev.sluice.data.Query;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.ObjectClass;
import dev.sluice.data.classes.Property;
import dev.sluice.data.classes.Schema;
import dev.sluice.server.SizedReads;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.filter.Sort;
import dev.sluice.value.memory.Sizes;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.JSON;
import org.jooq.OrderField;
import org.jooq.Record1;
import org.jooq.SelectConditionStep;
import org.jooq.Table;
import org.jooq.impl.DSL;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** One object of a class in a statement: its table under an alias, and filters and sorts on it as SQL. */
final class ObjectSql {

    /** What an object takes besides its properties: itself, its id and times, and its place in a data source. */
    private static final int ROW_BYTES = Sizes.OBJECT + 260;

    private final DataClass dataClass;

    private final Schema schema;
    private final DataStore.ReadFilters readable;
    private final String alias;

    ObjectSql(DataClass dataClass, Schema schema, DataStore.ReadFilters readable) {
        this(dataClass, schema, readable, SizedReads.ROWS);
    }

    private ObjectSql(DataClass dataClass, Schema schema, DataStore.ReadFilters readable, String alias) {
        this.dataClass = dataClass;
        this.schema = schema;
        this.readable = readable;
        this.alias = alias;
    }

    Table<?> from() {
        return DSL.table(Tables.name(dataClass)).as(alias);
    }

    Field<Object> column(Typed property) {
        return DSL.field(DSL.name(alias, dataClass.propertyId(property)));
    }

    List<Field<Object>> columns() {
        return dataClass.allProperties().stream().map(this::column).toList();
    }

    List<Field<Boolean>> passes(List<Filter> tests) {
        return IntStream.range(0, tests.size())
                .mapToObj(i -> DSL.field("({0}) is true", Boolean.class, matches(tests.get(i)))
                        .as("passes" + i))
                .toList();
    }

    /** For reading rows that were selected with {@link #columns} and {@link #passes}. */
    SizedReads.Plan plan(org.jooq.Select<?> rows, List<Field<Boolean>> passes) {
        List<Field<Boolean>> more = passes.stream()
                .map(test -> DSL.field(test.getUnqualifiedName(), Boolean.class))
                .toList();
        List<Property> all = dataClass.allProperties();
        Stream<Field<Object>> texts = all.stream()
                .filter(property -> property.valueType().list()
                        || ValueSql.isText(property.valueType())
                        || property.type() == Type.JSON)
                .map(property -> DSL.field("{0}::text", column(property)));
        // Each item of a list is a value of its own.
        Field<?> bytes = all.stream()
                .filter(property -> property.valueType().list() && property.type() != Type.JSON)
                .<Field<?>>map(
                        list -> DSL.field("coalesce(cardinality({0}), 0) * %d".formatted(Sizes.TEXT / 2), column(list)))
                .reduce(SizedReads.bytesOf(texts), Field::plus);
        return new SizedReads.Plan(
                rows,
                Stream.<Field<?>>concat(Stream.of(asJson()), more.stream()).toList(),
                bytes,
                2,
                bytesPerRow());
    }

    /** Without the characters of its texts. */
    long bytesPerRow() {
        return ROW_BYTES + (long) dataClass.allProperties().size() * (Sizes.PROPERTY + Sizes.TEXT);
    }

    private Field<JSON> asJson() {
        return DSL.field("to_json(row({0}))", JSON.class, DSL.list(columns()));
    }

    DataStore.Row row(org.jooq.Record found, int tests) {
        Iterator<JsonNode> stored =
                Json.MAPPER.readTree(found.get(0, JSON.class).data()).iterator();
        ObjectNode object = Json.object();
        for (Property property : dataClass.allProperties())
            object.set(property.name(), Tables.fromStored(property, stored.next()));
        return new DataStore.Row(
                object,
                IntStream.rangeClosed(1, tests)
                        .mapToObj(test -> found.get(test, Boolean.class))
                        .toList());
    }

    Condition readableAnd(Filter filter) {
        return granted(readable.of(dataClass)).and(matches(filter));
    }

    /** A grant's own conditions see every object and property. */
    private Condition granted(Filter filter) {
        return new ObjectSql(dataClass, schema, DataStore.ReadFilters.NONE, alias).matches(filter);
    }

    /** Null for an object of which the caller doesn't have that property. */
    private Field<Object> ifGranted(Typed property, Field<Object> value) {
        return readable.properties(dataClass)
                .of(property)
                .map(filter -> DSL.field("case when {0} then {1} end", granted(filter), value))
                .orElse(value);
    }

    Condition matches(Filter filter) {
        return switch (filter) {
            case Filter.All all ->
                all.parts().isEmpty()
                        ? DSL.trueCondition()
                        : DSL.and(all.parts().stream().map(this::matches).toList());
            case Filter.Any any ->
                any.parts().isEmpty()
                        ? DSL.falseCondition()
                        : DSL.or(any.parts().stream().map(this::matches).toList());
            case Filter.Test test -> test.property().steps().size() == 1 ? passes(test) : passesBehindReference(test);
            case Filter.Words search -> hasWords(search);
        };
    }

    /** As a join, which PostgreSQL may start from either side. What holds of unset values is the opposite of a condition that needs one. */
    private Condition passesBehindReference(Filter.Test test) {
        if (test.op().takesValue() && test.values().isEmpty()) return DSL.falseCondition();
        PropertyPath path = test.property();
        Op op = switch (test.op()) {
            case NE -> Op.EQ;
            case IS_EMPTY -> Op.IS_NOT_EMPTY;
            default -> test.op();
        };
        ObjectSql target = target(path);
        Condition found = DSL.exists(
                behind(path, DSL.one()).and(target.matches(new Filter.Test(path.rest(), op, test.values()))));
        return op == test.op() ? found : found.not();
    }

    private Condition passes(Filter.Test test) {
        // An index on the column serves only a condition on the column itself.
        boolean usesColumn =
                !test.op().takesValue() || (test.op() == Op.EQ && test.values().equals(Set.of(Json.of(true))));
        return ValueSql.passes(usesColumn ? value(test.property()) : compared(test.property()), test);
    }

    /** Null where a reference on the way is unset, or leads to an object that the caller can't read or that the path leaves out. */
    Field<Object> value(PropertyPath path) {
        return value(path, UnaryOperator.identity());
    }

    /** The SQL equivalent of {@link PropertyPath#comparedIn}. */
    Field<Object> compared(PropertyPath path) {
        return value(path, column -> path.isFlag() ? DSL.field("coalesce({0}, false)", column) : column);
    }

    private Field<Object> value(PropertyPath path, UnaryOperator<Field<Object>> last) {
        Typed first = path.steps().getFirst();
        if (path.steps().size() == 1) return ifGranted(first, last.apply(column(first)));
        return DSL.field(behind(path, target(path).value(path.rest(), last)));
    }

    private ObjectSql target(PropertyPath path) {
        return new ObjectSql(schema.target(path.steps().getFirst()), schema, readable, alias + "r");
    }

    /** Selects from the object that the path's first reference leads to. */
    private <T> SelectConditionStep<Record1<T>> behind(PropertyPath path, Field<T> selected) {
        Typed first = path.steps().getFirst();
        ObjectSql target = target(path);
        return DSL.select(selected)
                .from(target.from())
                .where(target.column(ObjectClass.ID).eq(ifGranted(first, column(first))))
                .and(target.readableAnd(path.targetFilters().getFirst()));
    }

    private Condition hasWords(Filter.Words search) {
        List<Condition> eachWord = search.words().stream()
                .map(word -> DSL.or(search.properties().stream()
                        .map(property -> DSL.condition("{0} @@ {1}", wordsIn(property), query(word, search.match())))
                        .toList()))
                .toList();
        return eachWord.isEmpty() || search.properties().isEmpty() ? DSL.falseCondition() : DSL.and(eachWord);
    }

    /** By the sort, then the best match of a search, then creation. */
    List<OrderField<?>> order(Query query) {
        List<OrderField<?>> order = new ArrayList<>();
        for (Sort.By key : query.sort().keys()) {
            Field<Object> value = ValueSql.ordered(compared(key.property()), key.property());
            order.add((key.descending() ? value.desc() : value.asc()).nullsLast());
        }
        for (Filter leaf : query.filter().leaves().toList()) {
            if (!(leaf instanceof Filter.Words search)) continue;
            // Whole words count first, also where their starts are enough.
            Stream.of(Filter.Words.Match.WHOLE_WORDS, search.match())
                    .distinct()
                    .forEach(match -> order.add(rank(search, match).desc()));
        }
        order.addAll(List.of(column(ObjectClass.CREATED_AT), column(ObjectClass.ID)));
        return order;
    }

    private Field<Object> rank(Filter.Words search, Filter.Words.Match match) {
        Field<Object> words = search.properties().stream()
                .map(property -> DSL.field("coalesce({0}, '')", wordsIn(property)))
                .reduce((a, b) -> DSL.field("{0} || {1}", a, b))
                .orElseThrow();
        // The 1 favours a short text over a long one with the same matches.
        return DSL.field("ts_rank({0}, (select {1}), 1)", words, query(String.join(" ", search.words()), match));
    }

    private Field<Object> wordsIn(Typed property) {
        return ifGranted(property, DSL.field(DSL.name(alias, Tables.wordsColumn(dataClass.propertyId(property)))));
    }

    private static Field<Object> query(String words, Filter.Words.Match match) {
        return DSL.field(
                switch (match) {
                    case WHOLE_WORDS -> "plainto_tsquery('simple', {0})";
                    case STARTS_OF_WORDS -> "to_tsquery('simple', quote_literal({0}) || ':*')";
                },
                Tables.words(DSL.val(words)));
    }
}
