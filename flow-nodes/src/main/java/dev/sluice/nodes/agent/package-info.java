/** The Agent node and its loop. */
@NullMarked
package dev.sluice.nodes.agent;

import org.jspecify.annotations.NullMarked;
