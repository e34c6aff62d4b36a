/** What an agent's model is sent, and how that is kept inside its context window. */
@NullMarked
package dev.sluice.nodes.agent.context;

import org.jspecify.annotations.NullMarked;
