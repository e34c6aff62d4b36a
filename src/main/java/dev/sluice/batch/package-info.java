/** Rehearsing an action for each row of a sheet or a class, and committing or undoing those rows. */
@NullMarked
package dev.sluice.batch;

import org.jspecify.annotations.NullMarked;
