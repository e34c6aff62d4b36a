package dev.sluice.flow.setting;

import dev.sluice.value.Named;
import dev.sluice.value.shape.Inline;

/** One of an MCP server's tools, as that server calls it. */
@Inline
public record McpToolName(String name) implements Named {}
