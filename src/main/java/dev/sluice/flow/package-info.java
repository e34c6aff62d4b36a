/** The language: flows, actions and nodes, and the {@link dev.sluice.flow.Frame} through which a node does anything. */
@NullMarked
package dev.sluice.flow;

import org.jspecify.annotations.NullMarked;
