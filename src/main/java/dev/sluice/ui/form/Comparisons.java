package dev.sluice.ui.form;

import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.filter.Op;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A filter's comparisons as the screens word and offer them. */
public final class Comparisons {
    private static final Map<String, String> LABELS = Map.of(
            "eq",
            "is",
            "ne",
            "is not",
            "lt",
            "<",
            "lte",
            "≤",
            "gt",
            ">",
            "gte",
            "≥",
            "in",
            "is one of",
            "isEmpty",
            "is empty",
            "isNotEmpty",
            "is not empty");

    private Comparisons() {}

    public static String label(String op) {
        return LABELS.getOrDefault(op, op);
    }

    /** Those that mean something for the property, with the most usual first. */
    static List<String> offeredFor(Typed property) {
        return Stream.of(Op.values())
                .filter(op -> switch (op) {
                    case IS_EMPTY, IS_NOT_EMPTY -> true;
                    case EQ, NE, IN -> property.type() != Type.JSON;
                    case CONTAINS -> property.type() == Type.STRING;
                    case LT, LTE, GT, GTE ->
                        !List.of(Type.JSON, Type.REFERENCE, Type.BOOLEAN, Type.ENUM)
                                .contains(property.type());
                })
                .map(Op::toString)
                .toList();
    }
}
