/** The data source tool. */
@NullMarked
package dev.sluice.nodes.agent.tool.data;

import org.jspecify.annotations.NullMarked;
