/** The tools of MCP servers, for agents and for flows. */
@NullMarked
package dev.sluice.nodes.mcp;

import org.jspecify.annotations.NullMarked;
