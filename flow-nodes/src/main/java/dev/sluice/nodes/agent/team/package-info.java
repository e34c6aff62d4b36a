/** The tools by which an agent starts other agents. */
@NullMarked
package dev.sluice.nodes.agent.team;

import org.jspecify.annotations.NullMarked;
