/** A run while this server has it. */
@NullMarked
package dev.sluice.run.live;

import org.jspecify.annotations.NullMarked;
