package dev.sluice.value;

import static java.util.Objects.requireNonNullElse;

import dev.sluice.value.shape.Binding;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A property, param or variable: a name for values of one type. */
public interface Typed extends Named {
    Type type();

    boolean list();

    /** What an enum allows. */
    List<String> values();

    /** The class that a reference points into. */
    @Nullable
    String objectClass();

    @Nullable
    Integer scale();

    @Nullable
    JsonNode schema();

    @Nullable
    JsonNode defaultValue();

    @Nullable
    String description();

    /** A declaration alone doesn't tell what ids its class has, so a reference takes any. {@code Schema.typeOf} knows. */
    default ValueType valueType() {
        return new ValueType(type(), list(), values(), scale(), schema()).withAnyKey(true);
    }

    /** The value in its one stored spelling, or a failure that names this and says what it takes. */
    default JsonNode accept(JsonNode value, ValueType.Spelling spelling) {
        return acceptAs(valueType(), value, spelling);
    }

    default JsonNode acceptAs(ValueType type, JsonNode value, ValueType.Spelling spelling) {
        try {
            return type.accept(value, spelling);
        } catch (Failure wrong) {
            throw Failure.validation("%s %s.".formatted(name(), wrong.getMessage()));
        }
    }

    /** Converts text from a form or a URL, which can't itself express a list, JSON or null. */
    default JsonNode fromText(JsonNode given) {
        if (given.isArray()) return given;
        if (given.stringValue().isEmpty() && (type() != Type.STRING || list())) return Json.NULL;
        if (type() != Type.JSON) return list() ? Json.array().add(given) : given;
        try {
            return Json.parse(given.stringValue());
        } catch (Failure notJson) {
            throw Failure.validationAt(Json.pointer("", name()), notJson.getMessage());
        }
    }

    /** Whether the default has bindings. It is then worked out when the name comes into scope, and the value is null until then. */
    default boolean hasBoundDefault() {
        JsonNode value = defaultValue();
        return value != null && Binding.isIn(value);
    }

    default JsonNode initialValue() {
        return accept(
                hasBoundDefault() ? Json.NULL : requireNonNullElse(defaultValue(), Json.NULL),
                ValueType.Spelling.EXACT);
    }

    /** Checks that the declaration makes sense in itself. */
    default void checkDeclaration(String place, Problems problems) {
        if ((type() == Type.ENUM) == values().isEmpty()) {
            problems.add(
                    place + "/values",
                    type() == Type.ENUM ? "An enum needs at least one value." : "Only an enum has values.");
        } else if (Set.copyOf(values()).size() < values().size()) {
            problems.add(place + "/values", "A value is listed twice.");
        }
        if ((type() == Type.REFERENCE) == (objectClass() == null)) {
            problems.add(
                    place + "/class",
                    type() == Type.REFERENCE ? "A reference needs a class." : "Only a reference has a class.");
        }
        if (scale() != null && type() != Type.DECIMAL) problems.add(place + "/scale", "Only a decimal has a scale.");
        JsonNode schema = schema();
        if (schema != null && type() != Type.JSON) problems.add(place + "/schema", "Only json has a schema.");
        if (schema != null) problems.catching(place + "/schema", () -> JsonSchemas.check(schema));
        problems.catching(place + "/default", this::initialValue);
    }
}
