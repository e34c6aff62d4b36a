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
 * Which of two ways of writing a file uses, such as day or month first. A value that reads only one way shows it, and
 * the values in its column that read both ways follow, unless the column has both habits.
 */
final class ColumnFormat<W, V> {
    private final List<W> ways;
    private final BiFunction<String, W, Optional<V>> reader;
    private final Map<Object, Set<W>> shownByColumn = new HashMap<>();

    ColumnFormat(List<W> ways, BiFunction<String, W, Optional<V>> reader) {
        this.ways = ways;
        this.reader = reader;
    }

    void observe(Object column, String text) {
        List<W> possible =
                ways.stream().filter(way -> reader.apply(text, way).isPresent()).toList();
        if (possible.size() == 1)
            shownByColumn.computeIfAbsent(column, _ -> new HashSet<>()).addAll(possible);
    }

    /** The different things that the text can mean: none, one or, where it is ambiguous, two. */
    List<V> meanings(Object column, String text, @Nullable W told, @Nullable W usual) {
        if (told != null) return reader.apply(text, told).stream().toList();
        List<V> all = ways.stream()
                .flatMap(way -> reader.apply(text, way).stream())
                .distinct()
                .toList();
        if (all.size() < 2) return all;
        Set<W> shown = shownByColumn.getOrDefault(column, Set.of());
        if (shown.size() == 1) return meanings(column, text, shown.iterator().next(), null);
        return shown.isEmpty() && usual != null ? meanings(column, text, usual, null) : all;
    }
}
