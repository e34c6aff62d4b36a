/** Control-flow nodes: conditions, loops, errors, waits, and calls to actions, flows and code. */
@NullMarked
package dev.sluice.nodes.logic;

import org.jspecify.annotations.NullMarked;
