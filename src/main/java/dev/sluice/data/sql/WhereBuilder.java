package dev.sluice.data.sql;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import org.jspecify.annotations.Nullable;

/** Puts a SELECT's FROM and WHERE together, and decides where its {@link Fence} goes. */
final class WhereBuilder {
    static final int MAX_COLLECTED_MB = 10;

    /** In the error that ends a query whose aggregates gather too much. */
    static final String COLLECTED_TOO_MUCH = "collected bytes: ";

    private final Rebuild rebuild;
    private final NameScope scope;
    private final List<Term> conditions = new ArrayList<>();

    /** Those that can't fail and that no row of nulls passes, so that they may also be applied before an outer join. */
    private final List<Term> strict = new ArrayList<>();

    WhereBuilder(Rebuild rebuild, NameScope scope, @Nullable Expression where) {
        this.rebuild = rebuild;
        this.scope = scope;
        if (where == null) return;
        add(where);
        // The parser takes all that follows -> for its key, so an OR may be hidden in what it gives as one side of an
        // AND.
        if (conditions.size() > 1 && conditions.stream().anyMatch(WhereBuilder::hasLooseOr)) {
            conditions.clear();
            strict.clear();
            conditions.add(Term.format("({})", new ExpressionBuilder(rebuild, scope).of(where)));
        }
    }

    /** Outside any text, and inside no parentheses but the condition's own. */
    private static boolean hasLooseOr(Term condition) {
        String text = condition.open().text();
        boolean isInText = false;
        for (int i = 0, depth = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            isInText ^= c == '\'';
            if (isInText) continue;
            depth += c == '(' || text.startsWith("CASE ", i) ? 1 : c == ')' || text.startsWith(" END", i) ? -1 : 0;
            if (depth == 1 && text.startsWith(" OR ", i)) return true;
        }
        return false;
    }

    private Term add(Expression condition) {
        if (condition instanceof AndExpression both) {
            rebuild.deeper(() -> add(both.getLeftExpression()));
            return add(both.getRightExpression());
        }
        Term built = Term.format("({})", new ExpressionBuilder(rebuild, scope).of(condition));
        conditions.add(built);
        boolean isStrict = (condition instanceof ComparisonOperator comparison
                        && !comparison.getStringExpression().equals("<=>"))
                || (condition instanceof Between between && !between.isNot())
                || (condition instanceof InExpression in && !in.isNot());
        if (isStrict && built.cannotFail()) strict.add(built);
        return built;
    }

    /** @param used the columns that the rest of the SELECT reads */
    Term rows(FromBuilder from, Set<String> used) {
        Term where = where(conditions);
        if (from.columns().isEmpty()) return where;
        Set<String> all = new HashSet<>(used);
        all.addAll(where.uses());
        Term tables = from.tables(all, strict);
        Term rows = Term.format(" FROM {}{}", tables, where);
        if (tables.cannotFail() && from.fitsInSubquery() && canBeInSubquery(tables))
            rows = fencedTogether(rows, tables);
        return scope.collected().isEmpty() ? rows : limitingCollected(rows);
    }

    /** One fence around the joins and the conditions that can't fail, so that all of those can use indexes. */
    private Term fencedTogether(Term rows, Term tables) {
        Map<Boolean, List<Term>> inside = conditions.stream()
                .collect(Collectors.partitioningBy(condition -> condition.cannotFail() && canBeInSubquery(condition)));
        Term joined = Term.format("SELECT * FROM {}{}", tables, where(requireNonNull(inside.get(true))));
        if (!joined.hasHiddenRows()) return rows;
        Term fence = Fence.around(Term.of(joined.open()), rebuild.dialect);
        return rows.fencedAs(
                Term.format(" FROM ({}) {}{}", fence, rebuild.newTable(), where(requireNonNull(inside.get(false))))
                        .fenced());
    }

    /** MariaDB lets no subquery in FROM read an outer query. */
    private boolean canBeInSubquery(Term term) {
        return rebuild.isPostgres() || !scope.isCorrelated(term);
    }

    private static Term where(List<Term> conditions) {
        return Term.clause("WHERE", " AND ", conditions);
    }

    /** PostgreSQL builds the value of string_agg and its like in memory, whatever its size. A running total ends that early. */
    private Term limitingCollected(Term rows) {
        Term bytes = Term.of(rebuild.newColumn(""));
        return Term.format(
                        " FROM (SELECT *, pg_catalog.sum(pg_catalog.octet_length(ROW({})::pg_catalog.text)) OVER (ROWS UNBOUNDED PRECEDING) AS {}{}) {}"
                                + " WHERE CASE WHEN {} > %d THEN ('%s' || {})::pg_catalog.bool ELSE true END"
                                        .formatted(MAX_COLLECTED_MB << 20, COLLECTED_TOO_MUCH),
                        Term.join(", ", scope.collected()),
                        bytes,
                        rows,
                        rebuild.newTable(),
                        bytes,
                        bytes)
                .at(Term.Risk.ANY_ROW);
    }
}
