package dev.sluice.data.sql;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import net.sf.jsqlparser.expression.AllValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.statement.select.Fetch;
import net.sf.jsqlparser.statement.select.Limit;
import net.sf.jsqlparser.statement.select.Offset;
import net.sf.jsqlparser.statement.select.ParenthesedSelect;
import net.sf.jsqlparser.statement.select.PlainSelect;
import net.sf.jsqlparser.statement.select.Select;
import net.sf.jsqlparser.statement.select.SetOperationList;
import net.sf.jsqlparser.statement.select.Values;
import net.sf.jsqlparser.statement.select.WithItem;

/** Rebuilds what any kind of SELECT can have: WITH, set operations, ORDER BY and LIMIT. */
record QueryBuilder(Rebuild rebuild) {
    static final String SHARED = "withItemsList orderByElements limit offset fetch ";

    RebuiltSelect select(Select select, NameScope outer) {
        return select(select, outer, _ -> {});
    }

    /** @param first is given the first part of a set operation, before the others are rebuilt */
    private RebuiltSelect select(Select select, NameScope outer, Consumer<RebuiltSelect> first) {
        List<WithItem<?>> items = Rebuild.listed(select.getWithItemsList());
        boolean isRecursive = items.stream().anyMatch(WithItem::isRecursive);
        List<Term> withs = new ArrayList<>();
        NameScope scope = outer;
        for (WithItem<?> item : items) scope = scope.adding(with(item, isRecursive, scope, withs));
        RebuiltSelect body = switch (select) {
            case PlainSelect plain -> new SelectBuilder(rebuild, plain, scope).build();
            case SetOperationList set -> ordered(setOperation(set, scope, first), set);
            case ParenthesedSelect inner -> {
                rebuild.only(inner, SHARED + "select");
                RebuiltSelect built = rebuild.deeper(selecting(inner.getSelect(), scope));
                yield ordered(new RebuiltSelect(Term.format("({})", built.term()), built.columns()), inner);
            }
            case Values values -> {
                rebuild.only(values, "expressions");
                yield values(values, scope);
            }
            default -> throw rebuild.unsupported(select);
        };
        Term with = Term.clause(isRecursive ? "WITH RECURSIVE" : "WITH", ", ", withs);
        return new RebuiltSelect(Term.format("{} {}{}", with, body.term(), limit(select)), body.columns());
    }

    private Supplier<RebuiltSelect> selecting(Select select, NameScope scope) {
        return () -> select(select, scope);
    }

    /** A subquery, without its parentheses. */
    RebuiltSelect subquery(Select select, NameScope scope) {
        if (select instanceof ParenthesedSelect) rebuild.only(select, "select");
        RebuiltSelect built = select(select instanceof ParenthesedSelect inner ? inner.getSelect() : select, scope);
        return new RebuiltSelect(built.term().nested(), built.columns());
    }

    private NameScope.With with(WithItem<?> item, boolean mayRecur, NameScope scope, List<Term> definitions) {
        rebuild.only(item, "statement alias withItemList recursive materialized usingNot");
        rebuild.only(item.getAlias(), "name useAs");
        if (!(item.getParenthesedStatement() instanceof ParenthesedSelect inner))
            throw Failure.validation("WITH takes only a SELECT. A query can only read.");
        rebuild.only(inner, "select");
        String label = rebuild.text.meant(item.getAlias().getName());
        List<String> labels = Rebuild.listed(item.getWithItemList()).stream()
                .map(name -> new ExpressionBuilder(rebuild, scope)
                        .bareName(name.getExpression())
                        .orElseThrow(() -> rebuild.unsupported(name)))
                .toList();
        UnaryOperator<RebuiltSelect> relabel =
                built -> new RebuiltSelect(built.term(), SqlColumn.relabel(built.columns(), labels));
        String sent = rebuild.newWith(label);
        List<RebuiltSelect> start = new ArrayList<>();
        var itself =
                new NameScope.With(label, sent, () -> start.stream().findFirst().map(relabel), true);
        RebuiltSelect built =
                relabel.apply(select(inner.getSelect(), mayRecur ? scope.adding(itself) : scope, start::add));
        String hint = !item.isMaterialized() || !rebuild.isPostgres()
                ? ""
                : item.isUsingNot() ? "NOT MATERIALIZED " : "MATERIALIZED ";
        Term definition = built.term().nested().copying(0);
        definitions.add(Term.format(sent + " AS " + hint + "({})", definition));
        return new NameScope.With(label, sent, () -> Optional.of(built), false);
    }

