package dev.sluice.value.filter;

import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Texts;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** How a condition compares a property with its value. */
public enum Op {
    EQ("eq"),
    NE("ne"),
    LT("lt"),
    LTE("lte"),
    GT("gt"),
    GTE("gte"),
    IN("in"),
    CONTAINS("contains"),
    IS_EMPTY("isEmpty"),
    IS_NOT_EMPTY("isNotEmpty");

    private final String word;

    Op(String word) {
        this.word = word;
    }

    public static List<String> words() {
        return Stream.of(values()).map(Op::toString).toList();
    }

    static Op read(JsonNode json) {
        for (Op op : values()) if (op.word.equals(json.stringValue(""))) return op;
        throw Failure.validation("%s is not an op. %s".formatted(Json.quoted(json), Texts.choices(words())));
    }

    public boolean takesValue() {
        return this != IS_EMPTY && this != IS_NOT_EMPTY;
    }

    @Override
    public String toString() {
        return word;
    }
}
