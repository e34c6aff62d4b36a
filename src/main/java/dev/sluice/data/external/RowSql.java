package dev.sluice.data.external;

import dev.sluice.data.DataStore;
import dev.sluice.data.PropertyGrants;
import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Schema;
import dev.sluice.data.external.ColumnInfo.Kind;
import dev.sluice.data.sql.Sql;
import dev.sluice.value.Failure;
import dev.sluice.value.Typed;
import dev.sluice.value.filter.Filter;
import dev.sluice.value.filter.Op;
import dev.sluice.value.filter.PropertyPath;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;

/** One object of a class in a statement: its rows under an alias, and filters on it as SQL. */
final class RowSql {
    static final Sql TRUE = Sql.of("1 = 1");
    static final Sql FALSE = Sql.of("1 = 0");

    private final DatabaseSession session;
    private final Schema schema;
    private final StagedRows staged;
    private final MappedTable table;
    private final DataStore.ReadFilters readable;
    private final String alias;
    private final TextSql texts;

    RowSql(
            DatabaseSession session,
            Schema schema,
            StagedRows staged,
            DataClass dataClass,
            DataStore.ReadFilters readable) {
        this(session, schema, staged, session.table(dataClass), readable, "t");
    }

    private RowSql(
            DatabaseSession session,
            Schema schema,
            StagedRows staged,
            MappedTable table,
            DataStore.ReadFilters readable,
            String alias) {
        this.session = session;
        this.schema = schema;
        this.staged = staged;
        this.table = table;
        this.readable = readable;
        this.alias = alias;
        texts = new TextSql(session.client().server());
    }

    MappedTable table() {
        return table;
    }

    String alias() {
        return alias;
    }

    TextSql texts() {
        return texts;
    }

    KeySql key() {
        return new KeySql(table, texts, alias);
    }

    PropertyGrants grantedProperties() {
        return readable.properties(table.dataClass());
    }

    /** A SELECT of the stored rows, and another of the staged ones if there are any. Each has the condition, so that indexes serve the first. */
    List<Sql> selects(Sql columns, Sql where) {
        Set<String> replaced = staged.ids(table.dataClass());
        Sql stored = select(
                columns, table.name(), replaced.isEmpty() ? where : and(List.of(where, not(key().isAmong(replaced)))));
        return staged.table(table)
                .map(rows -> List.of(stored, select(columns, rows, where)))
                .orElse(List.of(stored));
    }

    Sql select(Sql columns, Sql where) {
        return Sql.join(" union all ", selects(columns, where));
    }

    private Sql select(Sql columns, Sql from, Sql where) {
        return Sql.format("select {} from {} " + alias + " where {}", columns, from, where);
    }

    Sql readableAnd(Filter filter) {
        return and(List.of(granted(readable.of(table.dataClass())), matches(filter)));
    }

    /** A grant's own conditions see every object and property. */
    Sql granted(Filter filter) {
        return new RowSql(session, schema, staged, table, DataStore.ReadFilters.NONE, alias).matches(filter);
    }

    Sql matches(Filter filter) {
        return switch (filter) {
            case Filter.All all -> and(all.parts().stream().map(this::matches).toList());
            case Filter.Any any -> or(any.parts().stream().map(this::matches).toList());
            case Filter.Test test -> passes(test);
            case Filter.Words search ->
                search.words().isEmpty()
                        ? FALSE
                        : and(search.words().stream()
                                .map(word -> or(search.properties().stream()
                                        .map(property ->
                                                texts.hasWord(value(PropertyPath.of(property)), word, search.match()))
                                        .toList()))
                                .toList());
        };
    }

    static Sql and(List<Sql> parts) {
        return joined(" and ", parts, TRUE, FALSE);
    }

    static Sql or(List<Sql> parts) {
        return joined(" or ", parts, FALSE, TRUE);
    }

    private static Sql joined(String operator, List<Sql> parts, Sql neutral, Sql deciding) {
        List<Sql> left = parts.stream().filter(part -> !part.equals(neutral)).toList();
        if (left.contains(deciding)) return deciding;
        return left.isEmpty()
                ? neutral
                : left.size() == 1 ? left.getFirst() : Sql.format("({})", Sql.join(operator, left));
    }

    private static Sql not(Sql condition) {
        return Sql.format("({}) is not true", condition);
    }

