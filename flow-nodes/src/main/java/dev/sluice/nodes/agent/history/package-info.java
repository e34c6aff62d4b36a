/** A conversation's stored messages: reading them for a model, and adding to them. */
@NullMarked
package dev.sluice.nodes.agent.history;

import org.jspecify.annotations.NullMarked;
