package dev.sluice.data.sql;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.Failure;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.ArrayConstructor;
import net.sf.jsqlparser.expression.ArrayExpression;
import net.sf.jsqlparser.expression.CastExpression;
import net.sf.jsqlparser.expression.DateTimeLiteralExpression;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.ExtractExpression;
import net.sf.jsqlparser.expression.Function;
import net.sf.jsqlparser.expression.IntervalExpression;
import net.sf.jsqlparser.expression.JsonExpression;
import net.sf.jsqlparser.expression.TimeKeyExpression;
import net.sf.jsqlparser.expression.TimezoneExpression;
import net.sf.jsqlparser.expression.TranscodingFunction;
import net.sf.jsqlparser.expression.TrimFunction;

/** Rebuilds the values that have a syntax of their own: casts, times, TRIM, arrays and paths into JSON. Any of them can fail. */
record SpecialForms(ExpressionBuilder expressions) {
    private static final List<String> UNITS = Texts.words("""
            year quarter month week day hour minute second microsecond year_month day_hour day_minute day_second hour_minute
            hour_second minute_second epoch dow isodow doy isoyear decade century milliseconds microseconds""");

    private static final Pattern TYPE = Pattern.compile("([a-z][a-z0-9 ]*?) ?(\\(\\d{1,3}(?:, ?\\d{1,3})?\\))?(\\[])?");

    /** Each type's own name, and then what else it is called. */
    private static final Map<String, String> POSTGRESQL_TYPES = types("""
            text; varchar, character varying; bpchar, char, character; int2, smallint; int4, int, integer; int8, bigint; numeric, decimal;
            float4, real; float8, float, double precision; bool, boolean; date; time; timestamp, timestamp without time zone;
            timestamptz, timestamp with time zone; interval; uuid; json; jsonb""");

    private static final Map<String, String> MYSQL_TYPES = types("""
            char, varchar, text; signed, signed integer, int, integer, bigint; unsigned, unsigned integer; decimal, numeric;
            double, double precision, real; float; date; time; datetime, timestamp""");

    private static Map<String, String> types(String list) {
        Map<String, String> types = new TreeMap<>();
        for (String type : list.split(";\\s+", -1)) {
            List<String> names = List.of(type.split(", ", -1));
            names.forEach(name -> types.put(name, names.getFirst()));
        }
        return types;
    }

    private Rebuild rebuild() {
        return expressions.rebuild();
    }

    Optional<Term> of(Expression value) {
        return Optional.ofNullable(
                switch (value) {
                    case CastExpression cast -> cast(cast);
                    case DateTimeLiteralExpression time ->
                        Term.format("CAST({} AS " + type(time.getType().name()) + ")", quoted(time.getValue()));
                    case TimeKeyExpression now -> clock(now);
                    case IntervalExpression interval -> {
                        if (isAlias(interval))
                            throw Failure.validation("Write AS before an alias, or INTERVAL before an amount of time: "
                                    + rebuild().text.quote(interval));
                        yield interval(interval);
                    }
                    case ExtractExpression extract ->
                        Term.format(
                                "EXTRACT(" + unit(extract.getName()) + " FROM {})",
                                expressions.of(extract.getExpression()));
                    case TimezoneExpression zoned -> {
                        rebuild().requirePostgres("AT TIME ZONE", "convert_tz");
                        List<Term> parts = expressions.all(List.of(zoned.getLeftExpression()));
                        parts.addAll(expressions.all(zoned.getTimezoneExpressions()));
                        yield Term.join(" AT TIME ZONE ", parts);
                    }
                    case TrimFunction trim -> trim(trim);
                    case JsonExpression path -> path(path);
                    case ArrayConstructor array -> {
                        rebuild().only(array, "expressions arrayKeyword");
                        rebuild().requirePostgres("arrays", "IN (…)");
                        List<Term> items = expressions.all(array.getExpressions());
                        yield Term.format("ARRAY[{}]", Term.join(", ", items)).copying(2 * Term.copiesOf(items));
                    }
                    case ArrayExpression item -> {
                        rebuild().only(item, "objExpression indexExpression");
                        rebuild().requirePostgres("arrays", "json_extract");
                        yield Term.format(
                                "{}[{}]",
                                expressions.of(item.getObjExpression()),
                                expressions.of(item.getIndexExpression()));
                    }
                    case TranscodingFunction _ ->
                        throw Failure.validation("CONVERT is not supported. Use CAST(x AS type).");
                    default -> null;
                });
    }

    private Term quoted(String parsed) {
        if (!parsed.matches("'\\d+'")) throw rebuild().unsupported(parsed);
        return new SqlLiterals(rebuild()).written(rebuild().text.meant(parsed));
    }

    private Term clock(TimeKeyExpression now) {
        String name =
                now.getStringValue().toUpperCase(Locale.ROOT).replace("()", "").replace(' ', '_');
        if (!name.matches("CURRENT_(DATE|TIME|TIMESTAMP)")) throw rebuild().unsupported(now);
        return Term.of(name);
    }

