/** How a node or tool reaches outside Sluice. */
@NullMarked
package dev.sluice.flow.effect;

import org.jspecify.annotations.NullMarked;
