/** What can be done with a run's journal: commit, undo, replay and fork it, keep it as a test, and judge it in an evaluation. */
@NullMarked
package dev.sluice.rehearsal;

import org.jspecify.annotations.NullMarked;
