package dev.sluice.flow.setting;

import dev.sluice.value.shape.Inline;
import dev.sluice.value.shape.Name;

/** An MCP server: one that an admin has connected or, beside a url, any name for it. */
@Inline
public record McpName(@Name String name) {}
