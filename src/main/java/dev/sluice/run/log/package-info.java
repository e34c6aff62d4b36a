/** Finding runs, reading and following their logs, and deleting them. */
@NullMarked
package dev.sluice.run.log;

import org.jspecify.annotations.NullMarked;
