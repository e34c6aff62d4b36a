package dev.sluice.flow.provenance;

import dev.sluice.value.Names;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * An argument that says where something goes or what is destroyed.
 *
 * @param path the argument's name, and the keys that lead to the value inside it. A list on the way stands for all its items
 */
public record Target(List<String> path, Kind kind) {
    public enum Kind {
        RECIPIENT,
        HOST,
        /** The address of a page to read. It counts once the agent holds private data, and a link that it has read will do. */
        PAGE,
        PROPERTY,
        OTHER;

        /** For people. */
        public String noun() {
            return switch (this) {
                case RECIPIENT -> "a recipient";
                case HOST -> "a request's host";
                case PAGE -> "a page's address";
                case PROPERTY -> "a trusted or sent-to property";
                case OTHER -> "what it acts on";
            };
        }
    }

    public static Target of(String argument, Kind kind) {
        return new Target(List.of(argument), kind);
    }

    /** @param dotted such as {@code message.to} */
    public static Target at(String dotted, Kind kind) {
        return new Target(List.of(dotted.split("\\.", -1)), kind);
    }

    public String argument() {
        return path.getFirst();
    }

    public String name() {
        return String.join(".", path);
    }

    Stream<String> valuesIn(JsonNode input) {
        return valuesIn(input.path(argument()), path.subList(1, path.size()));
    }

    private static Stream<String> valuesIn(JsonNode value, List<String> steps) {
        if (value.isArray()) return value.valueStream().flatMap(item -> valuesIn(item, steps));
        if (!value.isObject()) return Scalars.in(value);
        // A server may take its recipients as keys.
        if (steps.isEmpty()) {
            boolean hasOnlyKeys = value.valueStream().noneMatch(Scalars::hasText);
            return Stream.concat(
                    value.propertyNames().stream().filter(key -> hasOnlyKeys || !Names.isName(key)),
                    value.valueStream().flatMap(inner -> valuesIn(inner, steps)));
        }
        return value.propertyStream().flatMap(entry -> {
            // Some servers read keys in any case.
            if (entry.getKey().equalsIgnoreCase(steps.getFirst()))
                return valuesIn(entry.getValue(), steps.subList(1, steps.size()));
            // A path has no positions, and a binding can't tell a position from a key that is a number.
            return isPosition(entry.getKey()) ? valuesIn(entry.getValue(), steps) : Stream.empty();
        });
    }

    static boolean isPosition(String step) {
        return step.chars().allMatch(Character::isDigit);
    }
}
