/** The one budget that requests and runs take their memory from. */
@NullMarked
package dev.sluice.value.memory;

import org.jspecify.annotations.NullMarked;
