package dev.sluice.data.sql;

import dev.sluice.value.Type;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.BinaryExpression;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.IntervalExpression;
import net.sf.jsqlparser.expression.JdbcNamedParameter;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.TimeKeyExpression;
import net.sf.jsqlparser.expression.operators.arithmetic.Addition;
import net.sf.jsqlparser.expression.operators.arithmetic.Subtraction;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;

/** Tells which comparisons no stored value can make fail. Only those may meet hidden rows, and so use an index. */
record SafeComparisons(ExpressionBuilder expressions) {
    private static final Pattern TIME_FUNCTIONS =
            Pattern.compile("(?i)now|curdate|utc_date|utc_timestamp|date|date_trunc|date_add|date_sub|make_date");
    private static final Pattern PLAIN_TYPES = Pattern.compile("(?i)date|datetime|timestamp.*|interval|uuid|text");

    /** A decimal may be converted to floating point for the comparison, and overflow. */
    static boolean areSafe(SqlColumn a, SqlColumn b) {
        return Stream.of(a, b)
                .allMatch(column -> isPlain(column) && column.property() != null && !column.is(Type.DECIMAL));
    }

    private static boolean isPlain(SqlColumn column) {
        return ExpressionBuilder.read(column).cannotFail();
    }

    boolean areSafe(Expression left, Expression right) {
        Optional<SqlColumn> a = expressions.column(left);
        Optional<SqlColumn> b = expressions.column(right);
        if (a.isPresent() && b.isPresent()) return areSafe(a.get(), b.get());
        if (a.isEmpty() && b.isEmpty()) return isLiteral(left) && isLiteral(right);
        Expression other = a.isPresent() ? right : left;
        return isPlain(a.or(() -> b).orElseThrow()) && (isLiteral(other) || isFixedTime(other));
    }

    static boolean isLiteral(Expression value) {
        return switch (value) {
            case StringValue _, LongValue _, DoubleValue _, BooleanValue _, NullValue _, JdbcNamedParameter _ -> true;
            case SignedExpression signed ->
                signed.getSign() == '-'
                        && (signed.getExpression() instanceof LongValue
                                || signed.getExpression() instanceof DoubleValue);
            default -> false;
        };
    }

    /** Such as a week ago. PostgreSQL works it out while it plans, and in MySQL a date that is out of range is null. */
    private static boolean isFixedTime(Expression value) {
        return switch (value) {
            case TimeKeyExpression _, DateTimeLiteralExpression _ -> true;
            case IntervalExpression interval -> interval.getExpression() == null;
            case CastExpression cast ->
                PLAIN_TYPES.matcher(cast.getColDataType().toString()).matches()
                        && isLiteralOrTime(cast.getLeftExpression());
            case Addition _, Subtraction _ ->
                value instanceof BinaryExpression sum
                        && isFixedTime(sum.getLeftExpression())
                        && sum.getRightExpression() instanceof IntervalExpression by
                        && isFixedTime(by);
            case Function call ->
                TIME_FUNCTIONS.matcher(call.getName()).matches()
                        && Rebuild.listed(call.getParameters()).stream().allMatch(SafeComparisons::isLiteralOrTime);
            case ParenthesedExpressionList<?> list -> list.size() == 1 && isFixedTime(list.getFirst());
            default -> false;
        };
    }

    private static boolean isLiteralOrTime(Expression value) {
        return isLiteral(value) || isFixedTime(value);
    }
}
