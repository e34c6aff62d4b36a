package dev.sluice.data.sql;

import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.ArrayConstructor;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.CaseExpression;
import net.sf.jsqlparser.expression.DateUnitExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.WhenClause;
import net.sf.jsqlparser.expression.operators.arithmetic.Addition;
import net.sf.jsqlparser.expression.operators.arithmetic.BitwiseAnd;
import net.sf.jsqlparser.expression.operators.arithmetic.BitwiseOr;
import net.sf.jsqlparser.expression.operators.arithmetic.BitwiseXor;
import net.sf.jsqlparser.expression.operators.arithmetic.Concat;
import net.sf.jsqlparser.expression.operators.arithmetic.Division;
import net.sf.jsqlparser.expression.operators.arithmetic.IntegerDivision;
import net.sf.jsqlparser.expression.operators.arithmetic.Modulo;
import net.sf.jsqlparser.expression.operators.arithmetic.Multiplication;
import net.sf.jsqlparser.expression.operators.arithmetic.Subtraction;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.schema.Column;
import net.sf.jsqlparser.schema.Table;
import net.sf.jsqlparser.statement.select.OrderByElement;
import net.sf.jsqlparser.statement.select.Select;
import org.jspecify.annotations.Nullable;

/**
 * Rebuilds a value. It keeps the query's own order and parentheses and adds none, so that operators bind as the database has them, whatever the
 * parser thinks.
 */
record ExpressionBuilder(Rebuild rebuild, NameScope scope) {
    static final String OPERANDS = "leftExpression rightExpression ";

    Term of(Expression value) {
        return rebuild.deeper(() -> build(asColumn(value)));
    }

    List<Term> all(@Nullable List<? extends Expression> values) {
        List<Term> terms = new ArrayList<>();
        for (Expression value : Rebuild.listed(values)) terms.add(of(value));
        return terms;
    }

    /** The parser takes a column called year or day for a unit. */
    private static Expression asColumn(Expression value) {
        return value instanceof DateUnitExpression name ? new Column(Texts.fold(name.toString())) : value;
    }

    private Term build(Expression value) {
        var literals = new SqlLiterals(rebuild);
        if (SafeComparisons.isLiteral(value)) return literals.of(value);
        return switch (value) {
            case Column column -> named(column);
            case ParenthesedExpressionList<?> list -> {
                rebuild.only(list, "");
                List<Term> items = all(list);
                Term row = Term.format("({})", Term.join(", ", items));
                yield items.size() == 1
                        ? row
                        : row.copying(2 * Term.copiesOf(items)).mayFail();
            }
            case Select select ->
                Term.format(
                                "({})",
                                new QueryBuilder(rebuild)
                                        .subquery(select, scope)
                                        .term())
                        .at(Term.Risk.ANY_ROW);
            case Function call -> new CallBuilder(this).function(call);
            case AnalyticExpression call -> new CallBuilder(this).analytic(call);
            case CaseExpression choice -> choice(choice);
            case SignedExpression signed
            when signed.getSign() != '~' ->
                Term.format(signed.getSign() == '-' ? "- {}" : "+ {}", of(signed.getExpression()))
                        .mayFail();
            case Addition sum -> operator(sum, "+");
            case Subtraction difference -> operator(difference, "-");
            case Multiplication product -> operator(product, "*");
            case Division quotient -> operator(quotient, "/");
            case Modulo remainder -> operator(remainder, "%");
            case BitwiseXor power -> operator(power, "^");
            case BitwiseAnd bits -> operator(bits, "&");
            case BitwiseOr bits -> operator(bits, "|");
            case IntegerDivision quotient -> {
                rebuild.requireMySql("DIV", "div(a, b)");
                yield operator(quotient, "DIV");
            }
            case Concat text -> {
                rebuild.requirePostgres("|| for text", "concat(a, b)");
                List<Term> parts = all(List.of(text.getLeftExpression(), text.getRightExpression()));
                yield Term.join(" || ", parts).copying(Term.copiesOf(parts)).mayFail();
            }
            default ->
                new SpecialForms(this)
                        .of(value)
                        .map(Term::mayFail)
                        .orElseGet(() -> new PredicateBuilder(this).of(value));
        };
    }

