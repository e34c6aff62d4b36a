package dev.sluice.data.external;

import dev.sluice.data.Aggregate;
import dev.sluice.data.Query;
import dev.sluice.data.sql.Sql;
import dev.sluice.value.Json;
import dev.sluice.value.ValueType;
import dev.sluice.value.filter.PropertyPath;
import dev.sluice.value.memory.Memory;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** One figure for each group of a query's rows, worked out in the connected database. */
record ExternalAggregate(ExternalReads reads, RowSql row, Aggregate aggregate) {
    private static final int AVERAGE_DIGITS = 16;

    List<Aggregate.Group> of(Query query) {
        PropertyPath by = aggregate.groupBy();
        PropertyPath of = aggregate.property();
        boolean isText = of != null && PropertySql.isText(of.last());
        boolean countsRows =
                of == null || (of.steps().size() == 1 && of.last().name().equals("id"));
        Sql value = of == null || countsRows ? Sql.of("1") : row.value(of);
        Sql key =
                by == null ? Sql.of("1") : isGroupedAsText(by) ? row.texts().exact(row.compared(by)) : row.compared(by);
        String figure = switch (aggregate.function()) {
            case COUNT -> "count(v)";
            case SUM, AVG -> "sum(v)";
            case MIN, MAX -> aggregate.function() + "(v)";
        };
        boolean ordersText = isText && aggregate.function() != Aggregate.Function.COUNT;
        Sql rows = row.select(
                Sql.format("{} as k, {} as v", key, ordersText ? row.texts().ordered(value) : value),
                row.readableAnd(query.filter()));
        Sql select = Sql.format(
                by == null
                        ? "select 1, " + figure + ", count(v) from ({}) f"
                        : "select k, %s, count(v) from ({}) f group by k limit %d"
                                .formatted(figure, Aggregate.MAX_GROUPS + 1),
                rows);
        Optional<MappedColumn> keys = by == null || isGroupedAsText(by) ? Optional.empty() : row.columnAt(by);
        Optional<MappedColumn> values = of == null ? Optional.empty() : row.columnAt(of);
        List<Aggregate.Group> groups = reads.query(row, select, false, found -> {
            List<Aggregate.Group> all = new ArrayList<>();
            while (found.next())
                all.add(Memory.kept(new Aggregate.Group(
                        by == null
                                ? Json.NULL
                                : keys.isPresent() ? keys.get().read(found, 1) : Json.of(found.getString(1)),
                        figure(found, values, ordersText))));
            return all;
        });
        if (by != null)
            groups.sort(
                    Comparator.comparing(Aggregate.Group::key, order(by.last().valueType())));
        return groups;
    }

    /** A collation may take texts that differ for the same. */
    private boolean isGroupedAsText(PropertyPath by) {
        return PropertySql.isText(by.last())
                || row.columnAt(by)
                        .filter(column -> column.kind() != ColumnInfo.Kind.TEXT)
                        .isEmpty();
    }

    private static Comparator<JsonNode> order(ValueType type) {
        Comparator<JsonNode> byValue = ((Comparator<JsonNode>) type::compare).thenComparing(Json::spliced);
        return (a, b) -> a.isNull() || b.isNull() ? Boolean.compare(a.isNull(), b.isNull()) : byValue.compare(a, b);
    }

    private JsonNode figure(ResultSet found, Optional<MappedColumn> column, boolean ordersText) throws SQLException {
        long count = found.getLong(3);
        if (aggregate.function() == Aggregate.Function.COUNT
                || (count == 0 && aggregate.function() == Aggregate.Function.SUM)) return Json.of(count);
        if (count == 0) return Json.NULL;
        if (ordersText) return Json.of(TextSql.fromOrdered(found.getString(2)));
        JsonNode value = column.orElseThrow().read(found, 2);
        if (aggregate.function() != Aggregate.Function.AVG || value.isNull()) return value;
        // MySQL's own average has only four more digits than what it is taken of.
        BigDecimal sum = value.decimalValue();
        BigDecimal average = sum.divide(
                        BigDecimal.valueOf(count), Math.max(AVERAGE_DIGITS, sum.scale()), RoundingMode.HALF_UP)
                .stripTrailingZeros();
        return Json.of(average.setScale(Math.max(0, average.scale()), RoundingMode.UNNECESSARY));
    }
}
