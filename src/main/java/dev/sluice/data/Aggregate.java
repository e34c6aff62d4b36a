package dev.sluice.data;

import dev.sluice.value.Failure;
import dev.sluice.value.Type;
import dev.sluice.value.filter.PropertyPath;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One figure for each group of the objects that a query finds. A count needs no property. */
public record Aggregate(
        Function function,
        @Nullable PropertyPath property,
        @Nullable PropertyPath groupBy) {
    public static final int MAX_GROUPS = 1_000;

    public enum Function {
        COUNT,
        SUM,
        AVG,
        MIN,
        MAX;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    public record Group(JsonNode key, JsonNode value) {}

    Stream<PropertyPath> paths() {
        return Stream.concat(Stream.ofNullable(groupBy), Stream.ofNullable(property));
    }

    public void check() {
        if (function == Function.COUNT) return;
        if (property == null) throw Failure.validation(function + " needs a property.");
        Type type = property.last().type();
        boolean adds = function == Function.SUM || function == Function.AVG;
        if (adds ? !type.isNumber() : type == Type.BOOLEAN || type == Type.REFERENCE) {
            throw Failure.validation("%s can't be taken of %s, which is a %s.".formatted(function, property, type));
        }
    }
}
