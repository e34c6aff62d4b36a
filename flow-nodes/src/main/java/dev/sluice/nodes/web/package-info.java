/** Nodes that talk to the world outside. */
@NullMarked
package dev.sluice.nodes.web;

import org.jspecify.annotations.NullMarked;
