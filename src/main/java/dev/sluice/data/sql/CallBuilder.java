package dev.sluice.data.sql;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import net.sf.jsqlparser.expression.AnalyticExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.StringValue;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.NamedExpressionList;
import net.sf.jsqlparser.expression.operators.relational.ParenthesedExpressionList;
import net.sf.jsqlparser.statement.select.AllColumns;
import net.sf.jsqlparser.statement.select.OrderByElement;
import org.jspecify.annotations.Nullable;

/** Rebuilds a call of one of the {@link SqlFunctions}. */
record CallBuilder(ExpressionBuilder expressions) {
    private static final int MAX_PADDING = 1_000;
    private static final int EXPANSION = 4;

    /** What the value of an aggregate that gathers its input counts as, in {@link Term#copies}. */
    private static final int COLLECTED = 100;

    private record Call(
            String name,
            List<? extends Expression> arguments,
            boolean isDistinct,
            @Nullable List<OrderByElement> order,
            List<Function.KeywordArgument> keywords,
            @Nullable Expression filter) {}

    private Rebuild rebuild() {
        return expressions.rebuild();
    }

    Term function(Function function) {
        if (function.getNamedParameters() != null) return withKeywords(function);
        rebuild().only(function, "nameparts parameters distinct allColumns orderByElements keywordArguments");
        var call = new Call(
                Texts.fold(function.getName()),
                argumentsOf(function),
                function.isDistinct(),
                function.getOrderByElements(),
                Rebuild.listed(function.getKeywordArguments()),
                null);
        return build(call, List.of(), null);
    }

    /** The parser gives the one row of count(DISTINCT (a, b)) as the list of arguments. */
    static List<? extends Expression> argumentsOf(Function function) {
        ExpressionList<?> given = function.getParameters();
        return given instanceof ParenthesedExpressionList<?> ? List.of(given) : Rebuild.listed(given);
    }

    Term analytic(AnalyticExpression function) {
        rebuild()
                .only(
                        function,
                        "name expression offset defaultValue allColumns distinct type filterExpression funcOrderBy windowName windowDef");
        var call = new Call(
                Texts.fold(function.getName()),
                Stream.of(function.getExpression(), function.getOffset(), function.getDefaultValue())
                        .filter(Objects::nonNull)
                        .toList(),
                function.isDistinct(),
                function.getFuncOrderBy(),
                List.of(),
                function.getFilterExpression());
        var windows = new WindowBuilder(expressions);
        List<OrderByElement> order = Rebuild.listed(function.getOrderByElements());
        return switch (function.getType()) {
            case FILTER_ONLY -> build(call, List.of(), null);
            case WITHIN_GROUP -> build(call, order, null);
            case WITHIN_GROUP_OVER -> build(call, order, windows.partition(function.getWindowDefinition()));
            case OVER -> build(call, List.of(), windows.of(function));
        };
    }

    private Term build(Call call, List<OrderByElement> withinGroup, @Nullable Term window) {
        SqlFunctions.Kind kind = SqlFunctions.kindOf(call.name(), rebuild());
        boolean aggregates = window == null
                && (kind == SqlFunctions.Kind.AGGREGATE
                        || kind == SqlFunctions.Kind.COLLECTING
                        || !withinGroup.isEmpty());
        var inside = aggregates
                ? new ExpressionBuilder(rebuild(), expressions.scope().insideAggregate())
                : expressions;
        List<Term> arguments = arguments(call, inside);
        if (call.filter() != null) rebuild().requirePostgres("FILTER", "CASE inside the aggregate");
        List<Term> filter = inside.all(Stream.ofNullable(call.filter()).toList());
        Term whole = Term.format(
                qualified(call.name())
                        + (call.isDistinct() ? "(DISTINCT " : "(")
                        + "{}{}{})"
                        + (withinGroup.isEmpty() ? "{}" : " WITHIN GROUP ({})")
                        + (filter.isEmpty() ? "{}" : " FILTER (WHERE {})")
                        + (window == null ? "{}" : " OVER ({})"),
                Term.join(", ", arguments),
                inside.orderBy(call.order(), inside::of),
                separator(call),
                inside.orderBy(withinGroup, inside::of),
                Term.join("", filter),
                requireNonNullElse(window, Term.EMPTY));
        if (kind == SqlFunctions.Kind.COLLECTING)
            collect(
                    call,
                    arguments,
                    filter,
                    window != null
                            || (expressions.scope().isCorrelated(whole)
                                    && !expressions.scope().isReadBy(whole)));
        whole = whole.copying(copies(call, kind, arguments, whole.copies()));
        return aggregates ? whole.aggregated() : whole.mayFail();
    }

