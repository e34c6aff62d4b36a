package dev.sluice.flow.variable;

import org.jspecify.annotations.Nullable;

/**
 * The agent's tool that made a pending change, and what may become of that change. This is a stored format.
 *
 * @param tool its path in the run
 */
public record ChangeAuthor(String tool, Status status) {
    public enum Status {
        /** Anyone may save it. */
        UNGUARDED,
        /** Only its own tool may save it, which asks first. */
        NEEDS_APPROVAL,
        DENIED,
        /** Its agent has ended, and a later node is expected to save it. */
        LEFT_TO_NODE
    }

    public ChangeAuthor with(Status other) {
        return new ChangeAuthor(tool, other);
    }

    /** @param savingTool the tool that saves, or null for a node */
    public boolean allows(@Nullable ChangeAuthor savingTool) {
        return status == Status.UNGUARDED
                || status == Status.LEFT_TO_NODE
                || (savingTool != null && savingTool.tool.equals(tool));
    }
}
