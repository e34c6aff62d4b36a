package dev.sluice.flow.local;

import dev.sluice.value.Named;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The names of an action, or those that a loop or a catch adds to them.
 *
 * @param given names that come with their value and can't be set, such as a loop's item
 */
public record Locals(
        List<Param> params,
        List<Variable> variables,
        List<DataSource> dataSources,
        List<String> given,
        @Nullable Locals outer) {

    /** Those of this level alone. */
    public List<Named> declared() {
        return Stream.of(params, variables, dataSources)
                .<Named>flatMap(List::stream)
                .toList();
    }

    /** Those of one sort, from every level, the innermost first. */
    public <T> List<T> all(Function<Locals, List<T>> sort) {
        return outer == null
                ? sort.apply(this)
                : Stream.concat(sort.apply(this).stream(), outer.all(sort).stream())
                        .toList();
    }

    public List<String> names() {
        return Stream.concat(Named.names(all(Locals::declared)).stream(), all(Locals::given).stream())
                .distinct()
                .toList();
    }
}
