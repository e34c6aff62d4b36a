package dev.sluice.script;

import static dev.sluice.script.StaticTypes.BOOLEAN;
import static dev.sluice.script.StaticTypes.NUMBER;
import static dev.sluice.script.StaticTypes.TEXT;
import static dev.sluice.script.StaticTypes.UNKNOWN;
import static java.util.stream.Collectors.joining;

import com.oracle.js.parser.TokenType;
import dev.sluice.value.ValueType;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** The types of what JavaScript's operators and best-known methods give. */
final class OperatorTypes {
    private static final StaticType DECIMAL = new StaticType.Decimal();
    private static final Set<String> PASS_EACH_ITEM = Set.of(
            "map", "flatMap", "filter", "find", "findLast", "findIndex", "findLastIndex", "some", "every", "forEach");

    private OperatorTypes() {}

    static StaticType binary(TokenType operator, StaticType left, StaticType right) {
        boolean isExact = left.equals(DECIMAL) || right.equals(DECIMAL);
        return switch (operator) {
            case EQ, NE, EQ_STRICT, NE_STRICT, LT, LE, GT, GE, IN, INSTANCEOF -> BOOLEAN;
            case AND -> left instanceof StaticType.Declared ? StaticTypes.NULL.or(right) : left.or(right);
            case OR, NULLISHCOALESC -> left.or(right);
            case SUB, MUL, DIV, MOD, EXP -> isExact ? DECIMAL : NUMBER;
            case ADD -> {
                if (left.isText() || right.isText()) yield joined(List.of(left, right));
                if (isExact) yield DECIMAL;
                yield isNumber(left) && isNumber(right) ? NUMBER : StaticTypes.EXTERNAL;
            }
            default -> UNKNOWN;
        };
    }

    private static boolean isNumber(StaticType type) {
        return type.equals(DECIMAL)
                || (type.widened() instanceof StaticType.Scalar(ValueType one)
                        && one.type().isNumber());
    }

    static StaticType joined(List<StaticType> parts) {
        return new StaticType.Text(parts.stream()
                .map(part -> switch (part) {
                    case StaticType.Text(String literal) -> literal;
                    case StaticType.Constant(JsonNode value) -> value.stringValue("");
                    default -> "";
                })
                .collect(joining()));
    }

    static StaticType function(String name) {
        return switch (name) {
            case "$decimal" -> DECIMAL;
            case "String", "$hash", "$hmac", "$uuid", "btoa", "atob" -> TEXT;
            case "Number", "parseInt", "parseFloat" -> NUMBER;
            case "Boolean" -> BOOLEAN;
            default -> UNKNOWN;
        };
    }

    /**
     * What a method passes to the function that is its first argument.
     *
     * @param start its second argument
     */
    static List<StaticType> callbackArguments(StaticType owner, String method, StaticType start) {
        StaticType item = owner.item();
        if (PASS_EACH_ITEM.contains(method)) return List.of(item);
        return switch (method) {
            case "sort", "toSorted" -> List.of(item, item);
            case "reduce", "reduceRight" -> List.of(start.equals(DECIMAL) ? DECIMAL : UNKNOWN, item);
            default -> List.of();
        };
    }

    /** @param callback what its first argument returns, if that is a function */
    static StaticType method(StaticType owner, String method, StaticType callback) {
        if (owner.equals(DECIMAL))
            return method.matches("plus|minus|times|dividedBy|toFixed")
                    ? DECIMAL
                    : method.equals("toString") ? TEXT : UNKNOWN;
        if (isNumber(owner)) return method.matches("toFixed|toString|toLocaleString") ? TEXT : StaticTypes.EXTERNAL;
        if (owner.isText())
            return switch (method) {
                case "trim", "toUpperCase", "toLowerCase", "slice", "substring", "replace", "replaceAll" -> TEXT;
                case "includes", "startsWith", "endsWith" -> BOOLEAN;
                case "split" -> new StaticType.ListOf(TEXT);
                default -> StaticTypes.EXTERNAL;
            };
        boolean isList = owner instanceof StaticType.ListOf;
        if (!isList && !(owner instanceof StaticType.Unknown)) return UNKNOWN;
        return switch (method) {
            case "filter", "slice", "sort", "toSorted", "reverse", "toReversed" -> owner;
            case "find", "findLast", "at", "pop", "shift" -> owner.item();
            case "map" -> isList ? new StaticType.ListOf(callback) : new StaticType.Unknown(callback.mayHoldObjects());
            case "reduce", "reduceRight" -> callback.equals(DECIMAL) ? DECIMAL : UNKNOWN;
            case "some", "every", "includes" -> BOOLEAN;
            case "join" -> TEXT;
            default -> UNKNOWN;
        };
    }
}
