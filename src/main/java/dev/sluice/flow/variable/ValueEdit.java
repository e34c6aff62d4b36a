package dev.sluice.flow.variable;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import dev.sluice.value.Json;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** How a variable's new value differs from its last, so that one which grows in a loop is not stored whole each time. This is a stored format. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "edit")
public sealed interface ValueEdit {
    /** A shorter text is stored whole. */
    int LONG_TEXT = 200;

    JsonNode on(JsonNode before);

    @JsonTypeName("whole")
    record Whole(JsonNode value) implements ValueEdit {
        @Override
        public JsonNode on(JsonNode before) {
            return value;
        }
    }

    /** Of a text or a list, that many characters or items stay at its start and at its end, with these between them. */
    @JsonTypeName("splice")
    record Splice(int start, int end, JsonNode between) implements ValueEdit {
        @Override
        public JsonNode on(JsonNode before) {
            if (before.isString()) {
                String text = before.stringValue();
                return Json.of(text.substring(0, start) + between.stringValue() + text.substring(text.length() - end));
            }
            List<JsonNode> items = List.copyOf(before.values());
            return Json.array()
                    .addAll(items.subList(0, start))
                    .addAll(between.values())
                    .addAll(items.subList(items.size() - end, items.size()));
        }
    }

    /** One item of a list has changed. */
    @JsonTypeName("item")
    record Item(int index, ValueEdit change) implements ValueEdit {
        @Override
        public JsonNode on(JsonNode before) {
            return Json.array().addAll(before.values()).set(index, change.on(before.path(index)));
        }
    }

    /** New keys come after those that stay. */
    @JsonTypeName("keys")
    record Keys(List<String> removed, Map<String, ValueEdit> changed) implements ValueEdit {
        @Override
        public JsonNode on(JsonNode before) {
            ObjectNode after = Json.copy(before).without(removed);
            changed.forEach((key, edit) -> after.set(key, edit.on(before.path(key))));
            return after;
        }
    }

    static ValueEdit between(JsonNode before, JsonNode after) {
        return between(before, after, 0);
    }

    /** An edit nests two levels for each of its value's, so it goes only so deep. */
    private static ValueEdit between(JsonNode before, JsonNode after, int depth) {
        if (before.isString() && after.isString()) return ofTexts(before.stringValue(), after);
        if (depth == 10) return new Whole(after);
        if (before.isArray() && after.isArray()) return ofLists(before, after, depth);
        return before.isObject() && after.isObject() ? ofObjects(before, after, depth) : new Whole(after);
    }

    private static ValueEdit ofTexts(String before, JsonNode value) {
        String after = value.stringValue();
        int shared = Math.min(before.length(), after.length());
        // Adding to either end is by far the commonest, and these compare many characters at a time.
        int start = after.startsWith(before) ? shared : 0;
        while (start < shared && before.charAt(start) == after.charAt(start)) start++;
        if (start > 0 && Character.isHighSurrogate(after.charAt(start - 1))) start--;
        int end = after.endsWith(before) ? shared - start : 0;
        while (start + end < shared
                && before.charAt(before.length() - end - 1) == after.charAt(after.length() - end - 1)) end++;
        if (end > 0 && Character.isLowSurrogate(after.charAt(after.length() - end))) end--;
        return start + end < LONG_TEXT
                ? new Whole(value)
                : new Splice(start, end, Json.of(after.substring(start, after.length() - end)));
    }

    private static ValueEdit ofLists(JsonNode before, JsonNode after, int depth) {
        int shared = Math.min(before.size(), after.size());
        int start = 0;
        while (start < shared && isIdentical(before.get(start), after.get(start))) start++;
        int end = 0;
        while (start + end < shared
                && isIdentical(before.get(before.size() - end - 1), after.get(after.size() - end - 1))) end++;
        if (before.size() == after.size() && start + end == shared - 1)
            return new Item(start, between(before.get(start), after.get(start), depth + 1));
        return start + end == 0
                ? new Whole(after)
                : new Splice(
                        start,
                        end,
                        Json.array()
                                .addAll(IntStream.range(start, after.size() - end)
                                        .mapToObj(after::get)
                                        .toList()));
    }

    private static ValueEdit ofObjects(JsonNode before, JsonNode after, int depth) {
        Map<Boolean, List<String>> stay =
                before.propertyNames().stream().collect(Collectors.partitioningBy(after::has));
        List<String> kept = requireNonNull(stay.get(true));
        if (!after.propertyNames().stream().limit(kept.size()).toList().equals(kept)) return new Whole(after);
        Map<String, ValueEdit> changed = new LinkedHashMap<>();
        after.forEachEntry((key, value) -> {
            if (!isIdentical(before.path(key), value)) changed.put(key, between(before.path(key), value, depth + 1));
        });
        return changed.size() == after.size() && changed.values().stream().allMatch(Whole.class::isInstance)
                ? new Whole(after)
                : new Keys(requireNonNull(stay.get(false)), changed);
    }

    /** Stricter than equals: the order of keys and the zeros after a point count too. */
    @SuppressWarnings({"ReferenceEquality", "BigDecimalEquals"}) // the first is only a short cut
    private static boolean isIdentical(JsonNode a, JsonNode b) {
        if (a == b) return true;
        if (a.isNumber() && b.isNumber()) return a.decimalValue().equals(b.decimalValue());
        if (!a.isContainer()) return a.equals(b);
        if (a.getNodeType() != b.getNodeType()
                || a.size() != b.size()
                || !List.copyOf(a.propertyNames()).equals(List.copyOf(b.propertyNames()))) return false;
        Iterator<JsonNode> others = b.iterator();
        for (JsonNode one : a) if (!isIdentical(one, others.next())) return false;
        return true;
    }
}
