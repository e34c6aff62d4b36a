package dev.sluice.data.external;

import dev.sluice.data.sql.Sql;
import dev.sluice.value.Type;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.filter.Sort;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/** The order of a query's rows: by its sort, and then by the key. Without a key it goes by every column, so that pages don't overlap. */
final class RowOrder {
    private record By(Sql value, boolean descending, boolean nullable) {}

    private final RowSql row;
    private final List<By> keys = new ArrayList<>();
    private Sql isSet = RowSql.TRUE;

    RowOrder(RowSql row, Sort sort) {
        this.row = row;
        for (Sort.By key : sort.keys()) add(key);
        row.key().order().forEach(part -> keys.add(new By(part, false, false)));
        if (!row.table().key().isEmpty()) return;
        for (MappedColumn column : row.table().columns()) {
            Sql value = row.value(PropertyPath.of(column.property()));
            boolean isText = PropertySql.isTextOrJson(column.property());
            keys.add(new By(isText ? row.texts().exact(value) : value, false, false));
        }
    }

    private void add(Sort.By key) {
        PropertyPath path = key.property();
        if (path.steps().size() == 1 && path.last().name().equals("id")) {
            row.key().order().forEach(part -> keys.add(new By(part, key.descending(), false)));
            return;
        }
        Optional<MappedColumn> column = row.columnAt(path);
        Sql value = row.compared(path);
        boolean isPlain = row.isPlain(path);
        boolean nullable = !isPlain || (column.orElseThrow().column().nullable() && !path.isFlag());
        boolean isKeyText = path.last().type() == Type.REFERENCE
                && column.filter(MappedColumn::isNumber).isEmpty();
        if (PropertySql.isText(path.last())) value = row.texts().folded(value);
        else if (isKeyText) value = row.texts().exact(value);
        else if (keys.isEmpty()
                && isPlain
                && nullable
                && needsWordOnNulls(key.descending())
                && row.table().info().isIndexed(column.orElseThrow().column().name()))
            isSet = Sql.format("{} is not null", value);
        keys.add(new By(value, key.descending(), nullable));
    }

    /** Unset values come last. PostgreSQL puts them there when it ascends, and MySQL when it descends. */
    private boolean needsWordOnNulls(boolean descending) {
        return descending == row.texts().isPostgres();
    }

    /** Whether an index has the first rows in this order, but only if those without a value are left out. */
    boolean isQuickerWithoutUnset() {
        return !isSet.equals(RowSql.TRUE);
    }

    /** @param limit negative for none */
    Sql select(List<Sql> columns, Sql where, long offset, long limit, boolean withoutUnset) {
        Sql wanted = withoutUnset ? RowSql.and(List.of(where, isSet)) : where;
        Sql order = orderBy(i -> keys.get(i).value(), withoutUnset);
        List<Sql> alone = row.selects(Sql.join(", ", columns), wanted);
        if (alone.size() == 1) return Sql.format("{}{}{}", alone.getFirst(), order, page(offset, limit));
        List<Sql> named = new ArrayList<>();
        for (Sql column : columns) named.add(Sql.format("{} as v" + named.size(), column));
        for (int i = 0; i < keys.size(); i++)
            named.add(Sql.format("{} as s" + i, keys.get(i).value()));
        Sql first = limit < 0 ? Sql.EMPTY : Sql.format("{}{}", order, page(0, offset + limit));
        List<Sql> parts = row.selects(Sql.join(", ", named), wanted).stream()
                .map(part -> Sql.format("({}{})", part, first))
                .toList();
        return Sql.format(
                "select * from ({}) u{}{}",
                Sql.join(" union all ", parts),
                orderBy(i -> Sql.of("s" + i), withoutUnset),
                page(offset, limit));
    }

    private Sql orderBy(IntFunction<Sql> value, boolean withoutUnset) {
        List<Sql> parts = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            By key = keys.get(i);
            boolean saysSo = key.nullable() && needsWordOnNulls(key.descending()) && !(withoutUnset && i == 0);
            if (saysSo && !row.texts().isPostgres()) parts.add(Sql.format("{} is null", value.apply(i)));
            parts.add(Sql.format(key.descending() ? saysSo ? "{} desc nulls last" : "{} desc" : "{}", value.apply(i)));
        }
        return parts.isEmpty() ? Sql.EMPTY : Sql.format(" order by {}", Sql.join(", ", parts));
    }

    private static Sql page(long offset, long limit) {
        return Sql.of(limit < 0 ? "" : " limit " + limit + (offset == 0 ? "" : " offset " + offset));
    }
}
