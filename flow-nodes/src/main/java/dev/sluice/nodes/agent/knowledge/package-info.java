/** The tools by which an agent remembers, looks things up and learns. */
@NullMarked
package dev.sluice.nodes.agent.knowledge;

import org.jspecify.annotations.NullMarked;
