package dev.sluice.run.engine;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Context;
import dev.sluice.flow.Node;
import org.jspecify.annotations.Nullable;

/**
 * Where in a run a frame is.
 *
 * @param level null before the first action has been entered
 */
record Place(
        Context context,
        String path,
        @Nullable String node,
        @Nullable Level level,
        @Nullable Limit limit) {
    Place at(Object segment) {
        return new Place(context, path.isEmpty() ? segment.toString() : path + "/" + segment, node, level, limit);
    }

    Place in(Node inner) {
        return new Place(context, at(inner.id()).path, inner.id(), level, limit);
    }

    Place with(Limit inner) {
        return new Place(context, path, node, level, inner);
    }

    Place with(Context inner, Level names) {
        return new Place(inner, path, node, names, limit);
    }

    Level having(String name) {
        return requireNonNull(level == null ? null : level.having(name), () -> name + " is not in scope");
    }
}
