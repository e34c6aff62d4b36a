package dev.sluice.ui.form;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Type;
import dev.sluice.value.ValueType;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** How a value is typed into a field, and back. Whatever is typed is kept, so that the check can say what is wrong with it. */
public enum Typing {
    /** What is typed is the text. */
    TEXT,
    /** What reads as JSON is that; anything else is text. */
    ANY;

    /** For the values of a declared type. */
    public static Typing of(ValueType type) {
        return type.list() || type.type().isNumber() || type.type() == Type.BOOLEAN || type.type() == Type.JSON
                ? ANY
                : TEXT;
    }

    /** Null for an empty field. */
    public @Nullable JsonNode read(String typed) {
        if (typed.isEmpty()) return null;
        try {
            return this == ANY ? Json.parse(typed) : Json.of(typed);
        } catch (Failure _) {
            return Json.of(typed);
        }
    }

    public String write(JsonNode value) {
        if (value.isMissingNode() || (value.isNull() && this == TEXT)) return "";
        boolean readsBack = value.isString() && value.equals(read(value.stringValue()));
        return readsBack || this == TEXT || value.isNumber()
                ? Json.spliced(value)
                : value.isObject() && !value.isEmpty() ? Json.pretty(value) : Json.text(value);
    }
}
