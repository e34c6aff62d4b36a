package dev.sluice.value;

import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Part of a list. {@code next} is where the next part starts, or null at the end. */
public record Page<T>(List<T> items, @Nullable String next) {
    public static final int MAX_SIZE = 1_000;

    /** From a query that asked for one item more than {@code limit}, to learn whether more follow. */
    public static <T> Page<T> of(List<T> found, int limit, Function<T, String> cursor) {
        if (found.size() <= limit) return new Page<>(found, null);
        return new Page<>(found.subList(0, limit), cursor.apply(found.get(limit - 1)));
    }

    /** From a list that is short enough to be held whole. */
    public static <T> Page<T> slice(List<T> all, @Nullable String after, int limit) {
        int from = Math.min(position(after), all.size());
        return of(all.subList(from, all.size()), limit, _ -> String.valueOf(from + limit));
    }

    public <R> Page<R> map(Function<? super T, R> each) {
        return new Page<>(items.stream().map(each).toList(), next);
    }

    /** Reads a cursor that is a count. */
    public static int position(@Nullable String after) {
        if (after == null) return 0;
        if (!after.matches("\\d{1,9}")) throw badCursor();
        return Integer.parseInt(after);
    }

    /** Reads a cursor that is the last item's id. */
    public static UUID id(String after) {
        return ValueType.id(after).orElseThrow(Page::badCursor);
    }

    public static Failure badCursor() {
        return Failure.validation("after must be the next of an earlier page.");
    }
}