    Term operator(BinaryExpression both, String sign) {
        rebuild.only(both, OPERANDS + "operator operatorType op");
        return Term.format("{} " + sign + " {}", of(both.getLeftExpression()), of(both.getRightExpression()))
                .mayFail();
    }

    private Term choice(CaseExpression choice) {
        rebuild.only(choice, "usingBrackets switchExpression whenClauses elseExpression");
        List<Term> parts = all(Stream.ofNullable(choice.getSwitchExpression()).toList());
        for (WhenClause when : choice.getWhenClauses())
            parts.add(Term.format(
                    "WHEN {} THEN {}", of(when.getWhenExpression()).copying(0), of(when.getThenExpression())));
        if (choice.getElseExpression() != null) parts.add(Term.format("ELSE {}", of(choice.getElseExpression())));
        return Term.format("CASE {} END", Term.join(" ", parts)).mayFail();
    }

    private Term named(Column column) {
        rebuild.only(column, "table columnName tableDelimiter arrayConstructor");
        if (isClock(column)) return Term.of(column.getColumnName().toUpperCase(Locale.ROOT));
        Term value = read(resolve(column));
        ArrayConstructor index = column.getArrayConstructor();
        if (index == null) return value;
        rebuild.only(index, "expressions");
        rebuild.requirePostgres("arrays", "json_extract");
        return Term.format("{}[{}]", value, Term.join(", ", all(index.getExpressions())))
                .mayFail();
    }

    private static boolean isClock(Column column) {
        return column.getTable() == null && column.getColumnName().matches("(?i)localtime(stamp)?");
    }

    /** JSON may be stored as text, and converting that can fail. */
    static Term read(SqlColumn column) {
        return column.is(Type.JSON) ? column.value().mayFail() : column.value();
    }

    private SqlColumn resolve(Column column) {
        String name = rebuild.text.meant(column.getColumnName());
        return column.getTable() == null ? scope.column(name) : scope.column(tableName(column.getTable()), name);
    }

    String tableName(Table table) {
        rebuild.only(table, "partItems partDelimiters");
        return rebuild.text.meant(table.getFullyQualifiedName());
    }

    /** The column, if the value is nothing but one. */
    Optional<SqlColumn> column(Expression value) {
        return asColumn(value) instanceof Column column && column.getArrayConstructor() == null && !isClock(column)
                ? Optional.of(resolve(column))
                : Optional.empty();
    }

    /** The name, if the value is one with no table in front. */
    Optional<String> bareName(Expression value) {
        if (!(asColumn(value) instanceof Column column)
                || column.getTable() != null
                || column.getArrayConstructor() != null) return Optional.empty();
        rebuild.only(column, "columnName tableDelimiter");
        return Optional.of(rebuild.text.meant(column.getColumnName()));
    }

    Term orderBy(@Nullable List<OrderByElement> keys, java.util.function.Function<Expression, Term> value) {
        List<Term> terms = new ArrayList<>();
        for (OrderByElement key : Rebuild.listed(keys)) {
            rebuild.only(key, "expression asc ascDescPresent nullOrdering");
            String nulls = key.getNullOrdering() == null
                    ? ""
                    : " " + key.getNullOrdering().name().replace('_', ' ');
            if (!nulls.isEmpty()) rebuild.requirePostgres(nulls.strip(), "ORDER BY x IS NULL, x");
            terms.add(Term.format((key.isAsc() ? "{}" : "{} DESC") + nulls, value.apply(key.getExpression())));
        }
        return Term.clause("ORDER BY", ", ", terms).copying(0);
    }
}
