package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import org.jspecify.annotations.Nullable;

/**
 * Where in a run a frame is.
 *
 * @param level null before the first action has been entered
 * @param retries how often a step that fails on a passing fault is made again here
 */
public record FramePosition(
        FlowContext context,
        String path,
        @Nullable String node,
        @Nullable VariableScope level,
        @Nullable FrameLimit limit,
        int retries) {
    FramePosition at(Object segment) {
        return new FramePosition(
                context, path.isEmpty() ? segment.toString() : path + "/" + segment, node, level, limit, retries);
    }

    FramePosition in(Node inner) {
        return new FramePosition(context, at(inner.id()).path, inner.id(), level, limit, retries);
    }

    FramePosition with(@Nullable FrameLimit inner) {
        return new FramePosition(context, path, node, level, inner, retries);
    }

    FramePosition withoutRetries() {
        return new FramePosition(context, path, node, level, limit, 0);
    }

    public FramePosition with(FlowContext inner, VariableScope names) {
        return new FramePosition(inner, path, node, names, limit, retries);
    }

    VariableScope having(String name) {
        return requireNonNull(level == null ? null : level.having(name), () -> name + " is not in scope");
    }
}
