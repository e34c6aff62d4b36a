/** Nodes that work on variables, data sources and the database. */
@NullMarked
package dev.sluice.nodes.data;

import org.jspecify.annotations.NullMarked;
