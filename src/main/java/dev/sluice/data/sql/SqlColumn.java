package dev.sluice.data.sql;

import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A column that a query can name.
 *
 * @param label what the query calls it, which is never sent
 * @param property set if its values are that property's, unchanged
 */
record SqlColumn(String label, Term value, @Nullable Property property) {
    /** What the statement calls it. */
    String sent() {
        return value.open().text();
    }

    SqlColumn labelled(String other) {
        return new SqlColumn(other, value, property);
    }

    /** The same values under another generated name. */
    SqlColumn sentAs(String name) {
        return new SqlColumn(label, Term.column(name, value.copies(), value.size()), property);
    }

    boolean is(Type type) {
        return property != null && property.type() == type;
    }

    /** The first of these columns get the labels. */
    static List<SqlColumn> relabel(List<SqlColumn> columns, List<String> labels) {
        if (labels.size() > columns.size())
            throw Failure.validation("%s are given for %s."
                    .formatted(Texts.count(labels.size(), "name"), Texts.count(columns.size(), "column")));
        return IntStream.range(0, columns.size())
                .mapToObj(i -> i < labels.size() ? columns.get(i).labelled(labels.get(i)) : columns.get(i))
                .toList();
    }
}
