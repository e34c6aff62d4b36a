/** The types of tools that an agent can be given. */
@NullMarked
package dev.sluice.nodes.agent.tool;

import org.jspecify.annotations.NullMarked;
