package dev.sluice.value.filter;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Texts;
import dev.sluice.value.Type;
import dev.sluice.value.Typed;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * A property of an object, or of one that it refers to: {@code customer.region}.
 *
 * @param targetFilters one for each reference. An object behind it that doesn't match is like an unset reference
 */
public record PropertyPath(List<Typed> steps, List<Filter> targetFilters) {
    private static final int MAX_STEPS = 5;

    /** Finds the object that a reference points to, or gives a missing node if the caller can't read it. */
    @FunctionalInterface
    public interface Referenced {
        JsonNode find(Typed reference, String id);
    }

    public static PropertyPath of(Typed property) {
        return new PropertyPath(List.of(property), List.of());
    }

    public static PropertyPath read(JsonNode json, FilterableProperties filterable) {
        if (!json.isString())
            throw Failure.validation(
                    "This must be a property's name. " + Texts.choices(Named.names(filterable.properties())));
        String[] names = json.stringValue().split("\\.", -1);
        if (names.length > MAX_STEPS)
            throw Failure.validation("A property can be at most %d references away.".formatted(MAX_STEPS - 1));
        List<Typed> steps = new ArrayList<>();
        List<Filter> targetFilters = new ArrayList<>();
        FilterableProperties here = filterable;
        for (String name : names) {
            if (!steps.isEmpty()) {
                Typed reference = steps.getLast();
                here = (reference.type() == Type.REFERENCE && !reference.list()
                                ? here.behind(reference)
                                : Optional.<FilterableProperties>empty())
                        .orElseThrow(() ->
                                Failure.validation("Nothing can follow %s after a dot.".formatted(reference.name())));
            }
            List<? extends Typed> known = here.properties();
            steps.add(Named.<Typed>find(known, name)
                    .orElseThrow(() -> Failure.validation("There is no property %s. %s"
                            .formatted(Json.quoted(name), Texts.choices(Named.names(known))))));
            if (steps.size() > 1) targetFilters.add(here.objectsShowing(steps.getLast()));
        }
        return new PropertyPath(List.copyOf(steps), List.copyOf(targetFilters));
    }

    /** A property of the object that this leads to. */
    public PropertyPath then(Typed property) {
        return then(Filter.everything(), of(property));
    }

    private PropertyPath then(Filter targetFilter, PropertyPath rest) {
        return new PropertyPath(
                Stream.concat(steps.stream(), rest.steps.stream()).toList(),
                Stream.of(targetFilters, List.of(targetFilter), rest.targetFilters)
                        .flatMap(List::stream)
                        .toList());
    }

    /** The path from the object behind its first reference. */
    public PropertyPath rest() {
        return new PropertyPath(steps.subList(1, steps.size()), targetFilters.subList(1, targetFilters.size()));
    }

    /** Every path that is read to find its value: itself, and those of its target filters, all from the same object. */
    public Stream<PropertyPath> withFilterPaths() {
        if (steps.size() == 1) return Stream.of(this);
        Filter filter = targetFilters.getFirst();
        return Stream.concat(Stream.of(rest()), filter.paths())
                .flatMap(PropertyPath::withFilterPaths)
                .map(further -> of(steps.getFirst()).then(filter, further));
    }

    /** Each chain of references that is followed to find the values of these paths. */
    public static List<List<Typed>> referencesRead(Stream<PropertyPath> paths) {
        return paths.flatMap(PropertyPath::withFilterPaths)
                .map(PropertyPath::references)
                .distinct()
                .toList();
    }

    public Typed last() {
        return steps.getLast();
    }

    /** The references that it follows, which are all of its steps but the last. */
    public List<Typed> references() {
        return steps.subList(0, steps.size() - 1);
    }

    public JsonNode valueIn(JsonNode object, Referenced referenced) {
        JsonNode value = object.path(steps.getFirst().name());
        for (int i = 1; i < steps.size(); i++) {
            if (Json.isAbsent(value)) return MissingNode.getInstance();
            JsonNode target = referenced.find(steps.get(i - 1), value.stringValue());
            if (!targetFilters.get(i - 1).matches(target, referenced)) return MissingNode.getInstance();
            value = target.path(steps.get(i).name());
        }
        return value;
    }

    /** Whether it leads to one boolean, which counts as false where it is unset. */
    public boolean isFlag() {
        return last().type() == Type.BOOLEAN && !last().list();
    }

    /** What is compared and sorted by. A boolean behind a reference that leads nowhere is still unset. */
    public JsonNode comparedIn(JsonNode object, Referenced referenced) {
        JsonNode value = valueIn(object, referenced);
        return value.isNull() && isFlag() ? Json.of(false) : value;
    }

    @Override
    public String toString() {
        return String.join(".", Named.names(steps));
    }
}