    private RebuiltSelect setOperation(SetOperationList set, NameScope scope, Consumer<RebuiltSelect> first) {
        rebuild.only(set, SHARED + "selects operations");
        RebuiltSelect start = select(set.getSelects().getFirst(), scope);
        first.accept(start);
        List<Term> parts = new ArrayList<>(List.of(start.term()));
        List<SqlColumn> columns = start.columns();
        for (int i = 0; i < set.getOperations().size(); i++) {
            String operator = set.getOperations().get(i).toString().strip().toUpperCase(Locale.ROOT);
            if (!operator.matches("(UNION|INTERSECT|EXCEPT)( ALL| DISTINCT)?")) throw rebuild.unsupported(operator);
            RebuiltSelect next = select(set.getSelects().get(i + 1), scope);
            columns = merged(columns, next.columns());
            parts.addAll(List.of(Term.of(operator), next.term()));
        }
        // Bringing two columns to one type can fail.
        Term whole = Term.join(" ", parts);
        boolean keepsTypes = columns.stream().allMatch(column -> column.property() != null && !column.is(Type.DECIMAL));
        return new RebuiltSelect(keepsTypes ? whole.nested() : whole.at(Term.Risk.ANY_ROW), columns);
    }

    private static List<SqlColumn> merged(List<SqlColumn> first, List<SqlColumn> second) {
        if (first.size() != second.size())
            throw Failure.validation(
                    "Each part of a UNION, INTERSECT, EXCEPT or VALUES must have the same number of columns.");
        List<SqlColumn> merged = new ArrayList<>();
        for (int i = 0; i < first.size(); i++) {
            SqlColumn a = first.get(i);
            SqlColumn b = second.get(i);
            Property property = a.property();
            Term value = Term.column(
                    a.sent(),
                    Math.max(a.value().copies(), b.value().copies()),
                    a.value().size() + b.value().size());
            merged.add(new SqlColumn(a.label(), value, property != null && b.is(property.type()) ? property : null));
        }
        return merged;
    }

    /** As a union, since the three databases write VALUES differently. */
    RebuiltSelect values(Values values, NameScope scope) {
        ExpressionList<?> given = values.getExpressions();
        List<? extends Expression> rows = given instanceof ParenthesedExpressionList<?> ? List.of(given) : given;
        var expressions = new ExpressionBuilder(rebuild, scope);
        List<Term> parts = new ArrayList<>();
        List<SqlColumn> columns = List.of();
        for (Expression row : rows) {
            if (!(row instanceof ParenthesedExpressionList<?> cells)) throw rebuild.unsupported(row);
            List<SqlColumn> items = new ArrayList<>();
            for (Term cell : expressions.all(cells))
                items.add(new SqlColumn("column" + (items.size() + 1), cell, null));
            RebuiltSelect one = SelectBuilder.named(items, rebuild);
            columns = parts.isEmpty() ? one.columns() : merged(columns, one.columns());
            parts.add(Term.format("SELECT {}", one.term()));
        }
        return new RebuiltSelect(Term.join(" UNION ALL ", parts).at(Term.Risk.ANY_ROW), columns);
    }

    /** Outside a plain SELECT, only the result's own columns can be ordered by. */
    private RebuiltSelect ordered(RebuiltSelect body, Select select) {
        var expressions = new ExpressionBuilder(rebuild, NameScope.top());
        Term order = expressions.orderBy(select.getOrderByElements(), key -> {
            if (key instanceof LongValue) return expressions.of(key);
            SqlColumn column = expressions
                    .bareName(key)
                    .flatMap(name -> NameScope.among(body.columns(), name))
                    .orElseThrow(() ->
                            Failure.validation("Here ORDER BY takes only a column of the result, or its position. "
                                    + Texts.choices(body.columns().stream()
                                            .map(SqlColumn::label)
                                            .toList())));
            return Term.of(String.valueOf(body.columns().indexOf(column) + 1));
        });
        return new RebuiltSelect(Term.format("{}{}", body.term(), order), body.columns());
    }

    private Term limit(Select select) {
        Expression count = null;
        Expression skip = null;
        boolean withTies = false;
        Limit limit = select.getLimit();
        if (limit != null) {
            rebuild.only(limit, "rowCount offset");
            count = limit.getRowCount() instanceof AllValue ? null : limit.getRowCount();
            skip = limit.getOffset();
        }
        Offset clause = select.getOffset();
        if (clause != null) {
            if (skip != null) throw rebuild.unsupported(clause);
            rebuild.only(clause, "offsetExpression offsetParam");
            skip = clause.getOffset();
        }
        Fetch fetch = select.getFetch();
        if (fetch != null) {
            rebuild.only(fetch, "fetchParameters expression isFetchParamFirst");
            if (count != null || !Set.of("ROW", "ROWS", "ONLY", "WITH TIES").containsAll(fetch.getFetchParameters()))
                throw rebuild.unsupported(fetch);
            count = requireNonNullElse(fetch.getExpression(), new LongValue(1));
            withTies = fetch.getFetchParameters().contains("WITH TIES");
        }
        if (count == null && skip == null) return Term.EMPTY;
        var literals = new SqlLiterals(rebuild);
        Term rows = count == null ? Term.of(String.valueOf(Long.MAX_VALUE / 2)) : literals.count(count);
        Term offset = skip == null ? Term.of("0") : literals.count(skip);
        if (!withTies) return Term.format(" LIMIT {} OFFSET {}", rows, offset);
        if (rebuild.dialect == Dialect.MYSQL) throw rebuild.lacks("WITH TIES", "rank()");
        return Term.format(" OFFSET {} ROWS FETCH FIRST {} ROWS WITH TIES", offset, rows);
    }
}
