package dev.sluice.script;

import static dev.sluice.script.StaticTypes.BOOLEAN;
import static dev.sluice.script.StaticTypes.NULL;
import static dev.sluice.script.StaticTypes.NUMBER;
import static dev.sluice.script.StaticTypes.TEXT;
import static dev.sluice.script.StaticTypes.UNKNOWN;

import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** What is known of a value before anything has run. Any value may also be null. */
public sealed interface StaticType {

    /** @param mayHoldObjects whether it may be, or have in it, objects of a class */
    record Unknown(boolean mayHoldObjects) implements StaticType {}

    record Constant(JsonNode value) implements StaticType {}

    /** @param literal the characters that it has for certain, in their order */
    record Text(String literal) implements StaticType {}

    /** One value of a type other than string and json. */
    record Scalar(ValueType type) implements StaticType {}

    /** What {@code $decimal} gives. */
    record Decimal() implements StaticType {}

    record ListOf(StaticType item) implements StaticType {}

    /**
     * An object that has these properties and no others.
     *
     * @param title what a message calls it
     * @param objectClass the class whose renames its properties follow
     */
    record Declared(String title, @Nullable String objectClass, Map<String, StaticType> properties)
            implements StaticType {}

    /**
     * An object that the code spells out.
     *
     * @param spread what it takes further properties from, as in { ...ticket, n: 1 }
     */
    record Literal(
            Map<String, StaticType> properties, @Nullable StaticType spread) implements StaticType {}

    /** @param json what stands for a value of the type json */
    static StaticType of(ValueType type, StaticType json) {
        StaticType one = switch (type.type()) {
            case JSON -> json;
            case STRING -> TEXT;
            default -> new Scalar(type.single());
        };
        return type.list() ? new ListOf(one) : one;
    }

    /** The type of its items, when it is iterated over. */
    default StaticType item() {
        return switch (this) {
            case ListOf(StaticType item) when !item.equals(NULL) -> item;
            case Unknown _ -> this;
            default -> UNKNOWN;
        };
    }

    default boolean isText() {
        return switch (this) {
            case Text _ -> true;
            case Constant(JsonNode value) -> value.isString();
            case Scalar(ValueType type) -> !type.type().isNumber() && type.type() != Type.BOOLEAN;
            default -> false;
        };
    }

    default boolean mayHoldObjects() {
        return switch (this) {
            case ListOf(StaticType item) -> item.mayHoldObjects();
            case Declared declared -> declared.objectClass() != null || holdObjects(declared.properties());
            case Literal literal -> literal.spread() != null || holdObjects(literal.properties());
            default -> false;
        };
    }

    private static boolean holdObjects(Map<String, StaticType> properties) {
        return properties.values().stream().anyMatch(StaticType::mayHoldObjects);
    }

    /** Turns a constant into its general type, such as "a" into text. */
    default StaticType widened() {
        if (!(this instanceof Constant(JsonNode value)) || value.isNull()) return this;
        return value.isString() ? TEXT : value.isNumber() ? NUMBER : BOOLEAN;
    }

    /** The type of a value that has either this type or the other. */
    default StaticType or(StaticType other) {
        if (equals(other)) return this;
        if (widened().equals(other.widened())) return widened();
        if (this instanceof ListOf one && other instanceof ListOf two) return new ListOf(one.item.or(two.item));
        if (isFallbackFor(other)) return other;
        if (other.isFallbackFor(this)) return this;
        return new Unknown(mayHoldObjects() || other.mayHoldObjects());
    }

    /** As in {@code tickets[0] ?? {}}, where what is read from the result is meant for the ticket. */
    private boolean isFallbackFor(StaticType other) {
        return other instanceof Declared && (equals(NULL) || equals(new Literal(Map.of(), null)));
    }

    /** Words that complete "this is always …". */
    default String describe() {
        return switch (this) {
            case Unknown _ -> "some value";
            case Constant(JsonNode value) -> Json.quoted(value);
            case Text _ -> "text";
            case Decimal _ -> "a number";
            case Scalar(ValueType type) ->
                switch (type.type()) {
                    case INTEGER, DECIMAL -> "a number";
                    case DATE -> "a date";
                    case DATETIME -> "a date with a time";
                    case ENUM -> "one of " + String.join(", ", type.values());
                    default -> type.type().description();
                };
            case ListOf(StaticType item) when item instanceof Unknown || item.equals(NULL) -> "a list";
            case ListOf(StaticType item) -> "a list whose items are each " + item.describe();
            case Declared _, Literal _ -> "an object";
        };
    }
}
