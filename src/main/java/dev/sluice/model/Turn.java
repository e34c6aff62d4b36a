package dev.sluice.model;

import java.math.BigDecimal;
import java.util.List;

/**
 * Everything that a model is given for one reply.
 *
 * @param iteration which of the agent's replies this is, from 1
 */
public record Turn(
        Model model,
        String system,
        List<Message> messages,
        List<ToolDefinition> tools,
        BigDecimal temperature,
        int maxTokens,
        int iteration) {}
