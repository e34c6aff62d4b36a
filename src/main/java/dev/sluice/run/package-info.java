/** Starting, resuming and stopping runs, and reading what they did. */
@NullMarked
package dev.sluice.run;

import org.jspecify.annotations.NullMarked;
