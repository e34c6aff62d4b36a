/** The command line: apply, export, run, test-flows, backup and restore. */
@NullMarked
package dev.sluice.cli;

import org.jspecify.annotations.NullMarked;
