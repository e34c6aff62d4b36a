package dev.sluice.data.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.AnyComparisonExpression;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.JdbcNamedParameter;
import net.sf.jsqlparser.expression.NotExpression;
import net.sf.jsqlparser.expression.operators.conditional.AndExpression;
import net.sf.jsqlparser.expression.operators.conditional.OrExpression;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ExistsExpression;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsDistinctExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.expression.operators.relational.RegExpMatchOperator;
import net.sf.jsqlparser.statement.select.Select;

/** Rebuilds a condition. It is the last builder that is asked, so it refuses whatever it doesn't know. */
record PredicateBuilder(ExpressionBuilder expressions) {
    private static final Set<String> COMPARISONS = Set.of("=", "<>", "!=", "<", "<=", ">", ">=");
    private static final Set<String> ON_JSON_AND_ARRAYS = Set.of("@>", "<@", "&&", "?", "?|", "?&");

    private Rebuild rebuild() {
        return expressions.rebuild();
    }

    Term of(Expression value) {
        Term condition = switch (value) {
            case AndExpression both -> {
                if (both.isUseOperator() && rebuild().isPostgres())
                    throw rebuild().unsupported(both);
                yield Term.format("{} AND {}", test(both.getLeftExpression()), test(both.getRightExpression()));
            }
            case OrExpression either ->
                Term.format("{} OR {}", test(either.getLeftExpression()), test(either.getRightExpression()));
            case NotExpression not -> {
                rebuild().only(not, "expression");
                yield Term.format("NOT {}", test(not.getExpression()));
            }
            case IsNullExpression is -> {
                rebuild().only(is, "leftExpression not useIsNull useNotNull");
                Term tested = new SqlLiterals(rebuild()).typed(is.getLeftExpression(), expressions);
                yield Term.format(is.isNot() || is.isUseNotNull() ? "{} IS NOT NULL" : "{} IS NULL", tested);
            }
            case IsBooleanExpression is -> {
                rebuild().only(is, "leftExpression not isTrue");
                yield Term.format(
                        "{} IS " + not(is.isNot()) + (is.isTrue() ? "TRUE" : "FALSE"), test(is.getLeftExpression()));
            }
            case IsDistinctExpression is -> {
                rebuild().only(is, ExpressionBuilder.OPERANDS + "not");
                rebuild().requirePostgres("IS DISTINCT FROM", "<=>");
                yield compared(
                        "{} IS " + not(is.isNot()) + "DISTINCT FROM {}",
                        is.getLeftExpression(),
                        is.getRightExpression());
            }
            case Between between -> {
                rebuild().only(between, "leftExpression not betweenExpressionStart betweenExpressionEnd");
                yield compared(
                        "{} " + not(between.isNot()) + "BETWEEN {} AND {}",
                        between.getLeftExpression(),
                        between.getBetweenExpressionStart(),
                        between.getBetweenExpressionEnd());
            }
            case ExistsExpression exists
            when exists.getRightExpression() instanceof Select select ->
                Term.format(
                        not(exists.isNot()) + "EXISTS ({})", subquery(select).term());
            case AnyComparisonExpression any ->
                Term.format(
                                any.getAnyType().name() + " ({})",
                                subquery(any.getSelect()).term())
                        .at(Term.Risk.ANY_ROW);
            case InExpression in -> in(in);
            case LikeExpression like -> like(like);
            case RegExpMatchOperator match -> {
                rebuild().requirePostgres("~", "REGEXP");
                yield expressions.operator(match, match.getStringExpression());
            }
            case BinaryExpression both -> binary(both);
            default -> throw rebuild().unsupported(value);
        };
        return condition.copying(0);
    }

    private Term test(Expression value) {
        return expressions.of(value);
    }

    private static String not(boolean isNot) {
        return isNot ? "NOT " : "";
    }

    private RebuiltSelect subquery(Select select) {
        return new QueryBuilder(rebuild()).subquery(select, expressions.scope());
    }

