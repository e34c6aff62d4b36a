/** The list of runs, and each run's log. */
@NullMarked
package dev.sluice.ui.runs;

import org.jspecify.annotations.NullMarked;
