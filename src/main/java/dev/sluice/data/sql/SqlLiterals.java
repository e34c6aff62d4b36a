package dev.sluice.data.sql;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import net.sf.jsqlparser.expression.BooleanValue;
import net.sf.jsqlparser.expression.DoubleValue;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.JdbcNamedParameter;
import net.sf.jsqlparser.expression.LongValue;
import net.sf.jsqlparser.expression.NullValue;
import net.sf.jsqlparser.expression.SignedExpression;
import net.sf.jsqlparser.expression.StringValue;
import org.postgresql.util.PGobject;
import tools.jackson.databind.JsonNode;

/** Writes a query's fixed values, and binds its parameters. */
record SqlLiterals(Rebuild rebuild) {
    private static final int MAX_ITEMS = 10_000;
    private static final Pattern NUMBER = Pattern.compile("(?=\\.?\\d)\\d{0,65}(\\.\\d{0,65})?([eE][+-]?\\d{1,2})?");

    /** About what a stored text has, for {@link Term#copies}. */
    private static final int USUAL_LENGTH = 100;

    Term of(Expression value) {
        return switch (value) {
            case StringValue _ -> written(text(value).orElseThrow());
            case LongValue _, DoubleValue _ -> number(value.toString());
            case SignedExpression negative -> Term.format("- {}", of(negative.getExpression()));
            case BooleanValue flag -> Term.of(flag.getValue() ? "TRUE" : "FALSE");
            case NullValue _ -> Term.of("NULL");
            case JdbcNamedParameter parameter -> bound(parameter, valueOf(parameter));
            default -> throw rebuild.unsupported(value);
        };
    }

    Term number(String digits) {
        if (!NUMBER.matcher(digits).matches())
            throw Failure.validation(
                    "A number can have 65 digits, and 2 in its exponent: " + rebuild.text.quote(digits));
        return Term.of(digits);
    }

    /** The text, if the value is one that is known before the query runs. */
    Optional<String> text(Expression value) {
        if (value instanceof JdbcNamedParameter parameter)
            return valueOf(parameter).stringValueOpt();
        if (!(value instanceof StringValue text)) return Optional.empty();
        rebuild.only(text, "value quoteStr");
        return Optional.of(rebuild.text.meant("'" + text.getValue() + "'"));
    }

    /**
     * Written out, a text takes the type of what it is compared with, and is the same in SELECT and in GROUP BY. No form depends on how the server
     * is set to read a backslash.
     */
    Term written(String text) {
        requireStorable(text);
        String doubled = text.replace("'", "''");
        Sql sql;
        if (!text.contains("\\")) sql = Sql.of("'" + doubled + "'");
        else sql = rebuild.isPostgres() ? Sql.of("E'" + doubled.replace("\\", "\\\\") + "'") : Sql.param(text);
        return Term.of(sql).copying(text.length() / USUAL_LENGTH);
    }

    private static void requireStorable(String text) {
        if (!Texts.storable(text).equals(text))
            throw Failure.validation("A text can't have a NUL or half of a character.");
    }

    /** For a place where PostgreSQL has nothing to take a parameter's type from. */
    Term typed(Expression value, ExpressionBuilder expressions) {
        Term term = expressions.of(value);
        return rebuild.isPostgres()
                        && value instanceof JdbcNamedParameter
                        && text(value).isPresent()
                ? Term.format("{}::pg_catalog.text", term)
                : term;
    }

    /** A number of rows or characters. */
    Term count(Expression value) {
        var _ = wholeNumber(value);
        return of(value);
    }

    long wholeNumber(Expression value) {
        String digits = value instanceof JdbcNamedParameter parameter
                ? valueOf(parameter).toString()
                : value.toString();
        if (!digits.matches("\\d{1,18}"))
            throw Failure.validation("%s must be a whole number, 0 or more.".formatted(rebuild.text.quote(value)));
        return Long.parseLong(digits);
    }

    /** A parameter in the list of IN. */
    List<Term> items(JdbcNamedParameter parameter) {
        JsonNode value = valueOf(parameter);
        if (!value.isArray()) return List.of(bound(parameter, value));
        if (value.size() > MAX_ITEMS)
            throw Failure.limit("%s can have at most %s.".formatted(parameter, Texts.count(MAX_ITEMS, "item")));
        return value.valueStream().map(item -> bound(parameter, item)).toList();
    }

    private JsonNode valueOf(JdbcNamedParameter parameter) {
        if (!parameter.getParameterCharacter().equals(":")) throw rebuild.unsupported(parameter);
        JsonNode value = rebuild.params.get(parameter.getName());
        if (value == null)
            throw Failure.validation(
                    "There is no parameter %s. %s".formatted(parameter, Texts.choices(rebuild.params.propertyNames())));
        return value;
    }

    private Term bound(JdbcNamedParameter parameter, JsonNode value) {
        if (Json.isAbsent(value)) return Term.of("NULL");
        if (value.isContainer())
            throw Failure.validation(
                    "%s must be a text, a number, a boolean or null. A list of those fits only in IN (%1$s)."
                            .formatted(parameter));
        Object bound;
        if (value.isBoolean()) bound = value.booleanValue();
        else if (value.isString()) bound = untyped(value.stringValue());
        else if (!value.isIntegralNumber() || !value.canConvertToLong()) bound = value.decimalValue();
        else if (value.canConvertToInt()) bound = value.intValue();
        else bound = value.longValue();
        return Term.of(Sql.param(bound)).copying(1);
    }

    /** So that it can be a date or an id, as a text that is written out can. */
    private Object untyped(String text) {
        requireStorable(text);
        if (!rebuild.isPostgres()) return text;
        var unknown = new PGobject();
        unknown.setType("unknown");
        try {
            unknown.setValue(text);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        return unknown;
    }
}
