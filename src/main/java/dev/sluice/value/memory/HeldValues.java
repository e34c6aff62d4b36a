package dev.sluice.value.memory;

import java.util.IdentityHashMap;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Counts how often each list, object and long text is held, so that one which several variables and steps share takes its size once. */
final class HeldValues {
    /** What an entry of the table below takes. */
    static final int TRACKING = 20;

    private static final int LONG_TEXT = 128;

    private final IdentityHashMap<Object, Integer> holders = new IdentityHashMap<>(4);
    private long change;

    /** Gives the size of the parts that were not held before. */
    synchronized long hold(@Nullable Object value) {
        change = 0;
        count(value);
        return change;
    }

    /** Gives the size of the parts that are no longer held. */
    synchronized long release(@Nullable Object value) {
        change = 0;
        uncount(value);
        return change;
    }

    private void count(@Nullable Object value) {
        if (value == null || Sizes.isFree(value)) return;
        if (isTracked(value)) {
            if (holders.merge(value, 1, Integer::sum) > 1) return;
            change += TRACKING;
        }
        change += Sizes.own(value);
        Sizes.forEachPart(value, this::count);
    }

    private void uncount(@Nullable Object value) {
        if (value == null || Sizes.isFree(value)) return;
        if (isTracked(value)) {
            Integer before = holders.remove(value);
            if (before == null) return;
            if (before > 1) {
                holders.put(value, before - 1);
                return;
            }
            change += TRACKING;
        }
        change += Sizes.own(value);
        Sizes.forEachPart(value, this::uncount);
    }

    private static boolean isTracked(Object value) {
        return switch (value) {
            case JsonNode json -> json.isContainer();
            case String text -> text.length() >= LONG_TEXT;
            default -> value instanceof byte[];
        };
    }
}
