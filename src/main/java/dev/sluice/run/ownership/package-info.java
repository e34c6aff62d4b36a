/** Which server has a run: starting one, taking one from the queue or from a lost server, and shutting down. */
@NullMarked
package dev.sluice.run.ownership;

import org.jspecify.annotations.NullMarked;
