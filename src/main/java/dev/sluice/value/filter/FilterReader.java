package dev.sluice.value.filter;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Problems;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;

/** Reads filters and sorts, and names the place of each mistake in them. */
public final class FilterReader {
    private static final int MAX_CONDITIONS = 1_000;
    private static final int MAX_SORT_KEYS = 20;

    private final FilterableProperties filterable;
    private final Predicate<JsonNode> notKnownYet;
    private final Problems problems = new Problems();
    private int conditions;
    private boolean forgiving;
    private ZoneId zone = ZoneOffset.UTC;

    private FilterReader(FilterableProperties filterable, Predicate<JsonNode> notKnownYet) {
        this.filterable = filterable;
        this.notKnownYet = notKnownYet;
    }

    public static FilterReader of(FilterableProperties filterable) {
        return new FilterReader(filterable, _ -> false);
    }

    /** For a grant, where a user's list may have values that mean nothing to this class. They match no object. */
    public static FilterReader forgiving(FilterableProperties filterable) {
        FilterReader reader = of(filterable);
        reader.forgiving = true;
        return reader;
    }

    /** For checking on save, when the bindings in a filter have no values yet. */
    public static FilterReader skippingBindings(FilterableProperties filterable) {
        return new FilterReader(filterable, Binding::isBound);
    }

    /** With days beginning in that zone. A filter that is only checked needs none. */
    public FilterReader in(ZoneId where) {
        zone = where;
        return this;
    }

    public Filter filter(JsonNode json, String place) {
        Filter filter = new Filter.All(each(json, place, "conditions", this::condition));
        if (conditions > MAX_CONDITIONS)
            problems.add(place, "A filter can have at most %d conditions.".formatted(MAX_CONDITIONS));
        problems.throwAs(Failure.VALIDATION);
        return filter;
    }

    public Sort sort(JsonNode json, String place) {
        Sort sort = new Sort(each(json, place, "{ property, descending }", this::key));
        if (sort.keys().size() > MAX_SORT_KEYS)
            problems.add(place, "A sort can have at most %d properties.".formatted(MAX_SORT_KEYS));
        problems.throwAs(Failure.VALIDATION);
        return sort;
    }

    private <T> List<T> each(
            JsonNode json, String place, String items, BiFunction<JsonNode, String, Optional<T>> read) {
        List<T> all = new ArrayList<>();
        if (Json.isAbsent(json) || notKnownYet.test(json)) return all;
        if (!json.isArray())
            problems.add(place, "This must be a list of %s, not %s.".formatted(items, Json.quoted(json)));
        for (int i = 0; json.isArray() && i < json.size(); i++) {
            String at = Json.pointer(place, i);
            if (json.get(i).isObject()) read.apply(json.get(i), at).ifPresent(all::add);
            else if (!notKnownYet.test(json.get(i)))
                problems.add(at, "This must be an object, not %s.".formatted(Json.quoted(json.get(i))));
        }
        return all;
    }

    private Optional<Filter> condition(JsonNode json, String place) {
        conditions++;
        if (json.has("any")) {
            allowOnly(json, place, "any");
            return Optional.of(new Filter.Any(each(json.get("any"), place + "/any", "conditions", this::condition)));
        }
        allowOnly(json, place, "property", "op", "value");
        Optional<PropertyPath> property = part(json, place, "property", name -> PropertyPath.read(name, filterable));
        Optional<Op> op = part(json, place, "op", Op::read);
        if (property.isEmpty() || op.isEmpty()) return Optional.empty();
        return part(json, place, "value", value -> test(property.get(), op.get(), value));
    }

    private Filter test(PropertyPath path, Op op, JsonNode given) {
        Typed property = path.last();
        if (!op.takesValue()) return new Filter.Test(path, op, Set.of());
        if (property.type() == Type.JSON)
            throw Failure.validation(
                    "%s is json, so it can only be tested with isEmpty or isNotEmpty.".formatted(path));
        if (given.isMissingNode()) throw Failure.validation("The condition on %s needs a value.".formatted(path));
        if (op == Op.IN && !given.isArray() && !given.isNull())
            throw Failure.validation("in needs a list, not %s.".formatted(Json.quoted(given)));
        boolean isText = property.type() == Type.STRING || property.type() == Type.ENUM;
        if (op == Op.CONTAINS && !isText) {
            if (property.list()) return test(path, Op.EQ, given);
            throw Failure.validation("contains is for text, and %s is %s.".formatted(path, property.type()));
        }
        ValueType type = op == Op.CONTAINS
                ? ValueType.of(Type.STRING)
                : property.valueType().single();
        Set<JsonNode> values = new LinkedHashSet<>();
        for (JsonNode value : op == Op.IN ? given.values() : List.of(given)) {
            if (value.isNull() || notKnownYet.test(value)) continue;
            try {
                values.add(Filter.Test.plain(
                        ValueType.storable(type.accept(comparable(value, type), ValueType.Spelling.TEXT_TOO))));
            } catch (Failure wrong) {
                if (op == Op.IN && forgiving) continue;
                throw Failure.validation("The value for %s %s.".formatted(path, wrong.getMessage()));
            }
        }
        return new Filter.Test(path, op, values);
    }

    /** A date is compared with the day of a moment such as $now, and a moment with the start of a day, both in the reader's zone. */
    private JsonNode comparable(JsonNode value, ValueType type) {
        String text = value.stringValue("");
        try {
            if (type.type() == Type.DATE && text.matches("\\d{4}-\\d\\d-\\d\\dT.+"))
                return Json.of(OffsetDateTime.parse(text)
                        .atZoneSameInstant(zone)
                        .toLocalDate()
                        .toString());
            if (type.type() == Type.DATETIME && text.matches("\\d{4}-\\d\\d-\\d\\d"))
                return Json.of(
                        LocalDate.parse(text).atStartOfDay(zone).toInstant().toString());
        } catch (DateTimeException _) {
            // the property's type says what is wrong with it
        }
        return value;
    }

    private Optional<Sort.By> key(JsonNode json, String place) {
        allowOnly(json, place, "property", "descending");
        boolean descending = part(json, place, "descending", flag -> {
                    try {
                        return ValueType.of(Type.BOOLEAN)
                                .accept(flag, ValueType.Spelling.TEXT_TOO)
                                .booleanValue(false);
                    } catch (Failure wrong) {
                        throw Failure.validation("descending %s.".formatted(wrong.getMessage()));
                    }
                })
                .orElse(false);
        return part(json, place, "property", name -> {
            PropertyPath path = PropertyPath.read(name, filterable);
            if (!path.last().valueType().hasOrder())
                throw Failure.validation("%s is %s, which has no order."
                        .formatted(path, path.last().valueType()));
            return new Sort.By(path, descending);
        });
    }

    private <T> Optional<T> part(JsonNode json, String place, String key, Function<JsonNode, T> read) {
        if (notKnownYet.test(json.path(key))) return Optional.empty();
        try {
            return Optional.of(read.apply(json.path(key)));
        } catch (Failure wrong) {
            problems.add(Json.pointer(place, key), wrong.getMessage());
            return Optional.empty();
        }
    }

    private void allowOnly(JsonNode json, String place, String... keys) {
        for (String key : json.propertyNames()) {
            if (!List.of(keys).contains(key))
                problems.add(Json.pointer(place, key), "This key means nothing here. " + Texts.choices(List.of(keys)));
        }
    }
}
