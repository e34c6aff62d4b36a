/** Nodes that steer a flow. */
@NullMarked
package dev.sluice.nodes.logic;

import org.jspecify.annotations.NullMarked;
