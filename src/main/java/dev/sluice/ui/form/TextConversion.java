package dev.sluice.ui.form;

import static java.util.stream.Collectors.joining;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** How a value is typed into a field, and back. Whatever is typed is kept, so that the check can say what is wrong with it. */
public enum TextConversion {
    /** What is typed is the text. */
    TEXT,
    /** Text that other things may refer to. */
    NAME,
    /** A list of texts, one to a line, since a text may have any other character in it. */
    LINES,
    /** What reads as JSON is that; anything else is text. */
    ANY;

    /** For the values of a declared type. */
    public static TextConversion of(ValueType type) {
        return type.list() || type.type().isNumber() || type.type() == Type.BOOLEAN || type.type() == Type.JSON
                ? ANY
                : TEXT;
    }

    /** Null for an empty field. */
    public @Nullable JsonNode read(String typed) {
        if (typed.isEmpty()) return null;
        return switch (this) {
            case TEXT -> Json.of(typed);
            case NAME -> Json.of(typed.strip());
            case LINES ->
                Json.of(typed.lines()
                        .map(String::strip)
                        .filter(line -> !line.isEmpty())
                        .toList());
            case ANY -> {
                try {
                    yield Json.parse(typed);
                } catch (Failure _) {
                    yield Json.of(typed);
                }
            }
        };
    }

    public String write(JsonNode value) {
        if (this == LINES) return value.valueStream().map(Json::spliced).collect(joining("\n"));
        if (this != ANY || value.isMissingNode() || value.isNumber()) return Json.spliced(value);
        if (value.isString() && value.equals(read(value.stringValue()))) return value.stringValue();
        return value.isObject() && !value.isEmpty() ? Json.pretty(value) : Json.text(value);
    }
}
