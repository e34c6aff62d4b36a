/** Walks a flow and records each verb, whether the run is live or a replay. */
@NullMarked
package dev.sluice.run.interpreter;

import org.jspecify.annotations.NullMarked;
