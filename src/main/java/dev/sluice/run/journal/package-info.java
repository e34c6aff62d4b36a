/** A run as it is stored: an append-only list of entries, and the summary that follows from it. */
@NullMarked
package dev.sluice.run.journal;

import org.jspecify.annotations.NullMarked;
