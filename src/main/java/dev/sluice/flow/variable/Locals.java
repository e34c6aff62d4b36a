package dev.sluice.flow.variable;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Frame;
import dev.sluice.value.Failure;
import dev.sluice.value.Json;
import dev.sluice.value.Named;
import dev.sluice.value.Typed;
import dev.sluice.value.ValueType;
import dev.sluice.value.shape.Binding;
import dev.sluice.value.shape.Shape;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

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

    /** Those of one kind, from every level, the innermost first. */
    public <T> List<T> all(Function<Locals, List<T>> kind) {
        return outer == null
                ? kind.apply(this)
                : Stream.concat(kind.apply(this).stream(), outer.all(kind).stream())
                        .toList();
    }

    public List<String> names() {
        return Stream.concat(Named.names(all(Locals::declared)).stream(), all(Locals::given).stream())
                .distinct()
                .toList();
    }

    /** Gives each of this level's names that is unset the value of its default, where that is a binding. */
    public void resolveDefaults(Frame frame) {
        for (Named named : declared()) {
            if (!(named instanceof Typed typed) || !typed.hasBoundDefault()) continue;
            var fallback = new Binding<JsonNode>(
                    requireNonNull(typed.defaultValue()), new Shape.Anything(), "the default of " + typed.name());
            frame.step("default." + typed.name(), scope -> {
                if (!Json.NULL.equals(scope.get(typed.name()))) return;
                JsonNode value = scope.resolve(fallback);
                if (value.isNull() && typed instanceof Param param && param.required())
                    throw Failure.validation("%s is required, and its default came to null.".formatted(param.name()));
                scope.set(typed.name(), value, ValueType.Spelling.EXACT);
            });
        }
    }
}
