package dev.sluice.flow.tool;

import dev.sluice.data.Change;
import dev.sluice.flow.Frame;
import dev.sluice.flow.approval.EditableValue;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * What a call would do, for those who have to agree to it.
 *
 * @param seenByAgent the changes, with only the properties that the agent can see
 * @param isEmpty it would do nothing, so nobody is asked
 * @param overwrites whatever someone else changes meanwhile
 * @param carryOut does exactly that
 * @param denied notes a no
 * @param rows set if an approver may edit its changes
 */
public record ToolProposal(
        String label,
        List<Change> changes,
        List<Change> seenByAgent,
        boolean isEmpty,
        boolean overwrites,
        Function<Frame, JsonNode> carryOut,
        Consumer<Frame> denied,
        @Nullable Rows rows) {
    /** How an approver's edits go into the changes. Each list of cells has an object for each change, in their order, which is empty if it is not edited. */
    public interface Rows {
        /** @param ofTool the tool's functions. An approver can write only what one of those could */
        List<EditableValue> editable(List<ToolFunction> ofTool);

        /** For each edited row, the call by which the agent would have made it so. Rules judge those. */
        List<RowCall> asCalls(List<ToolFunction> ofTool, List<JsonNode> cells);

        /** Changes the rows in memory, all or none. */
        void apply(Frame frame, List<JsonNode> cells);
    }

    /** @param row the id that the agent knows it by */
    public record RowCall(String row, ToolFunction function, JsonNode input) {}
}
