package dev.sluice.data.sheet;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * Works out which of two formats each column uses, such as day or month first. A value that fits only one format decides for the
 * ambiguous values in its column, unless the column has values of both formats.
 */
final class ColumnFormat<F, V> {
    private final List<F> formats;
    private final BiFunction<String, F, Optional<V>> reader;
    private final Map<Object, Set<F>> seenByColumn = new HashMap<>();

    ColumnFormat(List<F> formats, BiFunction<String, F, Optional<V>> reader) {
        this.formats = formats;
        this.reader = reader;
    }

    void observe(Object column, String text) {
        List<F> possible = formats.stream()
                .filter(format -> reader.apply(text, format).isPresent())
                .toList();
        if (possible.size() == 1)
            seenByColumn.computeIfAbsent(column, _ -> new HashSet<>()).addAll(possible);
    }

    /** The different things that the text can mean: none, one or, where it is ambiguous, two. */
    List<V> meanings(Object column, String text, @Nullable F given, @Nullable F usual) {
        if (given != null) return reader.apply(text, given).stream().toList();
        List<V> all = formats.stream()
                .flatMap(format -> reader.apply(text, format).stream())
                .distinct()
                .toList();
        if (all.size() < 2) return all;
        Set<F> seen = seenByColumn.getOrDefault(column, Set.of());
        if (seen.size() == 1) return meanings(column, text, seen.iterator().next(), null);
        return seen.isEmpty() && usual != null ? meanings(column, text, usual, null) : all;
    }
}
