package dev.sluice.run.interpreter;

import static java.util.Objects.requireNonNull;

import dev.sluice.flow.FlowContext;
import dev.sluice.flow.Node;
import dev.sluice.model.Budget;
import org.jspecify.annotations.Nullable;

/**
 * Where in a run a frame is.
 *
 * @param variables null before the first action has been entered
 * @param retries how often a step that fails on a passing fault is made again here
 */
public record FramePosition(
        FlowContext context,
        String path,
        @Nullable String node,
        @Nullable VariableScope variables,
        @Nullable FrameLimit limit,
        int retries) {
    FramePosition at(Object segment) {
        return new FramePosition(
                context, path.isEmpty() ? segment.toString() : path + "/" + segment, node, variables, limit, retries);
    }

    FramePosition in(Node inner) {
        return new FramePosition(context, at(inner.id()).path, inner.id(), variables, limit, retries);
    }

    public FramePosition with(@Nullable FrameLimit inner) {
        return new FramePosition(context, path, node, variables, inner, retries);
    }

    FramePosition withoutRetries() {
        return new FramePosition(context, path, node, variables, limit, 0);
    }

    FramePosition with(FlowContext inner, VariableScope names) {
        return new FramePosition(inner, path, node, names, limit, retries);
    }

    VariableScope having(String name) {
        return requireNonNull(variables == null ? null : variables.having(name), () -> name + " is not in scope");
    }

    public Budget budgetLeft() {
        return limit == null ? Budget.NONE : limit.left();
    }
}
