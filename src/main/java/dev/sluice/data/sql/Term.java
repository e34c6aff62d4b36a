package dev.sluice.data.sql;

import dev.sluice.value.Failure;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A rebuilt part of a query, in two forms. Which of them is sent depends on the {@link Risk} of the whole query.
 *
 * @param open leaves the planner free to work on stored rows before it has applied the grants
 * @param fenced has every hidden row behind a {@link Fence}
 * @param uses the generated names of the columns that it reads
 * @param ungrouped those of them that it reads outside any aggregate
 * @param copies how many times as large as a stored value its own value can be
 * @param size how many parts it has once the planner has replaced each name with what it stands for
 */
record Term(Sql open, Sql fenced, Risk risk, Set<String> uses, Set<String> ungrouped, long copies, long size) {
    static final Term EMPTY = of("");
    static final int MAX_COPIES = 1_000;
    private static final int MAX_SIZE = 100_000;

    /** Whether a value can make it fail. */
    enum Risk {
        NONE,
        /** Only on rows that have passed every join and condition. */
        AFTER_JOINS,
        ANY_ROW
    }

    Term {
        if (size > MAX_SIZE)
            throw Failure.limit("The query is too complex. Repeat fewer expressions and WITH queries.");
        if (copies > MAX_COPIES)
            throw Failure.limit("The query could build a very large value. Join or replace text fewer times.");
    }

    /** @param text has nothing that a user wrote */
    static Term of(String text) {
        return of(Sql.of(text));
    }

    static Term of(Sql sql) {
        return new Term(sql, sql, Risk.NONE, Set.of(), Set.of(), 0, 1);
    }

    static Term column(String name, long copies, long size) {
        return new Term(Sql.of(name), Sql.of(name), Risk.NONE, Set.of(name), Set.of(name), copies, size);
    }

    /** @param template has nothing that a user wrote */
    static Term format(String template, Term... parts) {
        return combine(List.of(parts), forms -> Sql.format(template, forms.toArray(Sql[]::new)));
    }

    static Term join(String between, List<Term> parts) {
        return combine(parts, forms -> Sql.join(between, forms));
    }

    /** A clause with these items, or nothing if there are none. */
    static Term clause(String keyword, String between, List<Term> items) {
        return items.isEmpty() ? EMPTY : format(" " + keyword + " {}", join(between, items));
    }

    private static Term combine(List<Term> parts, java.util.function.Function<List<Sql>, Sql> text) {
        Risk risk = Risk.NONE;
        Set<String> uses = new HashSet<>();
        Set<String> ungrouped = new HashSet<>();
        long copies = 0;
        long size = 1;
        for (Term part : parts) {
            if (part.risk.compareTo(risk) > 0) risk = part.risk;
            uses.addAll(part.uses);
            ungrouped.addAll(part.ungrouped);
            copies = Math.max(copies, part.copies);
            size += part.size;
        }
        Sql open = text.apply(parts.stream().map(Term::open).toList());
        Sql fenced = parts.stream().anyMatch(Term::hasHiddenRows)
                ? text.apply(parts.stream().map(Term::fenced).toList())
                : open;
        return new Term(open, fenced, risk, uses, ungrouped, copies, size);
    }

    static long copiesOf(List<Term> parts) {
        return parts.stream().mapToLong(Term::copies).sum();
    }

    boolean hasHiddenRows() {
        return !open.equals(fenced);
    }

    boolean cannotFail() {
        return risk == Risk.NONE;
    }

    /** For an operation that some values make fail. One on aggregates alone can't run before they have. */
    Term mayFail() {
        return at(risk == Risk.AFTER_JOINS && ungrouped.isEmpty() && !hasHiddenRows() ? risk : Risk.ANY_ROW);
    }

    Term at(Risk other) {
        return new Term(open, fenced, other, uses, ungrouped, copies, size);
    }

    /** For an aggregate. A subquery in its arguments has joins of its own. */
    Term aggregated() {
        return new Term(open, fenced, hasHiddenRows() ? Risk.ANY_ROW : Risk.AFTER_JOINS, uses, Set.of(), copies, size);
    }

    /** For a subquery, which may run for rows that its outer query has yet to filter. */
    Term nested() {
        return cannotFail() ? this : at(Risk.ANY_ROW);
    }

    Term fencedAs(Sql other) {
        return new Term(open, other, risk, uses, ungrouped, copies, size);
    }

    Term copying(long times) {
        return new Term(open, fenced, risk, uses, ungrouped, times, size);
    }

    Term sized(long parts) {
        return new Term(open, fenced, risk, uses, ungrouped, copies, parts);
    }
}
