/** Changes to a flow's document that have to understand it: renaming, copying nodes, and comparing two versions. */
@NullMarked
package dev.sluice.flow.edit;

import org.jspecify.annotations.NullMarked;