    /** What holds of unset values is the opposite of a condition that needs a value, and that one can be a join. */
    private Sql passes(Filter.Test test) {
        if (test.op().takesValue() && test.values().isEmpty()) return FALSE;
        return switch (test.op()) {
            case NE -> not(has(test.property(), 0, Op.EQ, test.values()));
            case IS_EMPTY ->
                isPlain(test.property())
                                && !PropertySql.isTextOrJson(test.property().last())
                        ? Sql.format("{} is null", own(test.property().last()))
                        : not(has(test.property(), 0, Op.IS_NOT_EMPTY, test.values()));
            default -> has(test.property(), 0, test.op(), test.values());
        };
    }

    /** Whether the path is one of its own columns, as it is stored. */
    boolean isPlain(PropertyPath path) {
        return path.steps().size() == 1
                && grantedProperties().of(path.last()).isEmpty()
                && table.column(path.last()).isPresent();
    }

    private Sql has(PropertyPath path, int step, Op op, Set<JsonNode> values) {
        Typed property = path.steps().get(step);
        Sql shown = grantedProperties().of(property).map(this::granted).orElse(TRUE);
        if (step == path.steps().size() - 1)
            return and(List.of(shown, new PropertySql(key(), property).holds(op, values)));
        RowSql target = target(property);
        Sql wanted = and(List.of(target.isReachedBy(path, step), target.has(path, step + 1, op, values)));
        if (wanted.equals(FALSE)) return FALSE;
        List<Sql> found = new ArrayList<>(List.of(Sql.format(
                "exists ({})",
                target.selects(Sql.of("1"), and(List.of(leadsTo(property, target), wanted)))
                        .getFirst())));
        // Without the outer row in it, the staged rows are gone through only once.
        target.selects(target.onlyKey().value(target.alias), wanted).stream()
                .skip(1)
                .forEach(ids -> found.add(Sql.format("{} in ({})", own(property), ids)));
        return and(List.of(shown, or(found)));
    }

    /** Whether that step of the path may lead to this object. */
    private Sql isReachedBy(PropertyPath path, int step) {
        return readableAnd(path.targetFilters().get(step));
    }

    private RowSql target(Typed reference) {
        return new RowSql(session, schema, staged, session.table(schema.target(reference)), readable, alias + "r");
    }

    private MappedColumn onlyKey() {
        if (table.key().size() != 1)
            throw Failure.configuration(
                    "A reference can't lead to %s, as the primary key of its table is not one column."
                            .formatted(table.dataClass().name()));
        return table.key().getFirst();
    }

    private Sql leadsTo(Typed reference, RowSql target) {
        MappedColumn from = table.column(reference).orElseThrow();
        MappedColumn to = target.onlyKey();
        if (from.kind() == to.kind()
                ? from.kind() != Kind.OTHER && from.kind() != Kind.ENUM
                : from.isNumber() && to.isNumber()) return Sql.format("{} = {}", to.raw(target.alias), from.raw(alias));
        return Sql.format("{} = {}", texts.exact(to.value(target.alias)), texts.exact(from.value(alias)));
    }

    private Sql own(Typed property) {
        return new PropertySql(key(), property).value();
    }

    /** Null where a reference on the way is unset or leads to an object that the caller can't read, and where a property is not granted. */
    Sql value(PropertyPath path) {
        return value(path, 0, UnaryOperator.identity());
    }

    /** The SQL equivalent of {@link PropertyPath#comparedIn}. */
    Sql compared(PropertyPath path) {
        return value(path, 0, path.isFlag() ? PropertySql::asFlag : UnaryOperator.identity());
    }

    private Sql value(PropertyPath path, int step, UnaryOperator<Sql> last) {
        Typed property = path.steps().get(step);
        Sql value;
        if (step == path.steps().size() - 1) value = last.apply(own(property));
        else {
            RowSql target = target(property);
            Sql where = and(List.of(leadsTo(property, target), target.isReachedBy(path, step)));
            // Each by itself, as MySQL lets no part of a union see the outer row.
            value = Sql.format(
                    "coalesce({})",
                    Sql.join(
                            ", ",
                            target.selects(target.value(path, step + 1, last), where).stream()
                                    .map(select -> Sql.format("({})", select))
                                    .toList()));
        }
        return grantedProperties().of(property).isEmpty()
                ? value
                : Sql.format(
                        "case when {} then {} end",
                        granted(grantedProperties().of(property).orElseThrow()),
                        value);
    }

    /** The column that a path ends in. Empty for an id that is not one column. */
    Optional<MappedColumn> columnAt(PropertyPath path) {
        MappedTable last = path.steps().size() == 1
                ? table
                : session.table(schema.target(path.references().getLast()));
        return last.column(path.last());
    }
}