    /** A team's own function of the same name must not be found instead. MySQL always takes its own. */
    private String qualified(String name) {
        return rebuild().isPostgres() && !SqlFunctions.KEYWORDS.contains(name) ? "pg_catalog." + name : name;
    }

    private List<Term> arguments(Call call, ExpressionBuilder inside) {
        List<Term> arguments = new ArrayList<>();
        for (Expression argument : call.arguments()) {
            if (call.name().equals("count") && argument.getClass() == AllColumns.class) {
                rebuild().only(argument, "");
                arguments.add(Term.of("*"));
            } else if (arguments.isEmpty() && call.name().matches("timestamp(diff|add)"))
                arguments.add(Term.of(new SpecialForms(inside).unit(argument.toString())));
            else if (call.name().matches("concat.*|json.*_build_.*"))
                arguments.add(new SqlLiterals(rebuild()).typed(argument, inside));
            else arguments.add(inside.of(argument));
        }
        return arguments;
    }

    private Term separator(Call call) {
        if (call.keywords().isEmpty()) return Term.EMPTY;
        Function.KeywordArgument given = call.keywords().getFirst();
        if (call.keywords().size() > 1
                || !call.name().equals("group_concat")
                || !given.getKeyword().equalsIgnoreCase("separator")
                || !(given.getExpression() instanceof StringValue text))
            throw rebuild().unsupported(given);
        return Term.format(" SEPARATOR {}", expressions.of(text));
    }

    private void collect(Call call, List<Term> arguments, List<Term> filter, boolean isOverOtherRows) {
        if (isOverOtherRows)
            throw Failure.validation(
                    "%s works only on the groups of its own SELECT, and without OVER.".formatted(call.name()));
        for (Term argument : arguments) {
            Term value = Term.format("({})::pg_catalog.text", argument);
            expressions
                    .scope()
                    .collected()
                    .add(filter.isEmpty() ? value : Term.format("CASE WHEN {} THEN {} END", filter.getFirst(), value));
        }
    }

    private long copies(Call call, SqlFunctions.Kind kind, List<Term> arguments, long largest) {
        var literals = new SqlLiterals(rebuild());
        return switch (kind) {
            case SCALAR, WINDOW, AGGREGATE -> largest;
            case COLLECTING -> COLLECTED;
            case JOINING ->
                Term.copiesOf(arguments)
                        + (call.name().equals("concat_ws") && arguments.size() > 3
                                ? arguments.getFirst().copies() * (arguments.size() - 3)
                                : 0);
            case EXPANDING -> EXPANSION * Math.max(1, Term.copiesOf(arguments));
            case PADDING -> {
                if (arguments.size() < 2
                        || literals.wholeNumber(call.arguments().get(1)) > MAX_PADDING)
                    throw Failure.limit("%s takes a length of at most %d.".formatted(call.name(), MAX_PADDING));
                yield Math.max(largest, 10);
            }
            case REPEATING -> Math.max(1, largest) * repeats(call, literals);
        };
    }

    private long repeats(Call call, SqlLiterals literals) {
        long length = 0;
        for (Expression text : call.arguments().stream()
                .skip(call.name().endsWith("replace") ? 2 : 1)
                .limit(call.name().endsWith("replace") ? 1 : 2)
                .toList()) {
            if (!SafeComparisons.isLiteral(text))
                throw Failure.validation("The text that %s puts in must be written out: %s"
                        .formatted(call.name(), rebuild().text.quote(text)));
            length += literals.text(text).orElseGet(text::toString).length();
        }
        if (!call.name().equals("replace") || length == 0) return length + 1;
        return Math.ceilDiv(
                length,
                Math.max(1, literals.text(call.arguments().get(1)).orElse("").length()));
    }

    /** SUBSTRING(x FROM 1 FOR 2) and POSITION(x IN y). */
    private Term withKeywords(Function function) {
        rebuild().only(function, "nameparts namedParameters");
        NamedExpressionList<?> given = function.getNamedParameters();
        String template = (function.getName() + "("
                        + String.join(" {} ", given.getNames()).strip() + " {})")
                .toUpperCase(Locale.ROOT);
        if (!template.matches("SUBSTRING\\(\\{} FROM \\{}( FOR \\{})?\\)|POSITION\\(\\{} IN \\{}\\)"))
            throw rebuild().unsupported(function);
        return Term.format(template, expressions.all(given).toArray(Term[]::new))
                .mayFail();
    }
}
