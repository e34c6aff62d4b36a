/** The commands other than serving. */
@NullMarked
package dev.sluice.cli;

import org.jspecify.annotations.NullMarked;
