package dev.sluice.run.engine;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.Context;
import dev.sluice.flow.Node;
import org.jspecify.annotations.Nullable;

/**
 * Where in a run a frame is.
 *
 * @param level null before the first action has been entered
 * @param retries how often a step that fails on a passing fault is made again here
 */
record Place(
        Context context,
        String path,
        @Nullable String node,
        @Nullable Level level,
        @Nullable Limit limit,
        int retries) {
    Place at(Object segment) {
        return new Place(
                context, path.isEmpty() ? segment.toString() : path + "/" + segment, node, level, limit, retries);
    }

    Place in(Node inner) {
        return new Place(context, at(inner.id()).path, inner.id(), level, limit, retries);
    }

    Place with(@Nullable Limit inner) {
        return new Place(context, path, node, level, inner, retries);
    }

    Place withoutRetries() {
        return new Place(context, path, node, level, limit, 0);
    }

    Place with(Context inner, Level names) {
        return new Place(inner, path, node, names, limit, retries);
    }

    Level having(String name) {
        return requireNonNull(level == null ? null : level.having(name), () -> name + " is not in scope");
    }
}