    private Term binary(BinaryExpression both) {
        String sign = both.getStringExpression().replace(" ", "");
        if (ON_JSON_AND_ARRAYS.contains(sign)) {
            rebuild().requirePostgres(sign, "AND, or json_contains");
            // The driver takes a single question mark for a parameter.
            return expressions.operator(both, sign.replace("?", "??"));
        }
        if (sign.equals("<=>")) rebuild().requireMySql(sign, "IS NOT DISTINCT FROM");
        else if (!COMPARISONS.contains(sign)) throw rebuild().unsupported(both);
        rebuild().only(both, ExpressionBuilder.OPERANDS + "operator");
        return compared("{} " + sign + " {}", both.getLeftExpression(), both.getRightExpression());
    }

    private Term compared(String template, Expression left, Expression... others) {
        List<Term> parts = expressions.all(
                Stream.concat(Stream.of(left), Stream.of(others)).toList());
        return judged(Term.format(template, parts.toArray(Term[]::new)), left, List.of(others));
    }

    private Term judged(Term comparison, Expression left, List<? extends Expression> others) {
        var safe = new SafeComparisons(expressions);
        return others.stream().allMatch(other -> safe.areSafe(left, other))
                ? comparison.at(Term.Risk.NONE)
                : comparison.mayFail();
    }

    private Term in(InExpression in) {
        rebuild().only(in, ExpressionBuilder.OPERANDS + "not");
        String template = "{} " + not(in.isNot()) + "IN ({})";
        Term left = expressions.of(in.getLeftExpression());
        if (in.getRightExpression() instanceof Select select) {
            RebuiltSelect rows = subquery(select);
            Term test = Term.format(template, left, rows.term());
            return expressions
                            .column(in.getLeftExpression())
                            .filter(column -> SafeComparisons.areSafe(
                                    column, rows.columns().getFirst()))
                            .isPresent()
                    ? test
                    : test.at(Term.Risk.ANY_ROW);
        }
        List<? extends Expression> given = switch (in.getRightExpression()) {
            case ParenthesedExpressionList<?> list -> list;
            case JdbcNamedParameter list -> List.of(list);
            default -> throw rebuild().unsupported(in);
        };
        List<Term> items = new ArrayList<>();
        for (Expression item : given)
            items.addAll(
                    item instanceof JdbcNamedParameter list
                            ? new SqlLiterals(rebuild()).items(list)
                            : List.of(expressions.of(item)));
        if (items.isEmpty()) return Term.of(in.isNot() ? "TRUE" : "FALSE");
        return judged(Term.format(template, left, Term.join(", ", items)), in.getLeftExpression(), given);
    }

    private Term like(LikeExpression like) {
        rebuild().only(like, ExpressionBuilder.OPERANDS + "not likeKeyWord escapeExpression");
        String keyword = like.getLikeKeyWord().name().replace('_', ' ');
        switch (like.getLikeKeyWord()) {
            case LIKE -> {}
            case ILIKE, SIMILAR_TO -> rebuild().requirePostgres(keyword, "LIKE or REGEXP");
            case REGEXP, RLIKE -> rebuild().requireMySql(keyword, "~ or ~*");
            default -> throw rebuild().unsupported(like);
        }
        boolean isPlain = keyword.endsWith("LIKE")
                && !keyword.equals("RLIKE")
                && like.getEscape() == null
                && new SqlLiterals(rebuild())
                        .text(like.getRightExpression())
                        .filter(pattern -> !pattern.endsWith("\\"))
                        .isPresent();
        // PostgreSQL's planner tries a pattern on a column's statistics, hidden rows included, and one that ends in its
        // escape fails only on a match.
        String left = isPlain || !rebuild().isPostgres() ? "{} " : "{} || '' ";
        Term test = Term.format(
                left + not(like.isNot()) + keyword + " {}{}",
                expressions.of(like.getLeftExpression()),
                expressions.of(like.getRightExpression()),
                Term.clause(
                        "ESCAPE",
                        "",
                        expressions.all(Stream.ofNullable(like.getEscape()).toList())));
        return isPlain ? judged(test, like.getLeftExpression(), List.of(like.getRightExpression())) : test.mayFail();
    }
}
