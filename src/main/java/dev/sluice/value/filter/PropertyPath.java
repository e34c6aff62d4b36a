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

/** A property of an object, or of one that it refers to: {@code customer.region}. */
public record PropertyPath(List<Typed> steps) {
    private static final int MAX_STEPS = 5;

    /** Finds the object that a reference points to, or gives a missing node if the caller can't read it. */
    @FunctionalInterface
    public interface Referenced {
        JsonNode find(Typed reference, String id);
    }

    public static PropertyPath of(Typed property) {
        return new PropertyPath(List.of(property));
    }

    public static PropertyPath read(JsonNode json, FilterableProperties filterable) {
        if (!json.isString())
            throw Failure.validation(
                    "This must be a property's name. " + Texts.choices(Named.names(filterable.properties())));
        String[] names = json.stringValue().split("\\.", -1);
        if (names.length > MAX_STEPS)
            throw Failure.validation("A property can be at most %d references away.".formatted(MAX_STEPS - 1));
        List<Typed> steps = new ArrayList<>();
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
        }
        return new PropertyPath(List.copyOf(steps));
    }

    /** A property of the object that this leads to. */
    public PropertyPath then(Typed property) {
        return new PropertyPath(
                Stream.concat(steps.stream(), Stream.of(property)).toList());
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
            value = referenced
                    .find(steps.get(i - 1), value.stringValue())
                    .path(steps.get(i).name());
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
