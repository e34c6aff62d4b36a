package dev.sluice.flow.tool;

import dev.sluice.data.Change;
import dev.sluice.flow.Frame;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/**
 * What a call would do, for those who have to agree to it.
 *
 * @param seenByAgent the changes, with only the properties that the agent can see
 * @param isEmpty it would do nothing, so nobody is asked
 * @param overwrites whatever someone else changes meanwhile
 * @param carryOut does exactly that
 * @param denied notes a no
 */
public record ToolProposal(
        String label,
        List<Change> changes,
        List<Change> seenByAgent,
        boolean isEmpty,
        boolean overwrites,
        Function<Frame, JsonNode> carryOut,
        Consumer<Frame> denied) {}
