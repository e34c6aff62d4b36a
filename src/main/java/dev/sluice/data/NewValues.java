package dev.sluice.data;

import dev.sluice.data.classes.DataClass;
import dev.sluice.data.classes.Property;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What an update does to an object's properties.
 *
 * @param set the values that it writes
 * @param added amounts for numbers, which count from whatever value is stored by then
 */
public record NewValues(JsonNode set, JsonNode added) {
    public static final String ADD = "add";

    public static NewValues setting(JsonNode values) {
        return new NewValues(values, Json.object());
    }

    /** Like {@link DataClass#accept}, but a number's value may also be {@code { "add": amount }}. */
    public static NewValues accept(DataClass dataClass, JsonNode given, ValueType.Spelling spelling) {
        List<String> adding = dataClass.definition().properties().stream()
                .filter(property -> isAdd(property, given.path(property.name())))
                .map(Property::name)
                .toList();
        if (adding.isEmpty()) return setting(dataClass.accept(given, spelling));
        ObjectNode plain = Json.copy(given);
        var problems = new Problems();
        for (String name : adding) {
            plain.set(name, given.get(name).get(ADD));
            if (plain.get(name).isNull())
                problems.add(Json.pointer("", name), "The amount to add to %s is missing.".formatted(name));
        }
        problems.throwAs(Failure.VALIDATION);
        ObjectNode accepted = dataClass.accept(plain, spelling);
        return new NewValues(Json.object().setAll(accepted).without(adding), accepted.retain(adding));
    }

    public static boolean canAddTo(Typed property) {
        return property.type().isNumber() && !property.list();
    }

    public static boolean isAdd(Typed property, JsonNode value) {
        return canAddTo(property) && value.size() == 1 && value.has(ADD);
    }

    /** An unset number counts as 0. */
    public static JsonNode sum(JsonNode value, JsonNode amount) {
        BigDecimal sum = value.decimalValue(BigDecimal.ZERO).add(amount.decimalValue(BigDecimal.ZERO));
        return value.isBigDecimal() || amount.isBigDecimal() ? Json.of(sum) : Json.of(sum.toBigInteger());
    }

    public static JsonNode difference(JsonNode value, JsonNode less) {
        return sum(
                value,
                less.isBigDecimal()
                        ? Json.of(less.decimalValue().negate())
                        : Json.of(less.bigIntegerValue(BigInteger.ZERO).negate()));
    }

    public boolean isEmpty() {
        return set.isEmpty() && added.isEmpty();
    }

    /** The resulting values for that object, with the amounts added to its numbers. */
    public ObjectNode on(JsonNode object) {
        ObjectNode values = Json.copy(set);
        added.forEachEntry((name, amount) -> values.set(name, sum(object.path(name), amount)));
        return values;
    }

    /** The combined effect of these and then the next. */
    public NewValues then(NewValues next) {
        ObjectNode values = Json.copy(set).setAll(next.set.asObject());
        ObjectNode amounts = Json.copy(added).without(next.set.propertyNames());
        next.added.forEachEntry((name, amount) -> {
            ObjectNode into = values.has(name) ? values : amounts;
            into.set(name, sum(into.path(name), amount));
        });
        return new NewValues(values, amounts);
    }
}
