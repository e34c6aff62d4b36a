package dev.sluice.data.sql;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.WindowDefinition;
import org.jspecify.annotations.Nullable;

/**
 * What the names at one place in a query stand for.
 *
 * @param columns those that need no table in front, in the order of {@code *}
 * @param aliases the result's columns, in the clauses that may name them
 * @param grouped in a query with groups, the generated names of the columns that it groups by
 * @param collected receives what this SELECT's aggregates gather into one value
 */
record NameScope(
        @Nullable NameScope outer,
        List<With> withs,
        List<Relation> relations,
        List<SqlColumn> columns,
        List<SqlColumn> aliases,
        Optional<Set<String>> grouped,
        List<WindowDefinition> windows,
        List<Term> collected) {

    record Relation(String label, List<SqlColumn> columns) {}

    /**
     * A WITH query.
     *
     * @param select nothing inside the first part of a recursive one, and that first part inside the others
     */
    record With(String label, String sent, Supplier<Optional<RebuiltSelect>> select, boolean isBeingDefined) {}

    static NameScope top() {
        return new NameScope(
                null, List.of(), List.of(), List.of(), List.of(), Optional.empty(), List.of(), new ArrayList<>());
    }

    /** That of a SELECT inside this one. */
    NameScope inner(List<Relation> from, List<SqlColumn> unqualified, List<WindowDefinition> named) {
        return new NameScope(this, withs, from, unqualified, List.of(), Optional.empty(), named, new ArrayList<>());
    }

    NameScope adding(With with) {
        List<With> all = Stream.concat(Stream.of(with), withs.stream()).toList();
        return new NameScope(outer, all, relations, columns, aliases, grouped, windows, collected);
    }

    NameScope withAliases(List<SqlColumn> result, Optional<Set<String>> groups) {
        return new NameScope(outer, withs, relations, columns, result, groups, windows, collected);
    }

    NameScope insideAggregate() {
        return withAliases(List.of(), Optional.empty());
    }

    /** Those with exactly that name or, if there are none, those that have it in another case. */
    static <T> List<T> named(List<T> things, java.util.function.Function<T, String> label, String name) {
        List<T> alike = things.stream()
                .filter(thing -> label.apply(thing).equalsIgnoreCase(name))
                .toList();
        List<T> exact =
                alike.stream().filter(thing -> label.apply(thing).equals(name)).toList();
        return exact.isEmpty() ? alike : exact;
    }

    static Optional<SqlColumn> among(List<SqlColumn> columns, String name) {
        List<SqlColumn> found = named(columns, SqlColumn::label, name);
        if (found.size() > 1)
            throw Failure.validation("More than one column is called %s. Put its table in front, or give each an alias."
                    .formatted(Json.quoted(name)));
        return found.stream().findFirst();
    }

    private Stream<NameScope> outwards() {
        return Stream.concat(Stream.of(this), outer == null ? Stream.empty() : outer.outwards());
    }

    Optional<SqlColumn> find(String name) {
        Optional<SqlColumn> own = among(columns, name);
        // A column that is not grouped by can't be meant, so in HAVING total > 5 it is the sum of that name.
        return own.filter(column -> grouped.map(
                                names -> names.containsAll(column.value().uses()))
                        .orElse(true))
                .or(() -> among(aliases, name))
                .or(() -> own)
                .or(() -> outer == null
                        ? Optional.empty()
                        : outer.insideAggregate().find(name));
    }

    SqlColumn column(String name) {
        return find(name).orElseThrow(() -> {
            List<String> choices = outwards()
                    .flatMap(scope -> Stream.concat(scope.columns.stream(), scope.aliases.stream()))
                    .map(SqlColumn::label)
                    .distinct()
                    .toList();
            return Failure.validation("There is no column %s here. %s %s"
                    .formatted(
                            Json.quoted(name),
                            Texts.choices(choices),
                            Texts.fold(name).endsWith("id")
                                    ? "A table's own key is called id, and one that is personal data may be hidden."
                                    : "Text goes in single quotes."));
        });
    }

    SqlColumn column(String table, String name) {
        Relation relation = relation(table);
        return among(relation.columns(), name)
                .orElseThrow(() -> Failure.validation("%s has no column %s. %s"
                        .formatted(
                                relation.label(),
                                Json.quoted(name),
                                Texts.choices(relation.columns().stream()
                                        .map(SqlColumn::label)
                                        .toList()))));
    }

    Relation relation(String name) {
        return outwards()
                .flatMap(scope -> named(scope.relations, Relation::label, name).stream())
                .findFirst()
                .orElseThrow(() -> Failure.validation("There is no table or alias %s here. %s"
                        .formatted(
                                Json.quoted(name),
                                Texts.choices(outwards()
                                        .flatMap(scope -> scope.relations.stream())
                                        .map(Relation::label)
                                        .toList()))));
    }

    boolean isReadBy(Term term) {
        return relations.stream()
                .flatMap(relation -> relation.columns().stream())
                .anyMatch(column -> term.uses().contains(column.sent()));
    }

    /** Whether it reads a column of a query around this one. */
    boolean isCorrelated(Term term) {
        return outwards().skip(1).anyMatch(scope -> scope.isReadBy(term));
    }
}