    private Term cast(CastExpression cast) {
        rebuild().only(cast, "keyword leftExpression colDataType isImplicitCast");
        if (cast.keyword != null && !cast.keyword.isEmpty() && !cast.keyword.equalsIgnoreCase("cast"))
            throw rebuild().unsupported(cast);
        String type = type(cast.getColDataType().toString());
        boolean isOperator = !"cast".equalsIgnoreCase(cast.keyword) && !cast.isImplicitCast();
        if (isOperator) rebuild().requirePostgres("::", "CAST(x AS type)");
        Term value = expressions.of(cast.getLeftExpression());
        return Term.format(isOperator ? "{}::" + type : "CAST({} AS " + type + ")", value)
                .copying(Math.max(1, value.copies()));
    }

    private String type(String written) {
        Map<String, String> types = rebuild().isPostgres() ? POSTGRESQL_TYPES : MYSQL_TYPES;
        Matcher parts = TYPE.matcher(Texts.fold(written).strip());
        String known = parts.matches() && (parts.group(3) == null || rebuild().isPostgres())
                ? types.get(parts.group(1))
                : null;
        if (known == null)
            throw Failure.validation(
                    "There is no type %s. %s".formatted(rebuild().text.quote(written), Texts.choices(types.keySet())));
        String size = requireNonNullElse(parts.group(2), known.equals("bpchar") ? "(1)" : "");
        return (rebuild().isPostgres() ? "pg_catalog." : "") + known + size + requireNonNullElse(parts.group(3), "");
    }

    String unit(String written) {
        String unit = Texts.fold(rebuild().text.meant(written));
        if (UNITS.contains(unit)) return unit;
        if (UNITS.contains(unit.replaceFirst("s$", ""))) return unit.substring(0, unit.length() - 1);
        throw Failure.validation(
                "There is no unit %s. %s".formatted(rebuild().text.quote(written), Texts.choices(UNITS)));
    }

    /** The parser takes "x day" for an interval, where day is an alias. */
    static boolean isAlias(IntervalExpression interval) {
        return !interval.isUsingIntervalKeyword()
                && !(interval.getExpression() instanceof Function call
                        && call.getName().equalsIgnoreCase("interval"));
    }

    /** The parser reads INTERVAL x DAY as an interval in another, and INTERVAL (x) DAY as one of a call. */
    @SuppressWarnings("deprecation") // only that getter has MySQL's own units
    private Term interval(IntervalExpression interval) {
        rebuild().only(interval, "intervalKeyword parameter intervalType intervalQualifier expression");
        String unit = interval.getIntervalQualifier() == null
                ? interval.getIntervalType()
                : interval.getIntervalQualifier().toString();
        Expression inner = interval.getExpression();
        if (unit == null && inner instanceof IntervalExpression whole) return interval(whole);
        Term amount;
        if (inner instanceof Function call && call.getName().equalsIgnoreCase("interval")) {
            rebuild().only(call, "nameparts parameters");
            amount = Term.format("({})", Term.join(", ", expressions.all(call.getParameters())));
        } else if (inner != null) amount = expressions.of(inner);
        else if (interval.getParameter().startsWith("'")) amount = quoted(interval.getParameter());
        else {
            String digits = interval.getParameter();
            amount = Term.format(
                    digits.startsWith("-") ? "- {}" : "{}",
                    new SqlLiterals(rebuild()).number(digits.replaceFirst("^-", "")));
        }
        if (unit == null) {
            rebuild().requirePostgres("INTERVAL without a unit", "INTERVAL 1 DAY");
            return Term.format("CAST({} AS pg_catalog.interval)", amount);
        }
        return rebuild().isPostgres()
                ? Term.format("(CAST({} AS pg_catalog.float8) * INTERVAL '1 " + unit(unit) + "')", amount)
                : Term.format("INTERVAL {} " + unit(unit), amount);
    }

    private Term trim(TrimFunction trim) {
        String side = trim.getTrimSpecification() == null
                ? ""
                : trim.getTrimSpecification().name() + " ";
        Term first = trim.getExpression() == null ? Term.EMPTY : expressions.of(trim.getExpression());
        if (trim.getFromExpression() == null) return Term.format("TRIM(" + side + "{})", first);
        return Term.format(
                "TRIM(" + side + (trim.isUsingFromKeyword() ? "{} FROM {})" : "{}, {})"),
                first,
                expressions.of(trim.getFromExpression()));
    }

    private Term path(JsonExpression path) {
        if (rebuild().dialect == Dialect.MARIADB)
            throw rebuild().lacks("-> or ->>", "json_unquote(json_extract(x, '$.key'))");
        List<Term> parts = expressions.all(List.of(path.getExpression()));
        for (Map.Entry<Expression, String> step : path.getIdentList()) {
            if (!step.getValue().matches(rebuild().isPostgres() ? "[-#]>>?" : "->>?"))
                throw rebuild().unsupported(path);
            parts.add(Term.format(step.getValue() + " {}", expressions.of(step.getKey())));
        }
        return Term.join(" ", parts).copying(Term.copiesOf(parts));
    }
}
