package dev.sluice.flow.provenance;

import dev.sluice.value.Json;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The pieces of text in a JSON value. */
public final class Scalars {
    private Scalars() {}

    /** Its strings, numbers and booleans at any depth, without the blank ones. */
    public static Stream<String> in(JsonNode value) {
        if (value.isContainer()) return value.valueStream().flatMap(Scalars::in);
        return Stream.of(Json.spliced(value)).filter(text -> !text.isBlank());
    }

    static Stream<String> keys(JsonNode value) {
        return Stream.concat(value.propertyNames().stream(), value.valueStream().flatMap(Scalars::keys));
    }

    static Stream<String> withKeys(JsonNode value) {
        return Stream.concat(in(value), keys(value));
    }

    /** A key can say as much as a value. */
    static boolean hasText(JsonNode value) {
        if (value.isArray()) return value.valueStream().anyMatch(Scalars::hasText);
        return value.isObject()
                ? !value.isEmpty()
                : value.isNumber() || !value.stringValue("").isBlank();
    }
}
