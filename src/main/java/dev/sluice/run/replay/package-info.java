/** Runs a version against a recording, with no database, model or network. */
@NullMarked
package dev.sluice.run.replay;

import org.jspecify.annotations.NullMarked;
