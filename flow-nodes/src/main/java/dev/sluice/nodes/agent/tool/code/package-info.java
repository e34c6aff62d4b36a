/** The tool that runs an agent's code. */
@NullMarked
package dev.sluice.nodes.agent.tool.code;

import org.jspecify.annotations.NullMarked;
