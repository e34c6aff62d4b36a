/** Exact JSON, the types of values, filters and sorts, and problems with their place. */
@NullMarked
package dev.sluice.value;

import org.jspecify.annotations.NullMarked;
