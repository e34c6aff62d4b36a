/** Sluice. A package uses only those that docs/tour.md lists before it. */
@NullMarked
package dev.sluice;

import org.jspecify.annotations.NullMarked;
